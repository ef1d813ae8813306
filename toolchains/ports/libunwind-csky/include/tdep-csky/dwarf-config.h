/* What libunwind's DWARF engine needs to know before it can declare its own types. */
#ifndef CSKY_DWARF_CONFIG_H
#define CSKY_DWARF_CONFIG_H

#define DWARF_NUM_PRESERVED_REGS (UNW_CSKY_PC + 1)

#define dwarf_to_unw_regnum(column) (column)
#define dwarf_to_cursor(dwarf) ((unw_cursor_t *)(dwarf))
#define dwarf_is_big_endian(space) 0

/* Where a frame's value of a register is. */
typedef struct dwarf_loc {
    enum csky_place {
        CSKY_NOWHERE,
        CSKY_IN_MEMORY,   /* at the address `val` */
        CSKY_IN_REGISTER, /* in the innermost frame's register `val` */
        CSKY_COMPUTED,    /* it is `val` */
    } place;
    unw_word_t val;
} dwarf_loc_t;

#define DWARF_NULL_LOC ((dwarf_loc_t){CSKY_NOWHERE, 0})
#define DWARF_MEM_LOC(dwarf, address) ((dwarf_loc_t){CSKY_IN_MEMORY, (address)})
#define DWARF_REG_LOC(dwarf, regnum) ((dwarf_loc_t){CSKY_IN_REGISTER, (regnum)})
#define DWARF_VAL_LOC(dwarf, value) ((dwarf_loc_t){CSKY_COMPUTED, (value)})

#define DWARF_IS_NULL_LOC(loc) ((loc).place == CSKY_NOWHERE)
#define DWARF_IS_REG_LOC(loc) ((loc).place == CSKY_IN_REGISTER)
#define DWARF_GET_LOC(loc) ((loc).val)

#endif
