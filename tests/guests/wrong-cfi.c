/*
 * Each function's CFI is wrong at exactly WRONG instructions, in a different way, and right at all
 * the others. Each is called CALLS times.
 */
#include "assembly.h"

#ifndef WRONG
#define WRONG 5
#endif
#define CALLS 3

SHARED_WITH_ASSEMBLY void short_cfa(void), stale_link(void), no_caller(void), needs_fp(void),
    without_cfi(void);

SHARED_WITH_ASSEMBLY DISTINCT void nothing(void) {}

/* clang-format off */
#define IDLE(count) ".rept " TEXT(count) "\n" MOVE(SCRATCH, SCRATCH) ".endr\n"

__asm__(BEGIN(short_cfa)
        PROLOGUE
        CFA_IS(SP_COLUMN, FRAME_SIZE - 16) IDLE(WRONG) CFA_IS(SP_COLUMN, FRAME_SIZE)
        EPILOGUE
        END(short_cfa)

        BEGIN(stale_link)
        PROLOGUE
        CALL(nothing)
        IDLE(1) /* libunwind would reuse the row that it found for the return address */
        RESTORED(LINK_COLUMN) IDLE(WRONG) SAVED_AT(LINK_COLUMN, LINK_SLOT)
        EPILOGUE
        END(stale_link)

        BEGIN(no_caller)
        PROLOGUE
        ".cfi_undefined " TEXT(LINK_COLUMN) "\n" IDLE(WRONG) SAVED_AT(LINK_COLUMN, LINK_SLOT)
        EPILOGUE
        END(no_caller)

        /* Its own step gives the right pc. The damage shows a frame later. */
        BEGIN(hides_fp)
        PROLOGUE
        PUSH_FP
        SUBTRACT(FP, FP, 16)
        ".cfi_same_value " TEXT(FP_COLUMN) "\n" IDLE(WRONG) SAVED_AT(FP_COLUMN, FP_SLOT)
        POP_FP
        EPILOGUE
        END(hides_fp)

        BEGIN(needs_fp)
        PROLOGUE
        PUSH_FP
        MOVE(FP, SP) CFA_IS(FP_COLUMN, FRAME_SIZE)
        CALL(hides_fp)
        CFA_IS(SP_COLUMN, FRAME_SIZE)
        POP_FP
        EPILOGUE
        END(needs_fp)

        /* Only its return, and what leads up to that, lies outside the FDE. */
        BEGIN(without_cfi)
        IDLE(1)
        ".cfi_endproc\n"
        IDLE(WRONG - 1)
        RETURN
        END_SYMBOL(without_cfi));
/* clang-format on */

int main(void)
{
    for (int i = 0; i < CALLS; i++) {
        short_cfa();
        stale_link();
        no_caller();
        needs_fp();
        without_cfi();
    }
    return 0;
}
