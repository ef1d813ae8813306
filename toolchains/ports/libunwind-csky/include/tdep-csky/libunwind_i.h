/* The types and hooks that libunwind's generic sources expect of a target. */
#ifndef CSKY_LIBUNWIND_I_H
#define CSKY_LIBUNWIND_I_H

#ifndef UNW_REMOTE_ONLY
#error "The csky port is remote-only"
#endif

#include <stdbool.h>

#include "dwarf.h"
#include "elf32.h"
#include "mempool.h"

struct unw_addr_space {
    unw_accessors_t acc;
    unw_caching_policy_t caching_policy;
    _Atomic uint32_t cache_generation;
    struct dwarf_rs_cache global_cache;
    struct unw_debug_frame_list *debug_frames;
    unw_word_t dyn_info_list_addr;
    unw_word_t dyn_generation;
};

struct cursor {
    struct dwarf_cursor dwarf;
};

#define tdep_init UNW_OBJ(init)
#define tdep_init_done UNW_OBJ(init_done)
#define tdep_access_reg UNW_OBJ(access_reg)
#define dwarf_get UNW_OBJ(dwarf_get)

extern atomic_bool tdep_init_done;
void tdep_init(void);
int tdep_access_reg(struct cursor *cursor, unw_regnum_t regnum, unw_word_t *value, int write);
int dwarf_get(struct dwarf_cursor *dwarf, dwarf_loc_t loc, unw_word_t *value);

#define tdep_access_fpreg(cursor, regnum, value, write) (-UNW_EBADREG)
#define tdep_big_endian(space) 0
#define tdep_get_as(cursor) ((cursor)->dwarf.as)
#define tdep_get_as_arg(cursor) ((cursor)->dwarf.as_arg)
#define tdep_get_ip(cursor) ((cursor)->dwarf.ip)

#define tdep_search_unwind_table dwarf_search_unwind_table
#define tdep_find_proc_info(dwarf, ip, need_info) \
    (dwarf)->as->acc.find_proc_info((dwarf)->as, (ip), &(dwarf)->pi, (need_info), (dwarf)->as_arg)
#define tdep_put_unwind_info(space, info, arg) (space)->acc.put_unwind_info((space), (info), (arg))

/* Whether the row being cached is a signal frame's. The engine has just derived this flag. */
#define tdep_cache_frame(dwarf) (!(dwarf)->use_prev_instr)
#define tdep_fetch_frame(dwarf, ip, need_info) ((void)0)
#define tdep_reuse_frame(dwarf, is_signal_frame) ((void)0)
#define tdep_stash_frame(dwarf, row) ((void)0)

#endif
