/* elfutils' libdw, attached to a snapshot with dwfl_attach_state() as perf attaches it. */
#include "unwind/compressed.h"
#include "unwind/unwinder.h"

#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    THREAD_ID = 1,
    PAC_MASK_REGISTER = -2
};

struct state {
    const struct sw_target *target;
    Dwfl *dwfl;
    const struct sw_walk *walk;
};

/* A descriptor of a private copy, which libdw takes over; or -1. */
static int copy_of(const void *image, size_t size)
{
    int fd = memfd_create("image", MFD_CLOEXEC);
    if (fd >= 0 && write(fd, image, size) != (ssize_t)size) {
        close(fd);
        return -1;
    }
    return fd;
}

static int find_elf(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                    char **file_name, Elf **elf)
{
    const struct sw_module *mapped = *data;
    (void)module, (void)name, (void)base, (void)file_name;
    *elf = elf_memory((char *)mapped->image, mapped->image_size);
    if (!has_compressed_section(*elf))
        return -1;
    elf_end(*elf);
    *elf = NULL;
    return copy_of(mapped->image, mapped->image_size);
}

/* Only what the recording holds: the host's debug directories must not sway a verdict. */
static int find_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                          const char *file_name, const char *link, GElf_Word checksum,
                          char **found_name)
{
    const struct sw_module *mapped = *data;
    (void)module, (void)name, (void)base, (void)file_name, (void)link, (void)checksum,
        (void)found_name;
    return mapped->debug_image ? copy_of(mapped->debug_image, mapped->debug_image_size) : -1;
}

static pid_t next_thread(Dwfl *dwfl, void *argument, void **thread)
{
    (void)dwfl;
    if (*thread)
        return 0;
    *thread = argument;
    return THREAD_ID;
}

static bool memory_read(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *value, void *argument)
{
    const struct state *state = argument;
    (void)dwfl;
    return sw_read_word(state->target, state->walk, address, value);
}

static bool set_initial_registers(Dwfl_Thread *thread, void *argument)
{
    const struct state *state = argument;
    const struct sw_target *target = state->target;
    const struct sw_walk *walk = state->walk;

    for (uint64_t rest = walk->valid & ~(walk->ignored & target->saved_floats); rest;
         rest &= rest - 1) {
        int i = __builtin_ctzll(rest);
        int number = i == target->pac_mask ? PAC_MASK_REGISTER : target->registers[i].dwarf;
        /* libdw refuses a register that it has no room for, and then does without. */
        if (number != -1)
            dwfl_thread_state_registers(thread, number, 1, &walk->registers[i]);
    }
    dwfl_thread_state_register_pc(thread, walk->registers[target->pc]);
    return true;
}

static void destroy(void *argument)
{
    struct state *state = argument;
    dwfl_end(state->dwfl);
    free(state);
}

static bool report_modules(Dwfl *dwfl, const struct sw_module *modules, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Dwfl_Module *module =
            dwfl_report_module(dwfl, modules[i].name, modules[i].start, modules[i].end);
        void **data;
        if (!module)
            return false;
        dwfl_module_info(module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
        *data = (void *)&modules[i];
    }
    return dwfl_report_end(dwfl, NULL, NULL) == 0;
}

static void *create(const struct sw_target *target, const struct sw_module *modules, size_t count)
{
    static const Dwfl_Callbacks files = {.find_elf = find_elf, .find_debuginfo = find_debuginfo};
    static const Dwfl_Thread_Callbacks threads = {
        .next_thread = next_thread,
        .memory_read = memory_read,
        .set_initial_registers = set_initial_registers,
    };
    struct state *state = malloc(sizeof(*state));
    if (!state)
        return NULL;
    *state = (struct state){.target = target, .dwfl = dwfl_begin(&files)};
    if (!state->dwfl || !report_modules(state->dwfl, modules, count) ||
        !dwfl_attach_state(state->dwfl, NULL, THREAD_ID, &threads, state)) {
        destroy(state);
        return NULL;
    }
    return state;
}

static int report(Dwfl_Frame *frame, void *argument)
{
    const struct state *state = argument;
    const struct sw_target *target = state->target;
    uint64_t registers[SW_MAX_REGISTERS], valid = UINT64_C(1) << target->pc;
    uint64_t wanted = target->callee_saved | target->saved_floats | UINT64_C(1) << target->sp |
                      UINT64_C(1) << target->link;

    if (!dwfl_frame_pc(frame, &registers[target->pc], NULL))
        return DWARF_CB_ABORT;
    for (wanted &= ~state->walk->ignored; wanted; wanted &= wanted - 1) {
        int i = __builtin_ctzll(wanted);
        if (dwfl_frame_reg(frame, target->registers[i].dwarf, &registers[i]) == 0)
            valid |= UINT64_C(1) << i;
    }
    if (!state->walk->report(state->walk, registers, valid))
        return DWARF_CB_ABORT;
    /* libdw takes the next step to answer this, so it is asked only now. */
    bool activation;
    if (state->walk->mark && dwfl_frame_pc(frame, &registers[target->pc], &activation))
        state->walk->mark(state->walk, SW_FRAME_TRAMPOLINE | SW_FRAME_INTERRUPTED, activation);
    return DWARF_CB_OK;
}

static enum sw_end walk_stack(void *argument, const struct sw_walk *walk)
{
    struct state *state = argument;
    state->walk = walk;
    return dwfl_getthread_frames(state->dwfl, THREAD_ID, report, state) == 0 ? SW_END_OUTERMOST
                                                                             : SW_END_ERROR;
}

static const char *version(void)
{
    return dwfl_version(NULL);
}

const struct sw_unwinder stepwind_unwinder = {SW_UNWINDER_ABI, version, create, destroy,
                                              walk_stack};
