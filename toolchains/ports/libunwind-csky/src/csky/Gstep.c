/* The walk: by CFI, except through a signal frame. */
#include "libunwind_i.h"
#include "signal_frame.h"

_Static_assert(sizeof(struct cursor) <= sizeof(unw_cursor_t), "UNW_TDEP_CURSOR_LEN is too small");

static struct dwarf_cursor *dwarf_of(unw_cursor_t *cursor)
{
    return &((struct cursor *)cursor)->dwarf;
}

/* Starts on a frame that was stopped between instructions, once its registers are located. */
static int enter_interrupted_frame(struct dwarf_cursor *dwarf)
{
    dwarf->use_prev_instr = 0;
    dwarf->pi_valid = 0;
    int error = dwarf_get(dwarf, dwarf->loc[UNW_CSKY_PC], &dwarf->ip);
    return error < 0 ? error : dwarf_get(dwarf, dwarf->loc[UNW_CSKY_SP], &dwarf->cfa);
}

int unw_init_remote(unw_cursor_t *cursor, unw_addr_space_t space, void *arg)
{
    if (!atomic_load(&tdep_init_done))
        tdep_init();
    struct dwarf_cursor *dwarf = dwarf_of(cursor);
    *dwarf = (struct dwarf_cursor){.as = space, .as_arg = arg};
    for (unw_word_t regnum = 0; regnum <= UNW_CSKY_PC; regnum++)
        dwarf->loc[regnum] = DWARF_REG_LOC(dwarf, regnum);
    return enter_interrupted_frame(dwarf);
}

/* True in the trampoline's frame, as in libunwind's other ports that recognise it by its code. */
int unw_is_signal_frame(unw_cursor_t *cursor)
{
    return csky_is_in_trampoline(dwarf_of(cursor));
}

int unw_step(unw_cursor_t *cursor)
{
    struct dwarf_cursor *dwarf = dwarf_of(cursor);
    /* Asked first, since the vDSO has an FDE for the trampoline that describes nothing. */
    if (!csky_is_in_trampoline(dwarf))
        return dwarf_step(dwarf);

    unw_word_t sp;
    int error = dwarf_get(dwarf, dwarf->loc[UNW_CSKY_SP], &sp);
    if (error < 0)
        return error;
    csky_locate_interrupted_registers(dwarf, sp);
    error = enter_interrupted_frame(dwarf);
    return error < 0 ? error : 1;
}

int unw_get_proc_info(unw_cursor_t *cursor, unw_proc_info_t *info)
{
    struct dwarf_cursor *dwarf = dwarf_of(cursor);
    int error = dwarf_make_proc_info(dwarf);
    if (error < 0)
        return error;
    *info = dwarf->pi;
    return 0;
}
