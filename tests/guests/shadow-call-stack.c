/* For clang's -fsanitize=shadow-call-stack on arm64, which gives x18 a DW_CFA_val_expression. */
#include "case.h"

static long shadow_stack[16];

static DISTINCT long inner(long value)
{
    return OPAQUE(value + 1);
}

static DISTINCT long middle(long value)
{
    return OPAQUE(inner(value) + 1);
}

static DISTINCT long outer(long value)
{
    return OPAQUE(middle(value) + 1);
}

__attribute__((no_sanitize("shadow-call-stack"))) int main(void)
{
    __asm__ volatile("mov x18, %0" : : "r"(shadow_stack));
    return outer(OPAQUE(1L)) != 4;
}
