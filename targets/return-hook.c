/*
 * @purpose A tracer replaces a saved return address with that of its own stub, which later jumps to
 *          the real one. No unwinder can find the caller meanwhile.
 * @tags calls assembly
 * @profiles O0 O2 fp hardened static
 * @since 2
 */
#include "assembly.h"
#include "code-pointer.h"

/*
 * > main
 * > main;traced
 * > main;traced;on_entry
 * > main;traced;leaf
 * > main;exit_stub
 * > main;exit_stub;on_return
 */

SHARED_WITH_ASSEMBLY void traced(void), exit_stub(void);

static unsigned long real_address;
static volatile int calls, returns;

SHARED_WITH_ASSEMBLY DISTINCT void on_entry(unsigned long *slot)
{
    real_address = *slot;
    *slot = code_of(exit_stub);
}

SHARED_WITH_ASSEMBLY DISTINCT unsigned long on_return(void)
{
    returns++;
    return real_address;
}

SHARED_WITH_ASSEMBLY DISTINCT void leaf(void)
{
    calls++;
}

/* clang-format off */
__asm__(BEGIN(traced)
        PROLOGUE
        ADD(ARGUMENT, SP, LINK_SLOT)
        CALL(on_entry)
        CALL(leaf)
        EPILOGUE
        END(traced)

        BEGIN_SYMBOL(exit_stub)
        GROW
        CALL(on_return)
        SHRINK
        WRITE_LINK(ARGUMENT)
        RETURN
        END_SYMBOL(exit_stub));
/* clang-format on */

int main(void)
{
    traced();
    return calls != 1 || returns != 1;
}
