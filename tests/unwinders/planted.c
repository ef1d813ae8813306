/*
 * An unwinder with a fault planted in it. The environment says which:
 *
 *   PLANTED_BASE    the path of a sound unwinder, which does the walking
 *   PLANTED_FAULT   a name from fault_names
 *   PLANTED_AT      the addresses, as " HEX HEX ", of the instructions where it shows
 */
#include "unwind/unwinder.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum fault {
    NONE,
    DROP,
    ADD,
    CHANGE,
    STOP,
    CRASH,
    EXIT,
    SPIN,
    READ,
    STALE,
    REGISTERS,
    OVERRUN,
    SP,
    FLOAT,
    MARK,
    END_ERROR,
    OUTER,
    ZERO_FP,
    LINGER,
};

static const char *const fault_names[] = {"none",      "drop",    "add",     "change", "stop",
                                          "crash",     "exit",    "spin",    "read",   "stale",
                                          "registers", "overrun", "sp",      "float",  "mark",
                                          "end-error", "outer",   "zero-fp", "linger"};

/* Beyond the window, in a walk from a function that main calls. */
#define OUTER_LEVEL 3

struct state {
    const struct sw_unwinder *base;
    void *base_state;
    const struct sw_target *target;
    bool warm;
};

struct tampered_walk {
    struct sw_walk public;
    const struct sw_walk *real;
    const struct sw_target *target;
    enum fault fault;
    unsigned level;
};

static bool read_bytes(const struct sw_walk *walk, uint64_t address, void *buffer, size_t size)
{
    const struct sw_walk *real = ((const struct tampered_walk *)walk)->real;
    return real->read(real, address, buffer, size);
}

static bool read_word(const struct sw_walk *walk, uint64_t address, uint64_t *value)
{
    const struct sw_walk *real = ((const struct tampered_walk *)walk)->real;
    return real->read_word(real, address, value);
}

static int victim(const struct tampered_walk *own)
{
    const struct sw_target *target = own->target;
    if (own->fault == FLOAT && target->saved_floats)
        return __builtin_ctzll(target->saved_floats);
    return own->fault == REGISTERS ? target->fp : own->fault == SP ? target->sp : target->pc;
}

static void mark(const struct sw_walk *walk, unsigned kinds, bool is_one)
{
    const struct tampered_walk *own = (const struct tampered_walk *)walk;
    own->real->mark(own->real, kinds, is_one != (own->fault == MARK && own->level == 2));
}

/* Faults strike at the first caller, unless they concern the end of the walk. */
static bool report(const struct sw_walk *walk, const uint64_t *registers, uint64_t valid)
{
    struct tampered_walk *own = (struct tampered_walk *)walk;
    const struct sw_walk *real = own->real;
    uint64_t changed[SW_MAX_REGISTERS], unused;
    memcpy(changed, registers, own->target->register_count * sizeof(*changed));
    changed[victim(own)] += 4;
    if (own->fault == OUTER && own->level == OUTER_LEVEL)
        return false;
    switch (own->level++ == 1 ? own->fault : NONE) {
    case DROP:
        return true;
    case ADD:
        return real->report(real, changed, valid) && real->report(real, registers, valid);
    case CHANGE:
    case STALE:
    case REGISTERS:
    case SP:
    case FLOAT:
        return real->report(real, changed, valid);
    case STOP:
        return false;
    case ZERO_FP:
        return registers[own->target->fp] && real->report(real, registers, valid);
    case LINGER:
        for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 2;)
            continue;
        return real->report(real, registers, valid);
    case CRASH:
        return raise(SIGSEGV);
    case EXIT:
        _exit(0);
    case SPIN:
    case READ:
        for (;;)
            if (own->fault == READ)
                real->read_word(real, real->registers[own->target->sp], &unused);
    default:
        return real->report(real, registers, valid);
    }
}

static enum fault fault_at(uint64_t pc)
{
    const char *name = getenv("PLANTED_FAULT"), *places = getenv("PLANTED_AT");
    char word[32];
    (void)snprintf(word, sizeof(word), " %" PRIx64 " ", pc);
    for (size_t i = 0; name && places && i < sizeof(fault_names) / sizeof(*fault_names); i++)
        if (strcmp(name, fault_names[i]) == 0 && strstr(places, word))
            return i;
    return NONE;
}

static enum sw_end walk_stack(void *argument, const struct sw_walk *real)
{
    struct state *state = argument;
    enum fault fault = fault_at(real->registers[state->target->pc]);
    struct tampered_walk walk = {*real, real, state->target,
                                 fault == STALE && !state->warm ? NONE : fault, 0};
    walk.public.read = read_bytes;
    walk.public.read_word = read_word;
    walk.public.report = report;
    walk.public.mark = real->mark ? mark : NULL;
    state->warm = true;
    enum sw_end end = state->base->walk(state->base_state, &walk.public);
    while (fault == OVERRUN && real->report(real, real->registers, real->valid))
        continue;
    return fault == STOP || (fault == ZERO_FP && walk.level == 2) ? SW_END_OUTERMOST
           : fault == END_ERROR                                   ? SW_END_ERROR
                                                                  : end;
}

static void *create(const struct sw_target *target, const struct sw_module *modules, size_t count)
{
    void *library = dlopen(getenv("PLANTED_BASE"), RTLD_NOW);
    const struct sw_unwinder *base = library ? dlsym(library, "stepwind_unwinder") : NULL;
    void *base_state =
        base && base != &stepwind_unwinder ? base->create(target, modules, count) : 0;
    struct state *state = base_state ? malloc(sizeof(*state)) : NULL;
    if (state)
        *state = (struct state){base, base_state, target, false};
    return state;
}

static void destroy(void *argument)
{
    struct state *state = argument;
    state->base->destroy(state->base_state);
    free(state);
}

static const char *version(void)
{
    return "planted";
}

const struct sw_unwinder stepwind_unwinder = {SW_UNWINDER_ABI, version, create, destroy,
                                              walk_stack};
