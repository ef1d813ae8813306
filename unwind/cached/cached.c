/*
 * Most of a library's time goes on finding a row of CFI and running its instructions again. Here
 * the answer for each pc is kept as one word: "the CFA is sp + 48, and the return address is at sp
 * + 40".
 *
 * A step is one probe of the table and one load from the stack. Only the pc, sp and the frame
 * register are followed, and the last is loaded only when a rule needs it. When a rule needs more,
 * the assist layer walks again from the start with every register, and returns here after that
 * frame. A new set of modules gets a new state, so no rule outlives its code.
 */
#include "unwind/walk.h"

#include "unwind/assist/step.h"
#include "unwind/cached/rule.h"
#include "unwind/cached/table.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))

/* A chain of signal frames can be a circle. The general path takes over after this many. */
#define MAX_SIGNALS 64
/* Each fallback to the general path starts from the first frame. After this many, it finishes. */
#define MAX_FALLBACKS 2
#define CACHE_LINE 64
#define PREFETCH_DISTANCE 512

struct state {
    struct rule_table interrupted, callers; /* one address can have a rule in each */
    struct sw_target target;
    enum sw_end (*walk)(struct state *state, const struct sw_walk *walk, const uint64_t *registers,
                        uint64_t valid, uint64_t level);
    resume_walk *resume;
    unsigned signals, fallbacks;
    struct program program;
};

/* How the target's words are stored. It is a constant in each copy of the walk. */
struct format {
    unsigned size;
    bool swapped;
};

struct position {
    uint64_t pc, sp;
    uint64_t fp;
    bool fp_is_slot; /* `fp` is then where the value is */
};

/* What the first caller still has of the interrupted frame's registers. */
struct inherited {
    const uint64_t *registers;
    uint64_t valid;
};

static ALWAYS_INLINE uint64_t wrap(struct format format, uint64_t value)
{
    return format.size == 4 ? (uint32_t)value : value;
}

static ALWAYS_INLINE bool load(struct format format, const struct sw_walk *walk, uint64_t address,
                               uint64_t *value)
{
    uint64_t offset = address - walk->stack_start, word;
    uint32_t half;
    if (G_UNLIKELY(offset >= walk->stack_size || offset + format.size > walk->stack_size)) {
        uint64_t elsewhere = 0;
        bool found = walk->read_word(walk, address, &elsewhere);
        *value = elsewhere;
        return found;
    }
    if (format.size == 4) {
        memcpy(&half, walk->stack + offset, sizeof(half));
        *value = format.swapped ? __builtin_bswap32(half) : half;
    } else {
        memcpy(&word, walk->stack + offset, sizeof(word));
        *value = format.swapped ? __builtin_bswap64(word) : word;
    }
    return true;
}

/* Each load's address depends on the load before. Beyond the copy, a prefetch does no harm. */
static ALWAYS_INLINE void prefetch_stack(const struct sw_walk *walk, uint64_t address)
{
    __builtin_prefetch(GSIZE_TO_POINTER((uintptr_t)walk->stack + address - walk->stack_start));
}

static struct compact_rule add_rule(struct state *state, struct rule_table *table,
                                    const struct frame *frame)
{
    struct compact_rule rule = reduce(&state->program, frame);
    uint64_t pc = frame->registers[state->target.pc];
    if (pc)
        rule_table_add(table, pc, rule);
    return rule;
}

static NEVER_INLINE struct compact_rule
add_rule_for_interrupted(struct state *state, const uint64_t *registers, uint64_t valid)
{
    struct frame frame = interrupted_frame(state->program.arch, registers, valid);
    return add_rule(state, &state->interrupted, &frame);
}

static NEVER_INLINE struct compact_rule
add_rule_for_caller(struct state *state, uint64_t pc, uint64_t sp, uint64_t fp, bool fp_is_slot)
{
    const struct sw_target *target = &state->target;
    const struct sw_walk *walk = state->program.walk;
    uint64_t mask = target->pac_mask == NO_REGISTER ? 0 : REGISTER_BIT(target->pac_mask);
    struct frame frame =
        interrupted_frame(state->program.arch, walk->registers, walk->valid & mask);
    frame.kind = FRAME_CALLER;
    frame.valid |= REGISTER_BIT(target->pc) | REGISTER_BIT(target->sp);
    frame.registers[target->pc] = pc;
    frame.registers[target->sp] = sp;
    frame.registers[target->fp] = fp;
    if (!fp_is_slot || walk->read_word(walk, fp, &frame.registers[target->fp]))
        frame.valid |= REGISTER_BIT(target->fp);
    return add_rule(state, &state->callers, &frame);
}

static NEVER_INLINE enum sw_end walk_generally(struct state *state, uint64_t reported)
{
    return assisted_walk(&state->program, NULL, reported,
                         state->fallbacks++ < MAX_FALLBACKS ? state->resume : NULL, state);
}

/* Goes on from a frame that has been reported, and whose rule is no ordinary step. */
static NEVER_INLINE enum sw_end finish_or_cross_signal(struct state *state,
                                                       struct compact_rule rule, uint64_t sp,
                                                       uint64_t reported)
{
    struct program *program = &state->program;
    const struct sw_walk *walk = program->walk;
    if (rule.kind != KIND_SIGNAL)
        return rule.kind == KIND_OUTERMOST ? SW_END_OUTERMOST : SW_END_ERROR;
    struct frame frame = interrupted_frame(program->arch, walk->registers, walk->valid);
    if (++state->signals > MAX_SIGNALS || !leave_signal_frame(program, sp + rule.cfa, &frame))
        return walk_generally(state, reported);
    return state->walk(state, walk, frame.registers, frame.valid, reported);
}

static ALWAYS_INLINE void leave_frame(struct format format, struct position *cursor,
                                      struct compact_rule rule, uint64_t base)
{
    cursor->sp = wrap(format, base + rule.cfa);
    cursor->fp = rule.fp_slot ? wrap(format, base + rule.return_slot + rule.fp_slot) : cursor->fp;
    cursor->fp_is_slot |= rule.fp_slot != 0;
}

static ALWAYS_INLINE enum sw_end walk_callers(struct format format, struct state *state,
                                              const struct sw_walk *walk, struct position cursor,
                                              struct inherited inherited, uint64_t level)
{
    const struct sw_target *target = &state->target;
    const bool signs = target->pac_mask != NO_REGISTER && walk->valid >> target->pac_mask & 1;
    const uint64_t address_bits = signs ? ~walk->registers[target->pac_mask] : UINT64_MAX;
    const uint64_t valid = REGISTER_BIT(target->pc) | REGISTER_BIT(target->sp);
    uint64_t registers[MAX_REGISTERS];
    struct compact_rule reduced;

    for (const uint64_t first = level;; level++) {
        uint64_t pc = cursor.pc & address_bits;
        const struct rule_entry *entry = rule_table_find(&state->callers, pc);
        const struct compact_rule *rule = &entry->rule;
        if (G_UNLIKELY(rule->kind == KIND_GENERAL)) {
            if (!pc && level > first)
                return SW_END_OUTERMOST;
            if (!entry->pc) {
                reduced = add_rule_for_caller(state, pc, cursor.sp, cursor.fp, cursor.fp_is_slot);
                rule = &reduced;
            }
            if (rule->kind == KIND_GENERAL)
                return walk_generally(state, level);
        }
        registers[target->pc] = pc;
        registers[target->sp] = cursor.sp;
        if (G_UNLIKELY(!walk->report(walk, registers, valid)))
            return SW_END_ERROR;
        if (G_UNLIKELY(rule->kind != KIND_ON_STACK)) {
            if (rule->kind != KIND_IN_REGISTER)
                return finish_or_cross_signal(state, *rule, cursor.sp, level + 1);
            if (level > first || rule->from_fp || !(inherited.valid >> rule->holder & 1))
                return walk_generally(state, level + 1);
            cursor.pc = inherited.registers[rule->holder];
            leave_frame(format, &cursor, *rule, cursor.sp);
            continue;
        }
        prefetch_stack(walk, cursor.sp + PREFETCH_DISTANCE);
        prefetch_stack(walk, cursor.sp + PREFETCH_DISTANCE + CACHE_LINE);

        uint64_t base = cursor.sp;
        if (G_UNLIKELY(rule->from_fp)) {
            base = cursor.fp;
            if ((cursor.fp_is_slot && !load(format, walk, cursor.fp, &base)) ||
                wrap(format, base + rule->cfa) <= cursor.sp)
                return walk_generally(state, level + 1);
        }
        if (G_UNLIKELY(!load(format, walk, wrap(format, base + rule->return_slot), &cursor.pc)))
            return SW_END_ERROR;
        leave_frame(format, &cursor, *rule, base);
    }
}

/* Walks from an interrupted frame, which has every register. `level` frames have been reported. */
static ALWAYS_INLINE enum sw_end walk_from(struct format format, struct state *state,
                                           const struct sw_walk *walk, const uint64_t *registers,
                                           uint64_t valid, uint64_t level)
{
    const struct sw_target *target = &state->target;
    const uint64_t reported = REGISTER_BIT(target->pc) | REGISTER_BIT(target->sp);
    if (G_UNLIKELY(~valid & (reported | REGISTER_BIT(target->fp))))
        return walk_generally(state, level);
    struct position cursor = {registers[target->pc], registers[target->sp], registers[target->fp],
                              false};
    for (unsigned ahead = 0; ahead < PREFETCH_DISTANCE; ahead += CACHE_LINE)
        prefetch_stack(walk, cursor.sp + ahead);
    const struct rule_entry *entry = rule_table_find(&state->interrupted, cursor.pc);
    struct compact_rule rule =
        entry->pc ? entry->rule : add_rule_for_interrupted(state, registers, valid);
    if (G_UNLIKELY(rule.kind == KIND_GENERAL))
        return walk_generally(state, level);
    if (G_UNLIKELY(!walk->report(walk, registers, reported)))
        return SW_END_ERROR;
    if (G_UNLIKELY(rule.kind > KIND_IN_REGISTER))
        return finish_or_cross_signal(state, rule, cursor.sp, level + 1);

    uint64_t base = rule.from_fp ? cursor.fp : cursor.sp;
    cursor.pc = registers[rule.holder];
    if (rule.kind == KIND_IN_REGISTER
            ? !(valid >> rule.holder & 1)
            : !load(format, walk, wrap(format, base + rule.return_slot), &cursor.pc))
        return walk_generally(state, level + 1);
    leave_frame(format, &cursor, rule, base);
    struct inherited inherited = {registers, rule.keeps_scratch ? valid : 0};
    return walk_callers(format, state, walk, cursor, inherited, level + 1);
}

static ALWAYS_INLINE enum sw_end resume_from(struct format format, struct state *state,
                                             const struct frame *frame, uint64_t level)
{
    const struct sw_target *target = &state->target;
    struct position cursor = {frame->registers[target->pc], frame->registers[target->sp],
                              frame->registers[target->fp], false};
    return walk_callers(format, state, state->program.walk, cursor, (struct inherited){0}, level);
}

#define DEFINE_WALK(name, size, swapped)                                                        \
    static enum sw_end walk_##name(struct state *state, const struct sw_walk *walk,             \
                                   const uint64_t *registers, uint64_t valid, uint64_t level)   \
    {                                                                                           \
        return walk_from((struct format){size, swapped}, state, walk, registers, valid, level); \
    }                                                                                           \
    static enum sw_end resume_##name(void *state, const struct frame *frame, uint64_t level)    \
    {                                                                                           \
        return resume_from((struct format){size, swapped}, state, frame, level);                \
    }

DEFINE_WALK(narrow, 4, false)
DEFINE_WALK(narrow_swapped, 4, true)
DEFINE_WALK(wide, 8, false)
DEFINE_WALK(wide_swapped, 8, true)

static enum sw_end walk_stack(void *argument, const struct sw_walk *walk)
{
    struct state *state = argument;
    state->program.walk = walk;
    state->signals = state->fallbacks = 0;
    return state->walk(state, walk, walk->registers, walk->valid, 0);
}

static void destroy(void *argument)
{
    struct state *state = argument;
    program_clear(&state->program);
    rule_table_clear(&state->interrupted);
    rule_table_clear(&state->callers);
    g_free(state);
}

static void *create(const struct sw_target *target, const struct sw_module *modules, size_t count)
{
    struct state *state = g_new0(struct state, 1);
    bool swapped = target->big_endian != (G_BYTE_ORDER == G_BIG_ENDIAN);
    state->target = *target;
    if (target->word_size == 4) {
        state->walk = swapped ? walk_narrow_swapped : walk_narrow;
        state->resume = swapped ? resume_narrow_swapped : resume_narrow;
    } else {
        state->walk = swapped ? walk_wide_swapped : walk_wide;
        state->resume = swapped ? resume_wide_swapped : resume_wide;
    }
    if (!program_init(&state->program, target, modules, count))
        return destroy(state), NULL;
    rule_table_init(&state->interrupted, state->program.arch->instruction_alignment);
    rule_table_init(&state->callers, state->program.arch->instruction_alignment);
    return state;
}

static const char *version(void)
{
    return dwfl_version(NULL);
}

const struct sw_unwinder cached_unwinder = {SW_UNWINDER_ABI, version, create, destroy, walk_stack};
