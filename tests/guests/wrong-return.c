/* After several batches of snapshots, `strays` returns with a pc and an sp that nothing predicts.
 */
#include "assembly.h"

SHARED_WITH_ASSEMBLY void repeats(long one);

static volatile long sink;

SHARED_WITH_ASSEMBLY DISTINCT void spins(void)
{
    for (int i = 0; i < 20000; i++)
        sink++;
}

/* clang-format off */
__asm__(BEGIN_LEAF(remembers)
        READ_LINK(SCRATCH)
        STORE(SCRATCH, SP, SPARE_SLOT)
        RETURN
        END(remembers)

        BEGIN(strays)
        PROLOGUE
        CALL(spins)
        CLOSE_FRAME
        LOAD(ARGUMENT, SP, SPARE_SLOT)
        WRITE_LINK(ARGUMENT)
        MOVE(ARGUMENT, SP)
        ADD(SP, SP, 16)
        RETURN
        END(strays)

        BEGIN(repeats)
        PROLOGUE
        SUBTRACT(ARGUMENT, ARGUMENT, 1)
        CALL(remembers)
        IF_NONZERO(ARGUMENT, "1f")
        CALL(strays)
        "1:" SUBTRACT(SP, SP, 16)
        EPILOGUE
        END(repeats));
/* clang-format on */

int main(void)
{
    repeats(1);
    spins();
    return 0;
}
