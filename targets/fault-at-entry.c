/*
 * @purpose A function's first instruction faults, so the pc less one is in another function.
 * @tags signal fault assembly
 */
#include "assembly.h"
#include "pages.h"
#include "signals.h"

SHARED_WITH_ASSEMBLY long load(const long *address);

static long *page;

static DISTINCT void handler(HANDLER_PARAMETERS)
{
    protect_page(page, PROT_READ);
}

/* `before` never runs. Its last row has a frame, and is wrong for `load`. */
/* clang-format off */
__asm__(BEGIN(before)
        PROLOGUE
        ILLEGAL_WORD
        END(before)

        BEGIN_LEAF(load)
        LOAD(ARGUMENT, ARGUMENT, 0)
        RETURN
        END(load));
/* clang-format on */

int main(void)
{
    page = map_pages(LARGEST_PAGE, PROT_NONE);
    handle_signal(SIGSEGV, handler, 0);
    return load(page) != 0;
}
