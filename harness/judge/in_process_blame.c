/*
 * An in-process unwinder trusts its tables. Given a wrong CFA it reads junk for the return address,
 * and dies looking at the code there. So its crash is a kind of mismatch like any other, and the
 * step that it died in is examined: the cause is `crash` only if nothing else was wrong there.
 *
 * libgcc and LLVM's libunwind look for a frame's CFI before they report the frame. A walk that has
 * frames 0 to 2 may therefore have made the step to frame 3, and failed on frame 3's own tables.
 */
#include "harness/judge/in_process_blame.h"

static void conclude(struct verdict *verdict, enum cause cause)
{
    verdict->blame = cause_blame(cause);
    verdict->cause = cause;
}

static void accuse(struct verdict *verdict, const struct replay *replay, size_t level,
                   enum cause cause)
{
    struct cfi_context unused;
    verdict->culprit = level;
    verdict->needed = REGISTER_BIT(replay->snapshot.arch->pc);
    verdict->row = true_frame_row(replay, level, &unused);
    conclude(verdict, cause);
}

/* The row of the instruction before is wrong here, and the walk has what that row gives. */
static bool uses_row_before(const struct verdict *verdict, const struct replay *replay,
                            const struct walk *walk)
{
    const struct arch *arch = replay->snapshot.arch;
    size_t next = verdict->culprit + 1;
    struct cfi_context context;
    const struct cfi_row *row = true_frame_row(replay, verdict->culprit, &context);
    uint64_t pc = context.frame->registers[arch->pc], value;
    if (!row || context.frame->kind != FRAME_INTERRUPTED || row->start != pc - context.bias ||
        next >= replay_depth(replay))
        return false;
    const struct cfi_row *before =
        cfi_row_at(module_at(replay->snapshot.modules, pc)->file, row->start - 1);
    if (!before)
        return false;
    const struct frame *caller = replay_frame(replay, next);
    uint64_t reported = next < walk->depth ? walk_valid(walk, next) : 0;
    bool wrong = cfi_says_signed(before, &context) != cfi_says_signed(row, &context);
    FOR_EACH_REGISTER (index, (verdict->needed | REGISTER_BIT(arch->sp)) & caller->valid) {
        bool known = cfi_recover(before, (int)index, &context, &value);
        if (known && reported >> index & 1 &&
            frame_strip(arch, caller, walk_register(walk, next, index)) !=
                frame_strip(arch, caller, value))
            return false;
        wrong |= !known || value != caller->registers[index];
    }
    return wrong;
}

/* Each of these libraries has code for the kernel's trampoline, and so needs only its sp. */
static void blame_trampoline(struct verdict *verdict, const struct replay *replay,
                             const struct walk *walk, const struct column *column,
                             uint64_t stack_size)
{
    int sp = replay->snapshot.arch->sp;
    size_t level = verdict->culprit;
    if (!(walk_valid(walk, level) >> sp & 1) ||
        walk_register(walk, level, sp) == replay_frame(replay, level)->registers[sp])
        return conclude(verdict, CAUSE_SIGNAL_FRAME_STEP);
    verdict->culprit--;
    verdict->needed = REGISTER_BIT(sp);
    verdict_blame_step(verdict, replay, walk, column, stack_size);
}

void in_process_refine(struct verdict *verdict, const struct replay *replay,
                       const struct walk *walk, const struct column *column, uint64_t stack_size)
{
    /* Only one that looks ahead can have made a wrong step, and not show where that led. */
    bool stepped =
        verdict->culprit + 1 < walk->depth ||
        (column->looks_ahead && verdict->culprit < walk->depth &&
         verdict->cause != CAUSE_RARE_CFI_OPCODE && verdict->cause != CAUSE_RARE_CFI_FORM);
    if (verdict->blame == BLAME_UNWINDER && stepped && uses_row_before(verdict, replay, walk))
        conclude(verdict, CAUSE_INTERRUPTED_FRAME_STEP);
    else if (verdict->cause == CAUSE_TRAMPOLINE_WITHOUT_CFI && verdict->culprit < walk->depth &&
             replay_frame(replay, verdict->culprit)->kind == FRAME_TRAMPOLINE)
        blame_trampoline(verdict, replay, walk, column, stack_size);
}

/* Blames the step through the first frame that the walk lacks, as if it had reported that one. */
static void blame_next_step(struct verdict *verdict, const struct replay *replay,
                            const struct walk *walk, const struct column *column,
                            uint64_t stack_size)
{
    const struct frame *frame = replay_frame(replay, walk->depth);
    size_t size = walk->depth * walk->frame_words;
    g_autofree uint64_t *words = g_new0(uint64_t, size + walk->frame_words);
    struct walk longer = *walk;
    if (size)
        memcpy(words, walk->words, size * sizeof(*words));
    longer.words = words;
    longer.depth++;
    words[size + FRAME_VALID] = frame->valid & walked_registers(replay->snapshot.arch);
    FOR_EACH_REGISTER (index, words[size + FRAME_VALID])
        words[size + walk->positions[index]] = frame->registers[index];
    verdict->culprit = walk->depth;
    verdict->needed = REGISTER_BIT(replay->snapshot.arch->pc);
    verdict_blame_step(verdict, replay, &longer, column, stack_size);
}

static bool is_out_of_reach(const struct cfi_row *row, const struct replay *replay, size_t level,
                            unsigned traits)
{
    const struct module *module = module_at(replay->snapshot.modules, replay_lookup(replay, level));
    return !row || (row->debug_frame && !(traits & SW_READS_DEBUG_FRAME)) ||
           (traits & SW_NEEDS_EH_FRAME_HDR && !module->file->eh_frame_hdr);
}

/* The verdict is that of the step before, which the unwinder had all that it needed for. */
static void blame_look_ahead(struct verdict *verdict, const struct replay *replay,
                             const struct walk *walk, const struct column *column,
                             uint64_t stack_size)
{
    size_t level = walk->depth;
    struct cfi_context unused;
    const struct cfi_row *row = true_frame_row(replay, level, &unused);
    bool absent = is_out_of_reach(row, replay, level, column->description.traits | walk->traits);
    bool plain = verdict->cause == CAUSE_WRONG_STEP || verdict->cause == CAUSE_NO_FIRST_FRAME;
    bool last = level + 1 == replay_depth(replay) || level + 1 == replay_judged_depth(replay);
    if (absent && walk->end == WALK_CRASH && verdict->cause != CAUSE_INTERRUPTED_FRAME_STEP &&
        verdict->cause != CAUSE_SIGNAL_FRAME_STEP)
        accuse(verdict, replay, level, CAUSE_CRASH_WITHOUT_CFI);
    else if (absent && walk->end < WALK_HANG && last)
        accuse(verdict, replay, level, CAUSE_OMITTED_FRAME);
    else if (absent ? walk->end < WALK_HANG
                    : plain && level + 1 < replay_depth(replay) &&
                          (row->rare_opcodes || row->rare_forms))
        blame_next_step(verdict, replay, walk, column, stack_size);
}

static void blame_fast_path(struct verdict *verdict, const struct replay *replay,
                            const struct walk *walk)
{
    const struct arch *arch = replay->snapshot.arch;
    size_t level = verdict->agreed;
    bool keeps_signature =
        level < MIN(walk->depth, replay_depth(replay)) &&
        (walk_register(walk, level, arch->pc) & ~arch->in_process.signature_mask) ==
            replay_frame(replay, level)->registers[arch->pc];
    accuse(verdict, replay, MAX(level, 1) - 1,
           keeps_signature ? CAUSE_FAST_PATH_SIGNATURE : CAUSE_FAST_PATH);
}

void in_process_blame(struct verdict *verdict, const struct replay *replay, const struct walk *walk,
                      const struct column *column, uint64_t stack_size)
{
    if (walk->fast_path)
        return blame_fast_path(verdict, replay, walk);
    enum mismatch_kind kind = verdict->kind;
    struct column usual = *column;
    usual.in_process = false;
    /* Only a crash or a hang makes a mismatch of a walk that has every frame. */
    if (verdict->agreed == replay_depth(replay)) {
        verdict_blame_end(verdict, replay, walk, column, stack_size);
    } else {
        verdict->kind = walk->end >= WALK_HANG ? KIND_TRUNCATED : kind;
        verdict_blame(verdict, replay, walk, &usual, stack_size);
        verdict->kind = kind;
        in_process_refine(verdict, replay, walk, column, stack_size);
    }
    if (verdict->blame != BLAME_UNWINDER || walk->depth > verdict->agreed)
        return;
    if (column->looks_ahead && walk->depth < replay_depth(replay))
        blame_look_ahead(verdict, replay, walk, column, stack_size);
    if (walk->end >= WALK_HANG &&
        (verdict->cause == CAUSE_WRONG_STEP || verdict->cause == CAUSE_NO_FIRST_FRAME))
        conclude(verdict, walk->end == WALK_CRASH ? CAUSE_CRASH : CAUSE_HANG);
}
