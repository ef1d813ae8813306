/* A frame's registers. */
#include "libunwind_i.h"

static int access_loc(struct dwarf_cursor *dwarf, dwarf_loc_t loc, unw_word_t *value, int write)
{
    unw_addr_space_t space = dwarf->as;
    switch (loc.place) {
    case CSKY_IN_MEMORY:
        return space->acc.access_mem(space, loc.val, value, write, dwarf->as_arg);
    case CSKY_IN_REGISTER:
        return space->acc.access_reg(space, (unw_regnum_t)loc.val, value, write, dwarf->as_arg);
    case CSKY_COMPUTED:
        if (write)
            return -UNW_EREADONLYREG;
        *value = loc.val;
        return 0;
    case CSKY_NOWHERE:
        break;
    }
    return -UNW_EBADREG;
}

HIDDEN int dwarf_get(struct dwarf_cursor *dwarf, dwarf_loc_t loc, unw_word_t *value)
{
    return access_loc(dwarf, loc, value, 0);
}

HIDDEN int tdep_access_reg(struct cursor *cursor, unw_regnum_t regnum, unw_word_t *value, int write)
{
    struct dwarf_cursor *dwarf = &cursor->dwarf;
    if (regnum < 0 || regnum > UNW_CSKY_PC)
        return -UNW_EBADREG;
    if (regnum != UNW_CSKY_PC)
        return access_loc(dwarf, dwarf->loc[regnum], value, write);
    if (write)
        dwarf->ip = *value;
    else
        *value = dwarf->ip;
    return 0;
}

const char *unw_regname(unw_regnum_t regnum)
{
    static const char names[UNW_CSKY_PC + 1][4] = {
        "r0",  "r1",  "r2",  "r3",  "r4",  "r5",  "r6",  "r7",  "r8",  "r9",  "r10",
        "r11", "r12", "r13", "sp",  "lr",  "r16", "r17", "r18", "r19", "r20", "r21",
        "r22", "r23", "r24", "r25", "r26", "r27", "r28", "r29", "r30", "tls", "pc",
    };
    return regnum >= 0 && regnum <= UNW_CSKY_PC ? names[regnum] : "???";
}
