/*
 * @purpose A call to the next instruction only reads the pc: it never returns, and makes no frame.
 * @tags calls assembly
 */
#include "case.h"

/* clang-format off */
#if defined(__aarch64__)
#define READ_PC "bl 1f\n1: mov %0, x30" : "=r"(pc) : : "x30"
#elif defined(__riscv)
#define READ_PC "jal ra, 1f\n1: mv %0, ra" : "=r"(pc) : : "ra"
#elif defined(__loongarch64)
#define READ_PC "bl 1f\n1: move %0, $ra" : "=r"(pc) : : "$ra"
#elif defined(__powerpc64__)
#define READ_PC "bcl 20, 31, 1f\n1: mflr %0" : "=r"(pc) : : "lr"
#elif defined(__csky__)
#define READ_PC "bsr 1f\n1: mov %0, lr" : "=r"(pc) : : "r15"
#endif
/* clang-format on */

static DISTINCT unsigned long identity(unsigned long value)
{
    return value;
}

/* The calls on both sides keep the compiler's save of the link register around the read. */
static DISTINCT unsigned long where(void)
{
    unsigned long pc;
    unsigned long zero = OPAQUE(identity(0));
    __asm__ volatile(READ_PC);
    return OPAQUE(identity(pc + zero));
}

int main(void)
{
    unsigned long first = where();
    return first == 0 || where() != first;
}
