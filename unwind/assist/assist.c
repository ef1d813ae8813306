#include "unwind/walk.h"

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

static void *create(const struct sw_target *target, const struct sw_module *modules, size_t count)
{
    const struct assist *assist = (const struct assist *)target->unwinder;
    struct state *state = g_new0(struct state, 1);
    state->target = *target;
    state->target.unwinder = assist->back_end;
    bool known = program_init(&state->program, target, modules, count);
    if (known && assist->reads_cfi)
        state->library = library_new(assist->back_end, &state->target, &state->program);
    else if (known)
        state->records = assist->back_end->create(&state->target, modules, count);
    if (!state->library && !state->records)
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

struct assist assist_back_end(const struct sw_unwinder *back_end, bool reads_cfi)
{
    return (struct assist){
        {SW_UNWINDER_ABI, back_end->version, create, destroy, walk_stack}, back_end, reads_cfi};
}
