/*
 * @purpose A CIE's S decides the row of the caller, which was interrupted where a row starts.
 * @tags assembly cfi dwarf signal
 * @profiles O2
 * @since 2
 */
#include "assembly.h"
#include "code-pointer.h"
#include "signals.h"

#include <ucontext.h>

static volatile int calls;
static void (*volatile stub)(void);

SHARED_WITH_ASSEMBLY void under_zRS(void), augmentation_zRS(void);
SHARED_WITH_ASSEMBLY void under_zPLRS(void), augmentation_zPLRS(void);

SHARED_WITH_ASSEMBLY DISTINCT void callee(void)
{
    calls++;
}

/* clang-format off */
#define STUB(name, directives)                                                                  \
    BEGIN_LEAF(name) ".cfi_signal_frame\n" directives CFA_IS(SP_COLUMN, FRAME_SIZE)             \
    PUSH_LINK CALL(callee) EPILOGUE END(name)

/* The handler passes over both words. The row of the second must never be used. */
#define INTERRUPTED(name)                                                                       \
    BEGIN(name) PROLOGUE ILLEGAL_WORD                                                           \
    ".cfi_remember_state\n .cfi_undefined " TEXT(LINK_COLUMN) "\n" ILLEGAL_WORD                 \
    ".cfi_restore_state\n" EPILOGUE END(name)

__asm__(INTERRUPTED(under_zRS)
        INTERRUPTED(under_zPLRS)
        STUB(augmentation_zRS, "")
        STUB(augmentation_zPLRS, ".cfi_personality 0x1b, callee\n .cfi_lsda 0x1b, .L.under_zRS\n"));
/* clang-format on */

/* As in injected-call.c, it makes the stub's frame. */
static DISTINCT void handler(HANDLER_PARAMETERS)
{
    ucontext_t *saved = context;
    CONTEXT_SP(saved) -= FRAME_SIZE;
    CONTEXT_LINK(saved) = CONTEXT_PC(saved) + 8;
    CONTEXT_PC(saved) = code_of(stub);
}

int main(void)
{
    handle_signal(SIGILL, handler, 0);
    stub = augmentation_zRS;
    under_zRS();
    stub = augmentation_zPLRS;
    under_zPLRS();
    return calls != 2;
}
