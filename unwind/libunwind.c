/*
 * libunwind's remote API, driven as perf drives it. libunwind serves one target per build, and the
 * builds share their global names, so set-up compiles this file into one object for each target.
 */
#include "unwind/unwinder.h"

#include <libunwind.h>
#include <stdlib.h>
#include <string.h>

/* Exported for perf's sake, but declared in no public header. */
int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t space, unw_word_t ip, unw_dyn_info_t *table,
                                       unw_proc_info_t *info, int need_unwind_info, void *argument);

/* How every linker lays out .eh_frame_hdr: a version, three encodings and two 32-bit fields. */
static const uint8_t searchable_header[] = {1, 0x1b, 0x03, 0x3b};
enum {
    FDE_COUNT_OFFSET = 8,
    TABLE_OFFSET = 12,
    TABLE_ENTRY_SIZE = 8,
    REGISTER_NUMBERS = 128
};

/* Rules. The default is 128. */
#define LARGE_CACHE 8192

struct state {
    const struct sw_target *target;
    const struct sw_module *modules;
    size_t module_count;
    unw_addr_space_t space;
    const struct sw_walk *walk;
    uint8_t
        indexes[REGISTER_NUMBERS]; /* of the target's registers plus one, by libunwind's numbers */
    bool resized;
    int float_words; /* how many it has read of the float in question, or -1 if there is none */
};

static const struct sw_module *module_at(const struct state *state, uint64_t address)
{
    for (size_t i = 0; i < state->module_count; i++)
        if (address >= state->modules[i].start && address < state->modules[i].end)
            return &state->modules[i];
    return NULL;
}

static int find_proc_info(unw_addr_space_t space, unw_word_t ip, unw_proc_info_t *info,
                          int need_unwind_info, void *argument)
{
    const struct state *state = argument;
    const struct sw_module *module = module_at(state, ip);
    uint8_t header[TABLE_OFFSET];
    if (!module || !module->eh_frame_hdr ||
        !state->walk->read(state->walk, module->eh_frame_hdr, header, sizeof(header)) ||
        memcmp(header, searchable_header, sizeof(searchable_header)) != 0)
        return -UNW_ENOINFO;

    uint64_t count = 0;
    for (int i = 0; i < 4; i++)
        count = count << 8 | header[FDE_COUNT_OFFSET + (state->target->big_endian ? i : 3 - i)];
    unw_dyn_info_t table = {
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .start_ip = module->start,
        .end_ip = module->end,
        .u.rti = {.segbase = module->eh_frame_hdr,
                  .table_data = module->eh_frame_hdr + TABLE_OFFSET,
                  .table_len = count * TABLE_ENTRY_SIZE / sizeof(unw_word_t)},
    };
    return UNW_OBJ(dwarf_search_unwind_table)(space, ip, &table, info, need_unwind_info, argument);
}

static int access_mem(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                      void *argument)
{
    struct state *state = argument;
    uint64_t word;
    (void)space;
    /* Only a float's low word is wanted, and on arm64 libunwind 1.8.1 has no room for the next. */
    if (state->float_words >= 0 && state->float_words++)
        return 0;
    if (write || !sw_read_word(state->target, state->walk, address, &word))
        return -UNW_EINVAL;
    *value = word;
    return 0;
}

static int access_reg(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value, int write,
                      void *argument)
{
    const struct state *state = argument;
    (void)space;
    int index = number >= 0 && number < REGISTER_NUMBERS ? state->indexes[number] - 1 : -1;
    if (write || index < 0 || !(state->walk->valid >> index & 1))
        return -UNW_EBADREG;
    *value = state->walk->registers[index];
    return 0;
}

/* perf refuses this. No step asks, so answering changes no chain. */
static int access_fpreg(unw_addr_space_t space, unw_regnum_t number, unw_fpreg_t *value, int write,
                        void *argument)
{
    unw_word_t bits;
    int status = access_reg(space, number, &bits, write, argument);
    if (status == 0)
        memcpy(memset(value, 0, sizeof(*value)), &bits, sizeof(bits));
    return status;
}

#ifdef LIBUNWIND_HAS_PTRAUTH
static unw_word_t ptrauth_insn_mask(unw_addr_space_t space, void *argument)
{
    const struct state *state = argument;
    int index = state->target->pac_mask;
    (void)space;
    return index >= 0 && state->walk->valid >> index & 1 ? state->walk->registers[index] : 0;
}
#endif

/* perf answers the remaining questions with a refusal too. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
static void put_unwind_info(unw_addr_space_t space, unw_proc_info_t *info, void *argument) {}

static int get_dyn_info_list_addr(unw_addr_space_t space, unw_word_t *address, void *argument)
{
    return -UNW_ENOINFO;
}

static int get_proc_name(unw_addr_space_t space, unw_word_t address, char *buffer, size_t size,
                         unw_word_t *offset, void *argument)
{
    return -UNW_EINVAL;
}
#pragma GCC diagnostic pop

static void *create(const struct sw_target *target, const struct sw_module *modules, size_t count)
{
    unw_accessors_t accessors = {
        .find_proc_info = find_proc_info,
        .put_unwind_info = put_unwind_info,
        .get_dyn_info_list_addr = get_dyn_info_list_addr,
        .access_mem = access_mem,
        .access_reg = access_reg,
        .access_fpreg = access_fpreg,
        .get_proc_name = get_proc_name,
#ifdef LIBUNWIND_HAS_PTRAUTH
        .ptrauth_insn_mask = ptrauth_insn_mask,
#endif
    };
    struct state *state = malloc(sizeof(*state));
    if (!state)
        return NULL;
    /* Byte order 0 is the one that this build was made for. */
    *state = (struct state){target, modules, count, .space = unw_create_addr_space(&accessors, 0),
                            .float_words = -1};
    if (!state->space) {
        free(state);
        return NULL;
    }
    for (int i = 0; i < target->register_count; i++)
        if (target->registers[i].libunwind >= 0)
            state->indexes[target->registers[i].libunwind] = i + 1;
    unw_set_caching_policy(state->space, UNW_CACHE_GLOBAL);
    return state;
}

static void *create_uncached(const struct sw_target *target, const struct sw_module *modules,
                             size_t count)
{
    struct state *state = create(target, modules, count);
    if (state)
        unw_set_caching_policy(state->space, UNW_CACHE_NONE);
    return state;
}

static void *create_with_large_cache(const struct sw_target *target,
                                     const struct sw_module *modules, size_t count)
{
    struct state *state = create(target, modules, count);
    if (state) {
        /* The first call only brings the default cache into being, whatever size it asks for. */
        unw_set_cache_size(state->space, LARGE_CACHE, 0);
        unw_set_cache_size(state->space, LARGE_CACHE, 0);
        state->resized = true;
    }
    return state;
}

static void destroy(void *argument)
{
    struct state *state = argument;
    /* libunwind unmaps a cache only to replace it. */
    if (state->resized)
        unw_set_cache_size(state->space, 2, 0);
    unw_destroy_addr_space(state->space);
    free(state);
}

static bool get_float(struct state *state, unw_cursor_t *cursor, int number, uint64_t *bits)
{
    unw_fpreg_t value;
    /* So that a value which libunwind never stores is the same every time, and wrong. */
    memset(&value, 0x55, sizeof(value));
    state->float_words = 0;
    bool known = number >= 0 && unw_get_fpreg(cursor, number, &value) == 0;
    state->float_words = -1;
    memcpy(bits, &value, sizeof(unw_word_t));
    return known;
}

static bool report(struct state *state, unw_cursor_t *cursor)
{
    const struct sw_target *target = state->target;
    uint64_t registers[SW_MAX_REGISTERS], valid = 0;
    uint64_t wanted = target->callee_saved | UINT64_C(1) << target->pc | UINT64_C(1) << target->sp;
    /* Where the two share a number, asking for the link register would only give the pc again. */
    if (target->registers[target->link].libunwind != UNW_REG_IP)
        wanted |= UINT64_C(1) << target->link;

    for (wanted &= ~state->walk->ignored; wanted; wanted &= wanted - 1) {
        int i = __builtin_ctzll(wanted);
        unw_word_t value;
        unw_regnum_t number = i == target->pc ? UNW_REG_IP : target->registers[i].libunwind;
        if (unw_get_reg(cursor, number, &value) == 0) {
            registers[i] = value;
            valid |= UINT64_C(1) << i;
        }
    }
    for (wanted = target->saved_floats & state->walk->valid & ~state->walk->ignored; wanted;
         wanted &= wanted - 1) {
        int i = __builtin_ctzll(wanted);
        valid |= (uint64_t)get_float(state, cursor, target->registers[i].libunwind, &registers[i])
                 << i;
    }
    if (!state->walk->report(state->walk, registers, valid))
        return false;
    if (state->walk->mark)
        state->walk->mark(state->walk, SW_FRAME_TRAMPOLINE, unw_is_signal_frame(cursor) > 0);
    return true;
}

static enum sw_end walk_stack(void *argument, const struct sw_walk *walk)
{
    struct state *state = argument;
    /* arm64's port never clears eh_valid_mask. Junk from our own stack must not sway a verdict. */
    static unw_cursor_t cursor;
    state->walk = walk;
    int stepped = unw_init_remote(&cursor, state->space, state) < 0 ? -1 : 1;
    while (stepped > 0 && report(state, &cursor))
        stepped = unw_step(&cursor);
    return stepped == 0 ? SW_END_OUTERMOST : SW_END_ERROR;
}

static const char *version(void)
{
    return LIBUNWIND_VERSION;
}

const struct sw_unwinder stepwind_unwinder = {SW_UNWINDER_ABI, version, create, destroy,
                                              walk_stack};

const struct sw_variant stepwind_variants[] = {
    {"no cache", create_uncached},
    {"large cache", create_with_large_cache},
    {0},
};
