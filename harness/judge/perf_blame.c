/*
 * perf hands its library registers, memory and binaries, and prints what comes back. It reports
 * only pcs, so its own walk holds little evidence. The library's walk of the same snapshot, through
 * our adapter and with the same copy of the stack, holds the rest.
 *
 * Say that both stop in a PLT stub. Then perf has done nothing wrong, and the library's walk is
 * blamed as in its own column. But if the library goes on where perf stops, the fault is perf's,
 * and the cause is what there is evidence for in the step that perf failed to take.
 */
#include "harness/judge/perf_blame.h"

#include "harness/worker/perf_walks.h"
#include "unwind/cfi_lookup.h"

/* perf's walk, and one that it should have matched. */
struct comparison {
    const struct snapshot *snapshot;
    const struct arch *arch;
    const struct walk *walk, *model;
    const struct perf_walk *perf;
    bool libdw;
    size_t level; /* the first at which they differ */
};

static uint64_t model_pc(const struct comparison *comparison, size_t level)
{
    return walk_register(comparison->model, level, comparison->arch->pc);
}

static struct comparison compare(const struct snapshot *snapshot, const struct walk *walk,
                                 const struct walk *model)
{
    struct comparison comparison = {
        snapshot, snapshot->arch, walk,
        model,    walk->perf,     .libdw = walk->perf->library->description.traits & SW_USES_LIBDW};
    while (comparison.level < MIN(walk->depth, model->depth) &&
           walk_register(walk, comparison.level, snapshot->arch->pc) ==
               model_pc(&comparison, comparison.level))
        comparison.level++;
    return comparison;
}

static uint64_t model_place(const struct comparison *comparison, size_t level)
{
    return frame_place(level ? FRAME_CALLER : FRAME_INTERRUPTED, model_pc(comparison, level));
}

static const struct module *module_of(const struct comparison *comparison, size_t level)
{
    return module_at(comparison->snapshot->modules, model_place(comparison, level));
}

/* perf went on to the right address, but with its signature still on it. */
static bool keeps_signature(const struct comparison *comparison)
{
    const struct arch *arch = comparison->arch;
    size_t level = comparison->level;
    return level && level < comparison->walk->depth &&
           frame_strip(arch, &comparison->snapshot->frame,
                       walk_register(comparison->walk, level, arch->pc)) ==
               model_pc(comparison, level);
}

/* The flags choose among the ABIs of a machine, and so among perf's tables of registers. */
static bool loses_flags(const struct comparison *comparison)
{
    const struct module *module = module_of(comparison, 0);
    return comparison->perf->program.narrow_flags && module && module->file->flags > UINT16_MAX;
}

/* Whether a span covers some of the module that perf failed in, or on its way into. */
static bool concerns_step(const struct comparison *comparison, const struct span *span)
{
    for (size_t level = MAX(comparison->level, 1) - 1; level <= comparison->level; level++) {
        const struct module *module = module_of(comparison, level);
        if (module && span->start < module->bias + module->file->end &&
            module->bias + module->file->start < span->end)
            return true;
    }
    return false;
}

/* libdw guesses its way through a misplaced frame, and the damage may show only further out. */
static enum cause misplacement(const struct comparison *comparison, size_t *culprit)
{
    struct span span;
    for (size_t level = 0; level <= comparison->level; level++) {
        if (perf_misplaces(comparison->snapshot, model_place(comparison, level), &span)) {
            *culprit = MIN(level, *culprit);
            return CAUSE_PERF_MODULE_BASE;
        }
    }
    FOR_EACH (const struct span, earlier, comparison->perf->misplaced)
        if (concerns_step(comparison, earlier))
            return CAUSE_PERF_LOST_MODULE;
    return CAUSE_PERF_WRONG_INPUT;
}

static const struct cfi_row *row_of(const struct comparison *comparison, size_t level)
{
    const struct module *module = module_of(comparison, level);
    return module ? cfi_row_at(module->file, model_place(comparison, level) - module->bias) : NULL;
}

/* The step needs a register that a kernel adds to the usual ones, and that perf doesn't pass on. */
static bool needs_extra_register(const struct comparison *comparison, const struct cfi_row *row)
{
    FOR_EACH_REGISTER (index, row->cfa.reads)
        if (comparison->arch->registers[index].perf >= comparison->arch->perf_register_count)
            return true;
    return false;
}

/* perf swaps a foreign stack word by word, which serves unless an expression reads other memory. */
static bool reads_unswapped(const struct comparison *comparison, const struct cfi_row *row)
{
    return comparison->perf->program.big_endian != comparison->arch->big_endian &&
           !(row->cfa.simple && row->rules[comparison->arch->pc].simple);
}

static enum cause libdw_path_cause(const struct comparison *comparison, size_t *culprit)
{
    size_t level = comparison->level;
    if (!module_of(comparison, level) && comparison->walk->depth == level)
        return CAUSE_PERF_CODE_WITHOUT_FILE;
    if (level && loses_flags(comparison))
        return CAUSE_PERF_ELF_FLAGS;
    /* A lost CFA may show only at a later step, if the return address was still in a register. */
    const struct cfi_row *row = NULL;
    for (size_t earlier = 0; earlier < level; earlier++) {
        if ((row = row_of(comparison, earlier)) && needs_extra_register(comparison, row)) {
            *culprit = earlier;
            return CAUSE_PERF_VECTOR_LENGTH;
        }
    }
    enum cause cause = misplacement(comparison, culprit);
    return cause == CAUSE_PERF_WRONG_INPUT && row && reads_unswapped(comparison, row)
               ? CAUSE_PERF_BYTE_ORDER
               : cause;
}

/* This path prints nothing at all if a step fails, so then the whole chain is searched. */
static enum cause libunwind_path_cause(const struct comparison *comparison, size_t *culprit)
{
    if (comparison->walk->depth)
        return CAUSE_PERF_WRONG_INPUT;
    if (comparison->model->end != WALK_OUTERMOST)
        return CAUSE_PERF_DISCARDS_CHAIN;
    for (size_t level = 0; level < comparison->model->depth; level++) {
        const struct module *module = module_of(comparison, level);
        if (!module || !cfi_has_usual_search_table(module->file)) {
            *culprit = level;
            return module ? CAUSE_PERF_SEARCH_TABLE : CAUSE_PERF_CODE_WITHOUT_FILE;
        }
    }
    return CAUSE_PERF_WRONG_INPUT;
}

/* Why the libunwind path can take no step at all, whatever the library makes of it; or CAUSE_COUNT.
 */
static enum cause total_failure(const struct comparison *comparison)
{
    const struct perf_program *program = &comparison->perf->program;
    if (comparison->libdw || comparison->walk->end >= WALK_HANG)
        return CAUSE_COUNT;
    return program->never_steps ? CAUSE_PERF_NEVER_STEPS
           : program->big_endian != comparison->arch->big_endian && !comparison->walk->depth
               ? CAUSE_PERF_BYTE_ORDER
               : CAUSE_COUNT;
}

static enum cause cause_of(const struct comparison *comparison, size_t *culprit)
{
    const struct walk *walk = comparison->walk;
    size_t unused;
    if (walk->end >= WALK_HANG)
        return walk->end == WALK_CRASH ? CAUSE_PERF_CRASH : CAUSE_PERF_HANG;
    if (total_failure(comparison) != CAUSE_COUNT)
        return total_failure(comparison);
    /* The kernel copies nothing if sp is beyond the stack, as after an overflow. */
    if (!snapshot_area_bytes(comparison->snapshot, snapshot_sp(comparison->snapshot), &unused))
        return CAUSE_OUTSIDE_STACK_COPY;
    if (comparison->level == 0 && walk->depth)
        return CAUSE_PERF_WRONG_PC;
    if (comparison->level == PERF_MAX_STACK)
        return CAUSE_PERF_MAX_STACK;
    if (keeps_signature(comparison))
        return CAUSE_PERF_SIGNED_ADDRESS;
    return comparison->libdw ? libdw_path_cause(comparison, culprit)
                             : libunwind_path_cause(comparison, culprit);
}

static bool departs_from(const struct snapshot *snapshot, const struct walk *walk,
                         const struct walk *model, struct departure *departure)
{
    struct comparison comparison = compare(snapshot, walk, model);
    bool dies_alone = walk->end >= WALK_HANG && model->end != walk->end;
    if (comparison.level == model->depth && !dies_alone &&
        total_failure(&comparison) == CAUSE_COUNT)
        return false;
    *departure = (struct departure){comparison.level, .culprit = MAX(comparison.level, 1) - 1};
    departure->cause = cause_of(&comparison, &departure->culprit);
    departure->total = total_failure(&comparison) != CAUSE_COUNT;
    return true;
}

bool perf_departs(const struct snapshot *snapshot, const struct walk *walk,
                  struct departure *departure)
{
    return departs_from(snapshot, walk, &walk->perf->alone, departure);
}

/* The true chain, with its registers, laid out as another walk is. */
static struct walk true_walk(const struct replay *replay, const struct walk *like, GArray *words)
{
    struct walk walk = *like;
    walk.depth = replay_depth(replay);
    walk.end = WALK_OUTERMOST;
    g_array_set_size(words, (walk.depth + 1) * walk.frame_words);
    walk.words = (const uint64_t *)words->data;
    for (size_t level = 0; level < walk.depth; level++) {
        uint64_t *frame = &g_array_index(words, uint64_t, level * walk.frame_words);
        const struct frame *truth = replay_frame(replay, level);
        frame[FRAME_VALID] = truth->valid & reported_registers(replay->snapshot.arch);
        FOR_EACH_REGISTER (index, frame[FRAME_VALID])
            frame[walk.positions[index]] = truth->registers[index];
    }
    return walk;
}

static void blame_departure(struct verdict *verdict, const struct replay *replay,
                            const struct departure *departure)
{
    struct cfi_context unused;
    verdict->culprit = MIN(departure->culprit, replay_depth(replay) - 1);
    verdict->needed = REGISTER_BIT(replay->snapshot.arch->pc);
    verdict->row = true_frame_row(replay, verdict->culprit, &unused);
    verdict->cause = departure->cause;
    verdict->blame = cause_blame(departure->cause);
}

/*
 * perf got further than its library, so that walk says nothing of this step. It is examined as if
 * perf had every register right until then, and is perf's if the tables are sound.
 */
static void blame_beyond_library(struct verdict *verdict, const struct replay *replay,
                                 const struct walk *walk)
{
    const struct perf_walk *perf = walk->perf;
    g_autoptr(GArray) words = g_array_new(false, true, sizeof(uint64_t));
    struct walk truth = true_walk(replay, &perf->alone, words), filled = truth;
    struct departure departure;
    bool explained = departs_from(&replay->snapshot, walk, &truth, &departure) &&
                     departure.cause != CAUSE_PERF_WRONG_INPUT;
    int pc = replay->snapshot.arch->pc;
    filled.depth = MIN(walk->depth, verdict->agreed + 1);
    if (filled.depth > verdict->agreed)
        g_array_index(words, uint64_t,
                      verdict->agreed * filled.frame_words + filled.positions[pc]) =
            walk_register(walk, verdict->agreed, pc);
    verdict_blame(verdict, replay, &filled, perf->library, perf->stack_size);
    if (explained && verdict->blame == BLAME_UNWINDER)
        blame_departure(verdict, replay, &departure);
}

/* These say only that perf gave less. If the library goes wrong too, that is the better account. */
static bool is_vague(enum cause cause)
{
    return cause == CAUSE_PERF_DISCARDS_CHAIN || cause == CAUSE_PERF_WRONG_INPUT;
}

void perf_blame(struct verdict *verdict, const struct replay *replay, const struct walk *walk)
{
    const struct perf_walk *perf = walk->perf;
    struct verdict alone;
    struct departure departure;
    bool exact_alone = verdict_compare(&alone, replay, &perf->alone);
    bool dead = walk->end >= WALK_HANG, dead_alone = perf->alone.end >= WALK_HANG;
    if (perf_departs(&replay->snapshot, walk, &departure) &&
        (dead ? !dead_alone
              : departure.total || (alone.agreed > verdict->agreed &&
                                    (exact_alone || !is_vague(departure.cause))))) {
        blame_departure(verdict, replay, &departure);
    } else if (dead || (alone.agreed >= verdict->agreed && !dead_alone)) {
        size_t agreed = verdict->agreed;
        verdict->agreed = alone.agreed;
        verdict_blame(verdict, replay, &perf->alone, perf->library, perf->stack_size);
        verdict->agreed = agreed;
    } else {
        blame_beyond_library(verdict, replay, walk);
    }
}

void perf_blame_end(struct verdict *verdict, const struct replay *replay, const struct walk *walk)
{
    const struct perf_walk *perf = walk->perf;
    g_autoptr(GArray) words = g_array_new(false, true, sizeof(uint64_t));
    struct verdict alone;
    verdict_compare(&alone, replay, &perf->alone);
    struct walk model =
        alone.agreed == replay_depth(replay) ? perf->alone : true_walk(replay, &perf->alone, words);
    verdict_blame_end(verdict, replay, &model, perf->library, perf->stack_size);
    if (verdict->blame == BLAME_UNWINDER && alone.ending == ENDING_CLEAN)
        blame_departure(verdict, replay,
                        &(struct departure){.culprit = verdict->culprit, CAUSE_PERF_WRONG_INPUT});
}

/* libunwind marks the trampoline, and perf must conclude that the next frame was interrupted. */
void perf_blame_mark(struct verdict *verdict, const struct replay *replay, const struct walk *walk)
{
    const struct perf_walk *perf = walk->perf;
    size_t level = verdict->shown;
    struct walk plain = *walk;
    plain.perf = NULL;
    if (!(perf->library->description.traits & SW_USES_LIBDW) &&
        replay_frame(replay, level)->kind == FRAME_INTERRUPTED)
        blame_departure(verdict, replay,
                        &(struct departure){.culprit = level, CAUSE_PERF_INTERRUPTED_ADDRESS});
    else
        verdict_blame_mark(verdict, replay, &plain, perf->library);
}
