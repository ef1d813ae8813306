/*
 * perf hands its library registers, memory and binaries, and prints what comes back. It reports only
 * pcs, so its own walk holds little evidence. The library's walk of the same snapshot, through our
 * adapter and with the same copy of the stack, holds the rest.
 *
 * Say that both stop in a PLT stub. Then perf has done nothing wrong, and the library's walk is
 * blamed as in its own column. But if the library goes on where perf stops, the fault is perf's, and
 * the cause is what there is evidence for in the step that perf failed to take.
 */
#include "harness/judge/perf_blame.h"

#include "harness/worker/perf_walks.h"

struct comparison {
    const struct snapshot *snapshot;
    const struct arch *arch;
    const struct walk *walk, *alone;
    const struct perf_walk *perf;
    bool libunwind;
};

static uint64_t pc_alone(const struct comparison *comparison, size_t level)
{
    return walk_register(comparison->alone, level, comparison->arch->pc);
}

static const struct module *module_of(const struct comparison *comparison, size_t level,
                                      uint64_t *address)
{
    *address = frame_place(level ? FRAME_CALLER : FRAME_INTERRUPTED, pc_alone(comparison, level));
    return module_at(comparison->snapshot->modules, *address);
}

/* perf went on to the right address, but with its signature still on it. */
static bool keeps_signature(const struct comparison *comparison, size_t level)
{
    const struct arch *arch = comparison->arch;
    return level && level < comparison->walk->depth &&
           frame_strip(arch, &comparison->snapshot->frame,
                       walk_register(comparison->walk, level, arch->pc)) == pc_alone(comparison, level);
}

/*
 * perf takes a module's base to be a mapping's address less its offset in the file. That holds only
 * if the linker gave the code the same distance between the two as it gave the first segment.
 */
static bool misplaces_module(const struct comparison *comparison, size_t level)
{
    uint64_t address;
    const struct module *module = module_of(comparison, level, &address);
    const struct segment *code = module ? elf_file_segment(module->file, address - module->bias) : NULL;
    const struct segment *first = code ? &g_array_index(module->file->segments, struct segment, 0) : NULL;
    return code && !comparison->libunwind &&
           code->address - code->offset != first->address - first->offset;
}

/* Some step up to this level needs a register that perf has in the sample and doesn't pass on. */
static bool needs_extra_register(const struct comparison *comparison, size_t level)
{
    uint64_t address;
    const struct module *module = module_of(comparison, level, &address);
    const struct cfi_row *row = module ? cfi_row_at(module->file, address - module->bias) : NULL;
    FOR_EACH_REGISTER (index, row ? row->cfa.reads : 0)
        if (comparison->arch->registers[index].perf >= comparison->arch->perf_register_count)
            return true;
    return false;
}

/* The flags choose among the ABIs of a machine, and so among its tables of registers. */
static bool loses_flags(const struct comparison *comparison)
{
    uint64_t unused;
    const struct module *module = module_of(comparison, 0, &unused);
    return comparison->perf->program.narrow_flags && module && module->file->flags > UINT16_MAX;
}

static enum cause cause_at(const struct comparison *comparison, struct departure *departure)
{
    const struct walk *walk = comparison->walk;
    const struct perf_program *program = &comparison->perf->program;
    size_t level = departure->level;
    if (walk->end >= WALK_HANG)
        return walk->end == WALK_CRASH ? CAUSE_PERF_CRASH : CAUSE_PERF_HANG;
    if (level == 0 && walk->depth)
        return CAUSE_PERF_WRONG_PC;
    if (level == PERF_MAX_STACK)
        return CAUSE_PERF_MAX_STACK;
    if (comparison->libunwind && program->never_steps)
        return CAUSE_PERF_NEVER_STEPS;
    if (comparison->libunwind && program->big_endian != comparison->arch->big_endian)
        return CAUSE_PERF_BYTE_ORDER;
    if (loses_flags(comparison))
        return CAUSE_PERF_ELF_FLAGS;
    if (keeps_signature(comparison, level))
        return CAUSE_PERF_SIGNED_ADDRESS;
    if (misplaces_module(comparison, departure->culprit) || misplaces_module(comparison, level))
        return CAUSE_PERF_MODULE_BASE;
    if (needs_extra_register(comparison, departure->culprit))
        return CAUSE_PERF_VECTOR_LENGTH;
    if (comparison->libunwind && !walk->depth && comparison->alone->end == WALK_ERROR)
        return CAUSE_PERF_DISCARDS_CHAIN;
    return CAUSE_PERF_WRONG_INPUT;
}

bool perf_departs(const struct snapshot *snapshot, const struct walk *walk,
                  struct departure *departure)
{
    struct comparison comparison = {snapshot, snapshot->arch, walk, &walk->perf->alone, walk->perf,
                                    !(walk->perf->library->description.traits & SW_USES_LIBDW)};
    size_t level = 0;
    while (level < MIN(walk->depth, comparison.alone->depth) &&
           walk_register(walk, level, comparison.arch->pc) == pc_alone(&comparison, level))
        level++;
    if (level == comparison.alone->depth && (walk->end < WALK_HANG || comparison.alone->end == walk->end))
        return false;
    *departure = (struct departure){level, .culprit = MAX(level, 1) - 1};
    departure->cause = cause_at(&comparison, departure);
    return true;
}

/* perf's chain as far as it is right, as if it had reported the true registers with it. */
static struct walk with_true_registers(const struct replay *replay, const struct walk *walk,
                                       size_t agreed, GArray *words)
{
    const struct arch *arch = replay->snapshot.arch;
    struct walk filled = walk->perf->alone;
    g_array_set_size(words, walk->depth * filled.frame_words);
    for (size_t level = 0; level < walk->depth; level++) {
        uint64_t *frame = &g_array_index(words, uint64_t, level * filled.frame_words);
        const struct frame *truth = level < agreed ? replay_frame(replay, level) : NULL;
        frame[FRAME_VALID] = truth ? truth->valid & reported_registers(arch) : REGISTER_BIT(arch->pc);
        FOR_EACH_REGISTER (index, truth ? frame[FRAME_VALID] : 0)
            frame[filled.positions[index]] = truth->registers[index];
        frame[filled.positions[arch->pc]] = walk_register(walk, level, arch->pc);
    }
    filled.words = (const uint64_t *)words->data;
    filled.depth = walk->depth;
    filled.end = walk->end;
    return filled;
}

void perf_blame(struct verdict *verdict, const struct replay *replay, const struct walk *walk)
{
    const struct perf_walk *perf = walk->perf;
    struct verdict alone;
    struct departure departure;
    bool exact_alone = verdict_compare(&alone, replay, &perf->alone);
    bool departs = perf_departs(&replay->snapshot, walk, &departure);
    /* A chain that perf throws away would have been wrong anyway, unless the library is exact. */
    bool its_own = departs && (walk->end >= WALK_HANG ||
                               (alone.agreed > verdict->agreed &&
                                (exact_alone || departure.cause != CAUSE_PERF_DISCARDS_CHAIN)));
    if (its_own) {
        struct cfi_context unused;
        verdict->culprit = MIN(departure.culprit, replay_depth(replay) - 1);
        verdict->needed = REGISTER_BIT(replay->snapshot.arch->pc);
        verdict->row = true_frame_row(replay, verdict->culprit, &unused);
        verdict->cause = departure.cause;
        verdict->blame = cause_blame(departure.cause);
    } else if (alone.agreed >= verdict->agreed && (perf->alone.end < WALK_HANG || walk->end >= WALK_HANG)) {
        struct verdict own = *verdict;
        verdict->agreed = alone.agreed;
        verdict_blame(verdict, replay, &perf->alone, perf->library, perf->stack_size);
        verdict->agreed = own.agreed;
    } else {
        g_autoptr(GArray) words = g_array_new(false, true, sizeof(uint64_t));
        struct walk filled = with_true_registers(replay, walk, verdict->agreed, words);
        verdict_blame(verdict, replay, &filled, perf->library, perf->stack_size);
    }
}
