/*
 * @purpose A call to a label inside the caller's own symbol is a frame if it returns, as in
 *          cryptographic assembly, and is none if it only reads the pc and skips some data.
 * @tags calls assembly
 * @profiles O0 O2 fp hardened static
 * @since 2
 */
#include "assembly.h"

/*
 * > main
 * > main;rounds
 * > main;rounds;rounds
 * > main;skips_data
 * > main;skips_data;leaf
 */

SHARED_WITH_ASSEMBLY long rounds(long value), skips_data(long value);

SHARED_WITH_ASSEMBLY DISTINCT long leaf(long value)
{
    return value + 1;
}

/* clang-format off */
__asm__(BEGIN(rounds)
        PROLOGUE
        CALL(1f)
        CALL(1f)
        EPILOGUE
        ".cfi_endproc\n1: .cfi_startproc\n"
        ADD(ARGUMENT, ARGUMENT, 3)
        RETURN
        END(rounds)

        BEGIN(skips_data)
        PROLOGUE
        CALL(1f)
        ILLEGAL_WORD
        "1:" CALL(leaf)
        CALL(2f)
        ILLEGAL_WORD
        "2:" EPILOGUE
        END(skips_data));
/* clang-format on */

int main(void)
{
    return rounds(1) != 7 || skips_data(6) != 7;
}
