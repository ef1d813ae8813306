/*
 * @purpose The CFA of an interrupted function rests on each general register in turn.
 * @tags assembly cfi registers signal
 * @profiles O2
 * @since 2
 */
#include "assembly.h"
#include "signals.h"

#include <ucontext.h>

/* clang-format off */
/* All but sp, the link register, and any that is always zero. A column has its register's number. */
#if defined(__aarch64__)
#define NAME "x\\n"
#define NUMBERS "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29"
#elif defined(__riscv)
#define NAME "x\\n"
#define NUMBERS "3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"
#elif defined(__loongarch64)
#define NAME "$r\\n"
#define NUMBERS "2,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"
#elif defined(__powerpc64__)
#define NAME "\\n"
#define NUMBERS \
    "0,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"
#elif defined(__csky__)
#define NAME "r\\n"
#define NUMBERS "0,1,2,3,4,5,6,7,8,9,10,11,12,13,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"
#endif

SHARED_WITH_ASSEMBLY void interrupted(void);

/* The first row names the register in an expression, and the second in the usual way. */
__asm__(BEGIN(interrupted)
        PROLOGUE
        ".irp n, " NUMBERS "\n"
        STORE(NAME, SP, SPARE_SLOT) ".cfi_offset \\n, " TEXT(SPARE_SLOT - FRAME_SIZE) "\n"
        ADD(NAME, SP, 128) DWARF_BYTES(DW_CFA_DEF_CFA_EXPRESSION(2) ", 0x70 + \\n, 32")
        ADD(NAME, SP, 144) ".cfi_def_cfa \\n, 16\n"
        ILLEGAL_WORD
        CFA_IS(SP_COLUMN, FRAME_SIZE)
        LOAD(NAME, SP, SPARE_SLOT) ".cfi_restore \\n\n"
        ".endr\n"
        EPILOGUE
        END(interrupted));
/* clang-format on */

/* Any register may be wrong here, so it uses no global pointer, and no thread pointer. */
static DISTINCT void handler(HANDLER_PARAMETERS)
{
    CONTEXT_PC((ucontext_t *)context) += 4;
}

int main(void)
{
    handle_signal(SIGILL, handler, 0);
    interrupted();
    return 0;
}
