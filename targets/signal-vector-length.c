/*
 * @purpose The CFA of an interrupted function depends on the vector length in the signal frame.
 * @tags assembly cfi signal
 * @only[arm64] no other target saves the vector length where an unwinder reads it
 * @profiles O2 sve-128 sve-512
 * @since 2
 */
#include "assembly.h"
#include "dwarf-numbers.h"
#include "signals.h"

SHARED_WITH_ASSEMBLY void interrupted(long process, long thread, long number);

static volatile int handled;

/* clang-format off */
#define VG_COLUMN 46 /* the length of a vector, in units of 8 bytes */
#define AND(byte) ", " TEXT(byte)

__asm__(".arch_extension sve\n"
        BEGIN(interrupted)
        PROLOGUE
        "addvl sp, sp, -1\n"
        DWARF_BYTES(DW_CFA_DEF_CFA_EXPRESSION(9) DW_OP_BREG(SP_COLUMN, FRAME_SIZE)
                    AND(DW_OP_bregx) AND(VG_COLUMN) AND(0) DW_OP_LIT(8) AND(DW_OP_mul) AND(DW_OP_plus))
        SYSTEM_CALL(SYS_tgkill)
        "addvl sp, sp, 1\n" CFA_IS(SP_COLUMN, FRAME_SIZE)
        EPILOGUE
        END(interrupted));
/* clang-format on */

static DISTINCT void handler(HANDLER_PARAMETERS)
{
    handled++;
}

int main(void)
{
    handle_signal(SIGUSR1, handler, 0);
    interrupted(system_call(SYS_getpid, 0, 0, 0, 0), system_call(SYS_gettid, 0, 0, 0, 0), SIGUSR1);
    return handled != 1;
}
