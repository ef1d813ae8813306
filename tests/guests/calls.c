/*
 * Ordinary calls, and the things that look like calls or returns but aren't.
 *
 * > main
 * > main;countdown
 * > main;countdown;countdown
 * > main;countdown;countdown;countdown
 * > main;countdown;countdown;countdown;leaf
 * > main;indirect
 * > main;indirect;leaf
 * > main;vanishing
 * > main;vanishing;leaf
 * > main;successor
 * > main;successor;leaf
 * > main;dispatch
 * > main;dispatch;leaf
 * > main;reads_pc
 * > main;reads_pc;leaf
 * > main;sized
 * > main;sized;leaf
 * > main;searches
 * > main;searches;*;compare
 * > main;searches;*;compare;leaf
 */
#include "assembly.h"

#include <stddef.h>

/* <search.h> has a constant named leaf. */
void *lfind(const void *key, const void *base, size_t *count, size_t size,
            int (*compare)(const void *, const void *));

/* clang-format off */
#if defined(__aarch64__)
#define READ_PC "bl 1f\n1:"
#elif defined(__riscv)
#define READ_PC "jal ra, 1f\n1:"
#elif defined(__loongarch64)
#define READ_PC "bl 1f\n1:"
#elif defined(__powerpc64__)
#define READ_PC "bcl 20, 31, 1f\n1:"
#elif defined(__csky__)
#define READ_PC "bsr 1f\n1:"
#endif

SHARED_WITH_ASSEMBLY long vanishing(long value), reads_pc(long value);

__asm__(BEGIN(successor) PROLOGUE CALL(leaf) EPILOGUE END(successor)
        BEGIN(vanishing) PROLOGUE CALL(leaf) POP_LINK CLOSE_FRAME JUMP(successor) END(vanishing)
        BEGIN(reads_pc) PROLOGUE READ_PC CALL(leaf) EPILOGUE END(reads_pc));
/* clang-format on */

SHARED_WITH_ASSEMBLY DISTINCT long leaf(long value)
{
    return value + 1;
}

static DISTINCT long countdown(long count)
{
    return OPAQUE(count ? countdown(count - 1) : leaf(0));
}

static DISTINCT long indirect(long (*function)(long))
{
    return OPAQUE(function(0));
}

static DISTINCT long dispatch(long choice)
{
    static void *const labels[] = {&&first, &&second};
    goto *labels[choice];
first:
    choice = leaf(choice);
    goto *labels[choice];
second:
    return OPAQUE(leaf(choice));
}

static DISTINCT long sized(long size)
{
    char *bytes = __builtin_alloca(size);
    ESCAPE(bytes);
    return OPAQUE(leaf(0));
}

static DISTINCT int compare(const void *left, const void *right)
{
    return leaf(*(const long *)left) != *(const long *)right;
}

static DISTINCT long searches(void)
{
    long key = 1, values[] = {1, 2};
    size_t count = 2;
    return lfind(&key, values, &count, sizeof(key), compare) == &values[1];
}

int main(void)
{
    return countdown(2) != 1 || indirect(leaf) != 1 || vanishing(0) != 2 || dispatch(0) != 2 ||
           reads_pc(0) != 1 || sized(20000) != 1 || searches() != 1;
}
