#include "unwind/assist/assist.h"

#include "unwind/assist/records.h"
#include "unwind/assist/step.h"

struct state {
    struct program program;
    struct sw_target target; /* as the back end sees it */
    struct library *library;
    void *records; /* the back end's state, if it is no library */
};

static void destroy(void *argument)
{
    struct state *state = argument;
    g_clear_pointer(&state->library, library_free);
    if (state->records)
        state->target.unwinder->destroy(state->records);
    program_clear(&state->program);
    g_free(state);
}

static struct state *state_new(const struct sw_target *target, const struct sw_module *modules,
                               size_t count)
{
    struct state *state = g_new0(struct state, 1);
    state->target = *target;
    state->target.unwinder = ((const struct assist *)target->unwinder)->back_end;
    if (!program_init(&state->program, target, modules, count))
        g_clear_pointer(&state, destroy);
    return state;
}

static void *create_for_library(const struct sw_target *target, const struct sw_module *modules,
                                size_t count)
{
    struct state *state = state_new(target, modules, count);
    if (state)
        state->library = library_new(state->target.unwinder, &state->target, &state->program);
    if (state && !state->library)
        g_clear_pointer(&state, destroy);
    return state;
}

static void *create_for_records(const struct sw_target *target, const struct sw_module *modules,
                                size_t count)
{
    struct state *state = state_new(target, modules, count);
    if (state)
        state->records = state->target.unwinder->create(&state->target, modules, count);
    if (state && !state->records)
        g_clear_pointer(&state, destroy);
    return state;
}

static enum sw_end walk_stack(void *argument, const struct sw_walk *walk)
{
    struct state *state = argument;
    state->program.walk = walk;
    return state->library ? assisted_walk(&state->program, state->library, 0, NULL, NULL)
                          : corrected_walk(&state->program, state->target.unwinder, state->records);
}

struct assist assist_library(const struct sw_unwinder *back_end)
{
    return (struct assist){
        {SW_UNWINDER_ABI, back_end->version, create_for_library, destroy, walk_stack}, back_end};
}

struct assist assist_frame_pointers(const struct sw_unwinder *back_end)
{
    return (struct assist){
        {SW_UNWINDER_ABI, back_end->version, create_for_records, destroy, walk_stack}, back_end};
}
