#include "signal_frame.h"

#include "remote.h"

/* movi r7, __NR_rt_sigreturn; trap 0 */
static const uint16_t trampoline[] = {0xea07, 139, 0xc000, 0x2020};
enum {
    TRAP_OFFSET = 4
};

/* The start of struct rt_sigframe, in Linux's arch/csky/kernel/signal.c. */
struct signal_frame {
    uint32_t padding[3];
    uint8_t siginfo[128];
    uint32_t uc_flags, uc_link, uc_stack[3];
    uint32_t tls, lr, pc, sr, sp, orig_a0;
    uint32_t r0_to_r13[14];
    uint32_t r16_to_r30[15];
};

static bool trampoline_starts_at(struct dwarf_cursor *dwarf, unw_word_t address)
{
    for (size_t i = 0; i < ARRAY_SIZE(trampoline); i++) {
        int16_t half;
        if (fetch16(dwarf->as, &dwarf->as->acc, &address, &half, dwarf->as_arg) < 0 ||
            (uint16_t)half != trampoline[i])
            return false;
    }
    return true;
}

bool csky_is_in_trampoline(struct dwarf_cursor *dwarf)
{
    /* A handler returns to the first instruction, so only an interrupted pc is at the second. */
    return trampoline_starts_at(dwarf, dwarf->ip) ||
           (!dwarf->use_prev_instr && trampoline_starts_at(dwarf, dwarf->ip - TRAP_OFFSET));
}

static unw_word_t slot_offset(unw_regnum_t regnum)
{
    switch (regnum) {
    case UNW_CSKY_SP:
        return offsetof(struct signal_frame, sp);
    case UNW_CSKY_LR:
        return offsetof(struct signal_frame, lr);
    case UNW_CSKY_TLS:
        return offsetof(struct signal_frame, tls);
    case UNW_CSKY_PC:
        return offsetof(struct signal_frame, pc);
    case UNW_CSKY_R0 ... UNW_CSKY_R13:
        return offsetof(struct signal_frame, r0_to_r13) + regnum * sizeof(uint32_t);
    default:
        return offsetof(struct signal_frame, r16_to_r30) +
               (regnum - UNW_CSKY_R16) * sizeof(uint32_t);
    }
}

void csky_locate_interrupted_registers(struct dwarf_cursor *dwarf, unw_word_t sp)
{
    for (unw_regnum_t regnum = 0; regnum <= UNW_CSKY_PC; regnum++)
        dwarf->loc[regnum] = DWARF_MEM_LOC(dwarf, sp + slot_offset(regnum));
}
