/*
 * Blame comes from evidence. The failing step's row is applied to the true registers. If it gives
 * the true caller, either the unwinder had those registers and misused the row, or an earlier step
 * lost one, and the same question is put to that step.
 */
#include "harness/judge/verdict.h"

struct inquiry {
    struct verdict *verdict;
    const struct replay *replay;
    const struct walk *walk;
    const struct arch *arch;
    unsigned traits;
    uint64_t stack_size;
    struct cfi_context context;
};

static bool read_snapshot(const void *snapshot, uint64_t address, size_t size, uint64_t *value)
{
    return snapshot_integer(snapshot, address, size, value);
}

const struct cfi_row *true_frame_row(const struct replay *replay, size_t level,
                                     struct cfi_context *context)
{
    const struct snapshot *snapshot = &replay->snapshot;
    const struct frame *frame = replay_frame(replay, level);
    /* An unwinder can't know that no call precedes a trampoline, so its CFI must start early. */
    uint64_t address = frame_place(frame->kind == FRAME_INTERRUPTED ? frame->kind : FRAME_CALLER,
                                   frame->registers[snapshot->arch->pc]);
    const struct module *module = module_at(snapshot->modules, address);
    *context = (struct cfi_context){snapshot->arch, frame, module ? module->bias : 0, read_snapshot,
                                    snapshot};
    return module ? cfi_row_at(module->file, address - module->bias) : NULL;
}

static void conclude(struct inquiry *inquiry, enum blame blame, const char *cause)
{
    inquiry->verdict->blame = blame;
    inquiry->verdict->cause = cause;
}

static bool steps_over_signal(const struct inquiry *inquiry, size_t level)
{
    return level + 1 < replay_depth(inquiry->replay) &&
           replay_frame(inquiry->replay, level + 1)->kind == FRAME_INTERRUPTED;
}

static struct place culprit_place(const struct inquiry *inquiry)
{
    return place_of(inquiry->replay->snapshot.modules,
                    replay_place(inquiry->replay, inquiry->verdict->culprit));
}

/* The needed registers for which the culprit's row doesn't give what the caller really has. */
static uint64_t contradicted(const struct inquiry *inquiry, const struct cfi_context *context)
{
    const struct verdict *verdict = inquiry->verdict;
    const struct cfi_row *row = verdict->row;
    const struct frame *caller = replay_frame(inquiry->replay, verdict->culprit + 1);
    const struct arch *arch = inquiry->arch;
    uint64_t wrong = 0, value;
    FOR_EACH_REGISTER (index, verdict->needed & caller->valid)
        if (!cfi_recover(row, (int)index, context, &value) ||
            frame_strip(arch, caller, value) != frame_strip(arch, caller, caller->registers[index]))
            wrong |= REGISTER_BIT(index);
    return wrong;
}

static void blame_absence(struct inquiry *inquiry)
{
    struct place place = culprit_place(inquiry);
    if (steps_over_signal(inquiry, inquiry->verdict->culprit))
        conclude(inquiry, BLAME_NO_TABLES, "trampoline-without-cfi");
    else if (!place.module)
        conclude(inquiry, BLAME_NO_TABLES, "code-without-module");
    else if (place.symbol && place.symbol->stub)
        conclude(inquiry, BLAME_NO_TABLES, "plt-stub");
    else
        conclude(inquiry, BLAME_NO_TABLES, "no-cfi");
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
static bool omits_rule(const struct inquiry *inquiry, uint64_t wrong)
{
    const struct cfi_row *row = inquiry->verdict->row;
    const struct frame *frame = inquiry->context.frame;
    const struct frame *caller = replay_frame(inquiry->replay, inquiry->verdict->culprit + 1);
    FOR_EACH_REGISTER (index, wrong) {
        int source = (int)index == inquiry->arch->pc ? row->return_column : (int)index;
        if (row->rules[index].kind != RULE_UNDEFINED || !frame_has(frame, source) ||
            !(scratch_registers(inquiry->arch) >> source & 1) ||
            frame->registers[source] != caller->registers[index])
            return false;
    }
    return true;
}

static void blame_tables(struct inquiry *inquiry, uint64_t wrong)
{
    const struct verdict *verdict = inquiry->verdict;
    const struct arch *arch = inquiry->arch;
    const struct cfi_row *row = verdict->row;
    const struct rule *return_rule = &row->rules[arch->pc];
    const struct frame *caller = replay_frame(inquiry->replay, verdict->culprit + 1);
    struct place place = culprit_place(inquiry);
    bool emulated = place.module && place.module->file->vdso && inquiry->replay->batch->emulated;
    bool signal = steps_over_signal(inquiry, verdict->culprit);
    uint64_t sp;
    if (signal && return_rule->kind < RULE_SAVED_AT)
        conclude(inquiry, BLAME_TABLES, "trampoline-without-rules");
    else if (emulated)
        conclude(inquiry, BLAME_EMULATOR, "emulator-vdso-cfi");
    else if (omits_rule(inquiry, wrong))
        conclude(inquiry, BLAME_TABLES, "unstated-rule");
    else if (wrong >> arch->pc & 1 && return_rule->kind == RULE_UNDEFINED)
        conclude(inquiry, BLAME_TABLES, "return-address-undefined");
    else if (!cfi_recover(row, arch->sp, &inquiry->context, &sp) ||
             sp != caller->registers[arch->sp])
        conclude(inquiry, BLAME_TABLES, "wrong-cfa");
    else
        conclude(inquiry, BLAME_TABLES,
                 wrong >> arch->pc & 1 ? "wrong-return-address-rule" : "wrong-register-rule");
}

static uint64_t inputs_of(const struct inquiry *inquiry)
{
    const struct cfi_row *row = inquiry->verdict->row;
    uint64_t inputs = 0;
    FOR_EACH_REGISTER (index, inquiry->verdict->needed)
        inputs |= row->rules[index].reads;
    return inputs;
}

/* Which of these registers the unwinder reported wrongly, or not at all, in the culprit's frame. */
static uint64_t lost_before(const struct inquiry *inquiry, uint64_t inputs)
{
    size_t level = inquiry->verdict->culprit;
    const struct frame *frame = replay_frame(inquiry->replay, level);
    const struct arch *arch = inquiry->arch;
    uint64_t valid = walk_valid(inquiry->walk, level);
    /* No unwinder reports scratch registers, and a callee must have promised to keep them. */
    uint64_t lost = frame->kind == FRAME_CALLER ? inputs & scratch_registers(arch) : 0;
    /* Whatever the row reads, an unwinder may test its progress by the sp. */
    inputs |= valid & REGISTER_BIT(arch->sp);
    /* libunwind has one number for the pc and the link register, so silence there says nothing. */
    inputs &= reported_registers(arch) & frame->valid & (valid | ~REGISTER_BIT(arch->link));
    FOR_EACH_REGISTER (index, inputs)
        if (!(valid >> index & 1) ||
            frame_strip(arch, frame, frame->registers[index]) !=
                frame_strip(arch, frame, walk_register(inquiry->walk, level, index)))
            lost |= REGISTER_BIT(index);
    return lost;
}

static bool needs_bytes_outside_copy(const struct inquiry *inquiry)
{
    const struct arch *arch = inquiry->arch;
    struct snapshot cut = inquiry->replay->snapshot;
    struct cfi_context context = inquiry->context;
    cut.stack_size = inquiry->stack_size;
    context.memory = &cut;
    uint64_t sp = context.frame->registers[arch->sp], unused;
    if (cut.stack_size && steps_over_signal(inquiry, inquiry->verdict->culprit) &&
        !snapshot_integer(&cut, sp + arch->signal_frame.minimum_size, 1, &unused))
        return true;
    return cut.stack_size && contradicted(inquiry, &context);
}

static bool is_beyond_library(struct inquiry *inquiry)
{
    const struct cfi_row *row = inquiry->verdict->row;
    struct place place = culprit_place(inquiry);
    if (row->debug_frame && !(inquiry->traits & READS_DEBUG_FRAME))
        conclude(inquiry, BLAME_METHOD, "debug-frame-only");
    else if (inquiry->traits & NEEDS_EH_FRAME_HDR && place.module &&
             !place.module->file->eh_frame_hdr)
        conclude(inquiry, BLAME_METHOD, "no-eh-frame-hdr");
    else
        return false;
    return true;
}

/* The call is the last instruction that its row covers, so a lookup must subtract one. */
static bool ends_at_return_address(const struct inquiry *inquiry)
{
    const struct frame *frame = inquiry->context.frame;
    return frame->kind == FRAME_CALLER &&
           frame->registers[inquiry->arch->pc] - inquiry->context.bias ==
               inquiry->verdict->row->end;
}

/* The step before was a guess, or the walk began at this very address, with another row. */
static bool invites_wrong_lookup(const struct inquiry *inquiry)
{
    struct cfi_context unused;
    size_t level = inquiry->verdict->culprit;
    int pc = inquiry->arch->pc;
    return level && (!true_frame_row(inquiry->replay, level - 1, &unused) ||
                     replay_frame(inquiry->replay, 0)->registers[pc] ==
                         inquiry->context.frame->registers[pc]);
}

static bool stops_at_zero_frame_pointer(const struct inquiry *inquiry)
{
    const struct verdict *verdict = inquiry->verdict;
    const struct frame *caller = replay_frame(inquiry->replay, verdict->culprit + 1);
    int fp = inquiry->arch->fp;
    return !inquiry->arch->frame_record.back_chain &&
           inquiry->walk->depth == verdict->culprit + 1 && inquiry->walk->end == WALK_OUTERMOST &&
           frame_has(caller, fp) && caller->registers[fp] == 0;
}

/* Names what is unusual about a step that the unwinder got wrong. */
static const char *unwinder_cause(const struct inquiry *inquiry, uint64_t inputs)
{
    const struct verdict *verdict = inquiry->verdict;
    const struct arch *arch = inquiry->arch;
    const struct cfi_row *row = verdict->row;
    bool simple = row->cfa.simple, copied = false, extra = false;
    FOR_EACH_REGISTER (index, verdict->needed) {
        simple &= row->rules[index].simple;
        copied |= row->rules[index].kind == RULE_VALUE && (int)index != arch->sp;
    }
    /* libdw works out the CFA for every rule that is an expression. */
    FOR_EACH_REGISTER (index, inputs | row->cfa.reads)
        extra |= arch_signal_slot(arch, (int)index) < 0;

    if (replay_frame(inquiry->replay, verdict->culprit + 1)->registers[arch->pc] == 0)
        return "zero-pc";
    if (steps_over_signal(inquiry, verdict->culprit))
        return "signal-frame-step";
    if (extra)
        return "vector-length";
    if (ends_at_return_address(inquiry) && invites_wrong_lookup(inquiry))
        return "return-address-lookup";
    if (row->return_column != arch->link)
        return "return-column";
    if (!simple)
        return "cfi-expression";
    if (copied)
        return "register-rule";
    if (stops_at_zero_frame_pointer(inquiry))
        return "zero-frame-pointer";
    if (verdict->culprit && inquiry->context.frame->kind == FRAME_INTERRUPTED)
        return "interrupted-frame-step";
    return ends_at_return_address(inquiry) ? "return-address-lookup" : "wrong-step";
}

/* Returns true if the question passes to the step before. */
static bool examine_step(struct inquiry *inquiry)
{
    struct verdict *verdict = inquiry->verdict;
    verdict->row = true_frame_row(inquiry->replay, verdict->culprit, &inquiry->context);
    uint64_t wrong = verdict->row ? contradicted(inquiry, &inquiry->context) : 0;
    if (inquiry->traits & KNOWS_TRAMPOLINES && verdict->culprit == 0 && (!verdict->row || wrong) &&
        steps_over_signal(inquiry, 0) && inquiry->replay->at_syscall) {
        conclude(inquiry, BLAME_UNWINDER, "trampoline-second-instruction");
    } else if (!verdict->row) {
        blame_absence(inquiry);
    } else if (wrong) {
        blame_tables(inquiry, wrong);
    } else if (needs_bytes_outside_copy(inquiry)) {
        conclude(inquiry, BLAME_METHOD, "outside-stack-copy");
    } else if (!is_beyond_library(inquiry)) {
        uint64_t inputs = inputs_of(inquiry);
        uint64_t lost = verdict->culprit ? lost_before(inquiry, inputs) : 0;
        if (!lost)
            conclude(inquiry, BLAME_UNWINDER, unwinder_cause(inquiry, inputs));
        else
            verdict->needed = lost;
        return lost;
    }
    return false;
}

/* A walk of a back chain starts with the link register whether or not that has been saved. */
static bool misuses_link(const struct inquiry *inquiry)
{
    const struct arch *arch = inquiry->arch;
    size_t wrong = inquiry->verdict->agreed;
    return arch->frame_record.link_first &&
           (wrong == 1 || (wrong == 2 && arch->frame_record.back_chain)) &&
           inquiry->walk->depth > wrong &&
           walk_register(inquiry->walk, wrong, arch->pc) ==
               replay_frame(inquiry->replay, 0)->registers[arch->link];
}

/* Whether the frame's own record is in place, and leads to its true caller. */
static bool has_record(const struct inquiry *inquiry, size_t level)
{
    const struct arch *arch = inquiry->arch;
    const struct frame_record *record = &arch->frame_record;
    const struct snapshot *snapshot = &inquiry->replay->snapshot;
    const struct frame *caller = replay_frame(inquiry->replay, level + 1);
    uint64_t own = replay_frame(inquiry->replay, level)->registers[record->pointer], next, address;
    return snapshot_integer(snapshot, own + record->previous, arch->word_size, &next) &&
           next == caller->registers[record->pointer] &&
           snapshot_integer(snapshot, (record->back_chain ? next : own) + record->return_address,
                            arch->word_size, &address) &&
           frame_strip(arch, caller, address) == caller->registers[arch->pc];
}

/* The culprit has its record, and the kernel's check that the walk climbs keeps it from that. */
static bool fails_to_climb(const struct inquiry *inquiry)
{
    const struct frame_record *record = &inquiry->arch->frame_record;
    size_t culprit = inquiry->verdict->culprit, lag = record->progress == PROGRESS_AFTER_REPORTING;
    if (record->progress == PROGRESS_UNCHECKED || inquiry->verdict->kind != KIND_TRUNCATED ||
        culprit < lag || !has_record(inquiry, culprit) || !has_record(inquiry, culprit - lag))
        return false;
    uint64_t own = replay_frame(inquiry->replay, culprit - lag)->registers[record->pointer];
    uint64_t next = replay_frame(inquiry->replay, culprit - lag + 1)->registers[record->pointer];
    return own + record->previous >= next;
}

static void blame_frame_pointers(struct inquiry *inquiry)
{
    struct verdict *verdict = inquiry->verdict;
    bool signal = verdict->culprit > 0 &&
                  replay_frame(inquiry->replay, verdict->culprit)->kind == FRAME_INTERRUPTED;
    if (signal || steps_over_signal(inquiry, verdict->culprit)) {
        conclude(inquiry, BLAME_METHOD, "signal-frame-record");
    } else if (misuses_link(inquiry)) {
        verdict->culprit = 0;
        conclude(inquiry, BLAME_METHOD, "stale-link-register");
    } else if (fails_to_climb(inquiry)) {
        conclude(inquiry, BLAME_METHOD, "next-record-below");
    } else {
        /* The link register can hide a missing record for a step, and recursion an extra frame. */
        while (verdict->culprit > 0 && has_record(inquiry, verdict->culprit))
            verdict->culprit--;
        bool stale =
            inquiry->arch->frame_record.link_first && has_record(inquiry, verdict->culprit);
        conclude(inquiry, BLAME_METHOD, stale ? "stale-link-register" : "no-frame-record");
    }
}

void verdict_blame(struct verdict *verdict, const struct replay *replay, const struct walk *walk,
                   const struct column *column, uint64_t stack_size)
{
    const struct arch *arch = replay->snapshot.arch;
    struct inquiry inquiry = {verdict, replay, walk, arch, column->traits, stack_size, {0}};
    verdict->culprit = MAX(verdict->agreed, 1) - 1;
    verdict->needed = REGISTER_BIT(arch->pc);
    verdict->row = NULL;
    if (verdict->kind == KIND_CRASH || verdict->kind == KIND_HANG)
        conclude(&inquiry, BLAME_UNWINDER, kind_names[verdict->kind]);
    else if (verdict->agreed == 0)
        conclude(&inquiry, BLAME_UNWINDER, "no-first-frame");
    else if (!(column->traits & USES_DWARF))
        blame_frame_pointers(&inquiry);
    else
        while (examine_step(&inquiry))
            verdict->culprit--;
}
