/*
 * Finds whose fault a wrong walk is, from evidence.
 *
 * The frame at which a walk goes wrong is often not the one at fault. Say that f saves the frame
 * pointer with no directive, and its caller g has a CFA based on it. The step through f gives the
 * right pc, and the damage shows only at the step through g, whose row is right.
 *
 * So the failing step's row is applied to the true registers. If it doesn't give the true caller,
 * the tables are at fault. If it does, either the unwinder had those registers and misused the row,
 * or an earlier step lost one, and the same question is put to that step about that register.
 */
#include "harness/judge/blame_search.h"
#include "harness/judge/in_process_blame.h"
#include "harness/judge/perf_blame.h"
#include "harness/judge/record_blame.h"
#include "harness/judge/step_cause.h"
#include "unwind/cfi_lookup.h"

static bool read_snapshot(const void *snapshot, uint64_t address, size_t size, uint64_t *value)
{
    return snapshot_integer(snapshot, address, size, value);
}

const struct cfi_row *true_frame_row(const struct replay *replay, size_t level,
                                     struct cfi_context *context)
{
    const struct snapshot *snapshot = &replay->snapshot;
    const struct frame *frame = replay_frame(replay, level);
    uint64_t address = replay_lookup(replay, level);
    const struct module *module = module_at(snapshot->modules, address);
    *context = (struct cfi_context){snapshot->arch, frame, module ? module->bias : 0, read_snapshot,
                                    snapshot};
    return module ? cfi_row_at(module->file, address - module->bias) : NULL;
}

void conclude(struct blame_search *search, enum cause cause)
{
    search->verdict->blame = cause_blame(cause);
    search->verdict->cause = cause;
}

static bool steps_over_signal(const struct blame_search *search, size_t level)
{
    return replay_is_trampoline(search->replay, level);
}

struct place culprit_place(const struct blame_search *search)
{
    return place_of(search->replay->snapshot.modules,
                    replay_place(search->replay, search->verdict->culprit));
}

/* The row finds the return address where it was saved, but the program has put another there. */
static bool finds_replacement(const struct blame_search *search, const struct cfi_context *context)
{
    const struct verdict *verdict = search->verdict;
    uint64_t replacement = replay_amendment(search->replay, verdict->culprit + 1)->replacement,
             value;
    return replacement && cfi_recover(verdict->row, search->arch->pc, context, &value) &&
           frame_strip(search->arch, context->frame, value) == replacement;
}

/* The needed registers for which the culprit's row doesn't give what the caller really has. */
static uint64_t contradicted(const struct blame_search *search, const struct cfi_context *context)
{
    const struct verdict *verdict = search->verdict;
    const struct cfi_row *row = verdict->row;
    const struct frame *caller = replay_frame(search->replay, verdict->culprit + 1);
    const struct arch *arch = search->arch;
    uint64_t wrong = 0, value;
    FOR_EACH_REGISTER (index, verdict->needed & caller->valid)
        if (!cfi_recover(row, (int)index, context, &value) ||
            frame_strip(arch, caller, value) != frame_strip(arch, caller, caller->registers[index]))
            wrong |= REGISTER_BIT(index);
    return finds_replacement(search, context) ? wrong & ~REGISTER_BIT(arch->pc) : wrong;
}

/* A libc or a program may give the kernel a trampoline of its own, with SA_RESTORER. */
static bool is_restorer(struct place place)
{
    return place.module && !place.module->file->vdso;
}

static enum cfi_status culprit_status(const struct blame_search *search)
{
    uint64_t address = replay_lookup(search->replay, search->verdict->culprit);
    const struct module *module = module_at(search->replay->snapshot.modules, address);
    uint8_t unused;
    return module ? cfi_status_at(module->file, address - module->bias, &unused) : CFI_ABSENT;
}

void blame_absence(struct blame_search *search)
{
    struct place place = culprit_place(search);
    enum cfi_status status = culprit_status(search);
    if (status == CFI_MALFORMED || status == CFI_UNKNOWN_OPCODE)
        conclude(search, status == CFI_MALFORMED ? CAUSE_MALFORMED_CFI : CAUSE_UNKNOWN_CFI_OPCODE);
    else if (steps_over_signal(search, search->verdict->culprit))
        conclude(search,
                 is_restorer(place) ? CAUSE_RESTORER_WITHOUT_CFI : CAUSE_TRAMPOLINE_WITHOUT_CFI);
    else if (!place.module)
        conclude(search, CAUSE_CODE_WITHOUT_MODULE);
    else if (place.symbol && place.symbol->stub)
        conclude(search, CAUSE_PLT_STUB);
    else
        conclude(search, CAUSE_NO_CFI);
}

/* The registers that a call needn't preserve, apart from constants such as the vector length. */
static uint64_t scratch_registers(const struct arch *arch)
{
    uint64_t scratch = 0;
    for (int index = 0; index < arch->register_count; index++)
        if (arch_signal_slot(arch, index) >= 0)
            scratch |= REGISTER_BIT(index);
    return scratch & ~reported_registers(arch);
}

/* The code leaves a scratch register alone, and the tables rely on that without saying so. */
static bool omits_rule(const struct blame_search *search, uint64_t wrong)
{
    const struct cfi_row *row = search->verdict->row;
    const struct frame *frame = search->context.frame;
    const struct frame *caller = replay_frame(search->replay, search->verdict->culprit + 1);
    FOR_EACH_REGISTER (index, wrong) {
        int source = (int)index == search->arch->pc ? row->return_column : (int)index;
        if (row->rules[index].kind != RULE_UNDEFINED || !frame_has(frame, source) ||
            !(scratch_registers(search->arch) >> source & 1) ||
            frame->registers[source] != caller->registers[index])
            return false;
    }
    return true;
}

static bool has_malformed_rule(const struct cfi_row *row, uint64_t registers)
{
    bool malformed = row->cfa.malformed;
    FOR_EACH_REGISTER (index, registers)
        malformed |= row->rules[index].malformed;
    return malformed;
}

/* The frame and its caller are on one stack, and the row finds the same frame on another. */
static bool finds_old_copy(const struct blame_search *search)
{
    const struct arch *arch = search->arch;
    const struct cfi_row *row = search->verdict->row;
    const struct frame *caller = replay_frame(search->replay, search->verdict->culprit + 1);
    uint64_t sp = search->context.frame->registers[arch->sp], cfa, pc;
    if (row->rules[arch->pc].kind != RULE_SAVED_AT ||
        !cfi_recover(row, arch->sp, &search->context, &cfa) ||
        !cfi_recover(row, arch->pc, &search->context, &pc) ||
        frame_strip(arch, caller, pc) != caller->registers[arch->pc] ||
        row->cfa.reads >> arch->sp & 1)
        return false;
    FOR_EACH (const struct area, area, search->replay->snapshot.areas)
        if (area->start <= sp && sp < caller->registers[arch->sp] &&
            caller->registers[arch->sp] <= area->end)
            return cfa < area->start || cfa > area->end;
    return false;
}

static void blame_tables(struct blame_search *search, uint64_t wrong)
{
    const struct verdict *verdict = search->verdict;
    const struct arch *arch = search->arch;
    const struct cfi_row *row = verdict->row;
    const struct rule *return_rule = &row->rules[arch->pc];
    const struct frame *caller = replay_frame(search->replay, verdict->culprit + 1);
    struct place place = culprit_place(search);
    bool emulated = place.module && place.module->file->vdso && search->replay->batch->emulated;
    bool signal = steps_over_signal(search, verdict->culprit);
    uint64_t sp;
    if (has_malformed_rule(row, wrong))
        conclude(search, CAUSE_MALFORMED_CFI);
    else if (signal && is_restorer(place) &&
             (!row->signal_frame || return_rule->kind < RULE_SAVED_AT))
        conclude(search, CAUSE_RESTORER_WITHOUT_CFI);
    else if (signal && return_rule->kind < RULE_SAVED_AT)
        conclude(search, CAUSE_TRAMPOLINE_WITHOUT_RULES);
    else if (emulated)
        conclude(search, CAUSE_EMULATOR_VDSO_CFI);
    else if (finds_old_copy(search))
        conclude(search, CAUSE_MOVED_STACK);
    else if (omits_rule(search, wrong))
        conclude(search, CAUSE_UNSTATED_RULE);
    else if (wrong >> arch->pc & 1 && return_rule->kind == RULE_UNDEFINED)
        conclude(search, CAUSE_RETURN_ADDRESS_UNDEFINED);
    else if (!cfi_recover(row, arch->sp, &search->context, &sp) ||
             sp != caller->registers[arch->sp])
        conclude(search, CAUSE_WRONG_CFA);
    else
        conclude(search, wrong >> arch->pc & 1 ? CAUSE_WRONG_RETURN_ADDRESS_RULE
                                               : CAUSE_WRONG_REGISTER_RULE);
}

uint64_t inputs_of(const struct blame_search *search)
{
    const struct cfi_row *row = search->verdict->row;
    uint64_t inputs = 0;
    FOR_EACH_REGISTER (index, search->verdict->needed)
        inputs |= row->rules[index].reads;
    return inputs;
}

uint64_t lost_before(const struct blame_search *search, uint64_t inputs)
{
    size_t level = search->verdict->culprit;
    const struct frame *frame = replay_frame(search->replay, level);
    const struct arch *arch = search->arch;
    uint64_t valid = walk_valid(search->walk, level);
    /* No unwinder reports scratch registers, and a callee must have promised to keep them. */
    uint64_t lost = frame->kind == FRAME_CALLER ? inputs & scratch_registers(arch) : 0;
    /* Whatever the row reads, an unwinder may test its progress by the sp. */
    inputs |= valid & REGISTER_BIT(arch->sp);
    /* libunwind has one number for the pc and the link register, so silence there says nothing. */
    inputs &= walked_registers(arch) & frame->valid & (valid | ~REGISTER_BIT(arch->link));
    FOR_EACH_REGISTER (index, inputs)
        if (!(valid >> index & 1) ||
            frame_strip(arch, frame, frame->registers[index]) !=
                frame_strip(arch, frame, walk_register(search->walk, level, index)))
            lost |= REGISTER_BIT(index);
    return lost;
}

static bool needs_bytes_outside_copy(const struct blame_search *search)
{
    const struct arch *arch = search->arch;
    struct snapshot cut = search->replay->snapshot;
    struct cfi_context context = search->context;
    cut.stack_size = search->stack_size;
    context.memory = &cut;
    uint64_t sp = context.frame->registers[arch->sp], unused;
    if (cut.stack_size && steps_over_signal(search, search->verdict->culprit) &&
        !snapshot_integer(&cut, sp + arch->signal_frame.minimum_size, 1, &unused))
        return true;
    return cut.stack_size && contradicted(search, &context);
}

bool is_beyond_library(struct blame_search *search)
{
    const struct cfi_row *row = search->verdict->row;
    struct place place = culprit_place(search);
    if (row->debug_frame && !(search->traits & SW_READS_DEBUG_FRAME))
        conclude(search, CAUSE_DEBUG_FRAME_ONLY);
    else if (search->traits & SW_NEEDS_EH_FRAME_HDR && place.module &&
             !cfi_has_usual_search_table(place.module->file))
        conclude(search, CAUSE_NO_EH_FRAME_HDR);
    else
        return false;
    return true;
}

static void blame_unwinder(struct blame_search *search, uint64_t inputs)
{
    name_step_cause(search->verdict, search->replay, search->walk, &search->context, inputs);
    conclude(search, search->verdict->cause);
}

/* An unwinder may trust a kernel's row that has rules, as ppc64's does, so that row is to blame. */
static bool misses_trampoline(const struct blame_search *search, uint64_t wrong)
{
    const struct cfi_row *row = search->verdict->row;
    bool useless = !row || (wrong && (search->replay->batch->emulated ||
                                      row->rules[search->arch->pc].kind < RULE_SAVED_AT));
    return useless && search->traits & SW_KNOWS_TRAMPOLINES && search->verdict->culprit == 0 &&
           steps_over_signal(search, 0) && search->replay->at_syscall;
}

/* Returns true if the question passes to the step before. */
static bool examine_step(struct blame_search *search)
{
    struct verdict *verdict = search->verdict;
    verdict->row = true_frame_row(search->replay, verdict->culprit, &search->context);
    uint64_t wrong = verdict->row ? contradicted(search, &search->context) : 0;
    if (misses_trampoline(search, wrong)) {
        conclude(search, CAUSE_TRAMPOLINE_SECOND_INSTRUCTION);
    } else if (!verdict->row) {
        blame_absence(search);
    } else if (wrong) {
        blame_tables(search, wrong);
    } else if (verdict->needed >> search->arch->pc & 1 &&
               cfi_omits_signature(verdict->row, &search->context)) {
        conclude(search, CAUSE_WRONG_SIGNING_STATE);
    } else if (needs_bytes_outside_copy(search)) {
        conclude(search, CAUSE_OUTSIDE_STACK_COPY);
    } else if (!is_beyond_library(search)) {
        uint64_t inputs = inputs_of(search);
        uint64_t lost = verdict->culprit ? lost_before(search, inputs) : 0;
        if (!lost && verdict->needed >> search->arch->pc & 1 &&
            finds_replacement(search, &search->context))
            conclude(search, CAUSE_RETURN_ADDRESS_REPLACED);
        else if (!lost)
            blame_unwinder(search, inputs);
        else
            verdict->needed = lost;
        return lost;
    }
    return false;
}

/* The walk found what the program put in place of the caller's address, or is in that stub. */
static bool meets_replacement(const struct blame_search *search)
{
    size_t level = search->verdict->agreed;
    const struct amendment *caller = replay_amendment(search->replay, level);
    return caller->flags & REDIRECTED ||
           (caller->replacement && search->walk->depth > level &&
            walk_register(search->walk, level, search->arch->pc) == caller->replacement);
}

struct blame_search search_of(struct verdict *verdict, const struct replay *replay,
                              const struct walk *walk, const struct column *column,
                              uint64_t stack_size)
{
    return (struct blame_search){verdict,
                                 replay,
                                 walk,
                                 replay->snapshot.arch,
                                 column->description.traits | walk->traits,
                                 .stack_size = column_stack_size(column, stack_size)};
}

void verdict_blame_step(struct verdict *verdict, const struct replay *replay,
                        const struct walk *walk, const struct column *column, uint64_t stack_size)
{
    struct blame_search search = search_of(verdict, replay, walk, column, stack_size);
    while (examine_step(&search))
        verdict->culprit--;
    if (column->in_process)
        in_process_refine(verdict, replay, walk, column, stack_size);
}

void verdict_blame(struct verdict *verdict, const struct replay *replay, const struct walk *walk,
                   const struct column *column, uint64_t stack_size)
{
    if (walk->perf)
        return perf_blame(verdict, replay, walk);
    if (column->in_process)
        return in_process_blame(verdict, replay, walk, column, stack_size);
    struct blame_search search = search_of(verdict, replay, walk, column, stack_size);
    verdict->culprit = MAX(verdict->agreed, 1) - 1;
    verdict->needed = REGISTER_BIT(search.arch->pc);
    verdict->row = NULL;
    if (verdict->kind == KIND_CRASH || verdict->kind == KIND_HANG)
        conclude(&search, verdict->kind == KIND_CRASH ? CAUSE_CRASH : CAUSE_HANG);
    else if (verdict->agreed == 0)
        conclude(&search, CAUSE_NO_FIRST_FRAME);
    else if (meets_replacement(&search))
        conclude(&search, CAUSE_RETURN_ADDRESS_REPLACED);
    else if (!column_reads_cfi(column))
        conclude(&search, record_walk_cause(verdict, replay, walk, search.stack_size));
    else
        verdict_blame_step(verdict, replay, walk, column, stack_size);
}

void verdict_blame_row(struct verdict *verdict, const struct replay *replay)
{
    struct blame_search search = {verdict, replay, .arch = replay->snapshot.arch};
    true_frame_row(replay, verdict->culprit, &search.context);
    if (replay_amendment(replay, verdict->culprit + 1)->flags & REDIRECTED)
        conclude(&search, CAUSE_RETURN_ADDRESS_REPLACED);
    else if (!verdict->row)
        blame_absence(&search);
    else
        blame_tables(&search, verdict->needed);
}
