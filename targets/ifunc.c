/*
 * @purpose An indirect function is called through a linker's stub, even in a static program.
 * @tags calls plt
 * @skip[csky] its toolchain has no IFUNC
 * @cflags[loongarch64] -mno-relax -Wno-unused-command-line-argument
 */
/* When lld 19 relaxes loongarch64 code, the relocation keeps the resolver's earlier address. */
#include "case.h"

typedef long operation(long value);

static DISTINCT long twice(long value)
{
    return 2 * value;
}

/* A resolver may run before the stack protector has its guard. */
static DISTINCT __attribute__((no_stack_protector)) operation *resolve(void)
{
    return twice;
}

long chosen(long value) __attribute__((ifunc("resolve")));

static DISTINCT long caller(long value)
{
    return OPAQUE(chosen(value));
}

int main(void)
{
    return caller(3) != 6;
}
