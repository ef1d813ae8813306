/*
 * Most of a library's time goes on finding a row of CFI and running its instructions again. Here
 * each pc's answer is kept as a rule: "the CFA is sp + 48, and the return address is at sp + 40".
 *
 * A step is one load from the stack, and at most one probe of the table. Only the pc, sp, the frame
 * register and one other are followed. When a rule needs more, the assist layer walks again from
 * the start with every register, and returns here after that frame. A new set of modules gets a new
 * state, so no rule outlives its code.
 */
#include "unwind/walk.h"

#include "unwind/assist/step.h"
#include "unwind/cached/rule.h"
#include "unwind/cached/table.h"
#include "unwind/code/deduction.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect(condition, false)
#define SELDOM(condition) __builtin_expect_with_probability(condition, false, 0.7)
#define NEVER_INLINE __attribute__((noinline, cold))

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
    int third; /* see third_register() */
    unsigned signals, fallbacks;
    uint64_t reported; /* the pc and sp */
    /* Of the walk in progress: */
    const uint8_t *stack;
    uint64_t stack_start, stack_limit; /* a word at a lower offset than the limit is in the copy */
    uint64_t address_bits;             /* those of a return address that aren't its signature */
    uint64_t loaded;                   /* by load_elsewhere() */
    struct program program;
};

/* How the target's words are stored. It is a constant in each copy of the walk. */
struct format {
    unsigned size;
    bool swapped;
};

/* A preserved register, which is loaded only when a rule needs it. */
struct followed {
    uint64_t value;
    uint64_t slot; /* if not 0, the value is at this address instead */
};

struct position {
    uint64_t pc, sp;
    struct followed fp, third;
    uint64_t level; /* how many frames have been reported */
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

static NEVER_INLINE bool load_elsewhere(struct state *state, uint64_t address)
{
    return state->program.walk->read_word(state->program.walk, address, &state->loaded);
}

static ALWAYS_INLINE bool load(struct format format, struct state *state, uint64_t address,
                               uint64_t *value)
{
    uint64_t offset = address - state->stack_start, word;
    uint32_t half;
    if (UNLIKELY(offset >= state->stack_limit)) {
        bool found = load_elsewhere(state, address);
        *value = state->loaded;
        return found;
    }
    if (format.size == 4) {
        memcpy(&half, state->stack + offset, sizeof(half));
        *value = format.swapped ? __builtin_bswap32(half) : half;
    } else {
        memcpy(&word, state->stack + offset, sizeof(word));
        *value = format.swapped ? __builtin_bswap64(word) : word;
    }
    return true;
}

/* Each load's address depends on the load before. Beyond the copy, a prefetch does no harm. */
static ALWAYS_INLINE void prefetch_stack(const struct state *state, uint64_t address)
{
    __builtin_prefetch(GSIZE_TO_POINTER((uintptr_t)state->stack + (address - state->stack_start)));
}

static NEVER_INLINE struct rule_entry *
add_rule_for_interrupted(struct state *state, const uint64_t *registers, uint64_t valid)
{
    struct frame frame = interrupted_frame(state->program.arch, registers, valid);
    return rule_table_add(&state->interrupted, registers[state->target.pc],
                          reduce(&state->program, &frame));
}

static NEVER_INLINE struct rule_entry *add_rule_for_caller(struct state *state, uint64_t pc,
                                                           uint64_t sp, struct followed fp)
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
    frame.registers[target->fp] = fp.value;
    if (!fp.slot || walk->read_word(walk, arch_wrap(state->program.arch, fp.slot),
                                    &frame.registers[target->fp]))
        frame.valid |= REGISTER_BIT(target->fp);
    return rule_table_add(&state->callers, pc, reduce(&state->program, &frame));
}

static NEVER_INLINE enum sw_end walk_generally(struct state *state, uint64_t reported)
{
    return assisted_walk(&state->program, NULL, reported,
                         state->fallbacks++ < MAX_FALLBACKS ? state->resume : NULL, state);
}

/* Goes on from a frame that has been reported, and whose rule is no ordinary step. */
static NEVER_INLINE enum sw_end finish_or_cross_signal(struct state *state,
                                                       const struct compact_rule *rule, uint64_t sp,
                                                       uint64_t reported)
{
    struct program *program = &state->program;
    const struct sw_walk *walk = program->walk;
    if (rule->kind != KIND_SIGNAL)
        return rule->kind == KIND_OUTERMOST ? SW_END_OUTERMOST : SW_END_ERROR;
    struct frame frame = interrupted_frame(program->arch, walk->registers, walk->valid);
    if (++state->signals > MAX_SIGNALS || !leave_signal_frame(program, sp + rule->cfa, &frame))
        return walk_generally(state, reported);
    return state->walk(state, walk, frame.registers, frame.valid, reported);
}

static ALWAYS_INLINE bool fetch(struct format format, struct state *state, struct followed followed,
                                uint64_t *value)
{
    *value = followed.value;
    return !followed.slot || load(format, state, wrap(format, followed.slot), value);
}

static ALWAYS_INLINE void leave_frame(struct format format, struct position *cursor,
                                      const struct compact_rule *rule, uint64_t base)
{
    uint64_t slot = base + rule->return_slot;
    cursor->sp = wrap(format, base + rule->cfa);
    if (rule->fp_slot)
        cursor->fp.slot = slot + rule->fp_slot;
    if (rule->third_slot)
        cursor->third.slot = slot + rule->third_slot;
}

static ALWAYS_INLINE enum sw_end end_at_zero(struct format format, struct state *state,
                                             struct followed holder, uint64_t reported)
{
    uint64_t value;
    return holder.slot % format.size == 0 && fetch(format, state, holder, &value) && !value
               ? SW_END_OUTERMOST
               : walk_generally(state, reported);
}

/*
 * A frame's caller is usually the one that it had last time. Guessing so lets the processor start
 * on the next step before the return address has been loaded.
 */
static ALWAYS_INLINE struct rule_entry *find_caller(const struct state *state,
                                                    struct rule_entry *callee, uint64_t pc)
{
    if (UNLIKELY(callee->caller->pc != pc))
        callee->caller = rule_table_find(&state->callers, pc);
    return callee->caller;
}

static ALWAYS_INLINE enum sw_end walk_callers(struct format format, struct state *state,
                                              const struct sw_walk *walk, struct position cursor,
                                              struct inherited inherited)
{
    const struct sw_target *target = &state->target;
    const uint64_t first = cursor.level;
    uint64_t registers[MAX_REGISTERS], pc = cursor.pc & state->address_bits;

    for (struct rule_entry *entry = rule_table_find(&state->callers, pc);;) {
        const struct compact_rule *rule = &entry->rule;
        uint64_t base = cursor.sp;
        registers[target->pc] = pc;
        registers[target->sp] = cursor.sp;
        if (UNLIKELY(rule->kind != KIND_ON_STACK)) {
            if (!pc && cursor.level > first)
                return SW_END_OUTERMOST;
            if (UNLIKELY(pc && !entry->pc)) {
                entry = add_rule_for_caller(state, pc, cursor.sp, cursor.fp);
                continue;
            }
            if (rule->kind == KIND_GENERAL)
                return walk_generally(state, cursor.level);
            if (!walk->report(walk, registers, state->reported))
                return SW_END_ERROR;
            if (rule->kind == KIND_OUTERMOST)
                return SW_END_OUTERMOST;
            if (rule->kind == KIND_ENDS_AT_ZERO)
                return end_at_zero(format, state,
                                   rule->holder == target->fp ? cursor.fp : cursor.third,
                                   cursor.level + 1);
            if (rule->kind != KIND_IN_REGISTER)
                return finish_or_cross_signal(state, rule, cursor.sp, cursor.level + 1);
            if (cursor.level > first || rule->from_fp || !(inherited.valid >> rule->holder & 1))
                return walk_generally(state, cursor.level + 1);
            pc = inherited.registers[rule->holder];
        } else {
            if (UNLIKELY(!walk->report(walk, registers, state->reported)))
                return SW_END_ERROR;
            if (SELDOM(rule->from_fp) && (UNLIKELY(!fetch(format, state, cursor.fp, &base)) ||
                                          UNLIKELY(wrap(format, base + rule->cfa) <= cursor.sp)))
                return walk_generally(state, cursor.level + 1);
            prefetch_stack(state, base + rule->return_slot + PREFETCH_DISTANCE);
            if (UNLIKELY(!load(format, state, wrap(format, base + rule->return_slot), &pc)))
                return SW_END_ERROR;
        }
        leave_frame(format, &cursor, rule, base);
        cursor.level++;
        pc &= state->address_bits;
        entry = find_caller(state, entry, pc);
    }
}

static ALWAYS_INLINE struct position
position_of(const struct state *state, const uint64_t *registers, uint64_t valid, uint64_t level)
{
    const struct sw_target *target = &state->target;
    return (struct position){
        registers[target->pc],
        registers[target->sp],
        {registers[target->fp], 0},
        {registers[state->third], valid >> state->third & 1 ? 0 : UNKNOWN_SLOT},
        level};
}

/* Walks from an interrupted frame, which has every register. `level` frames have been reported. */
static ALWAYS_INLINE enum sw_end walk_from(struct format format, struct state *state,
                                           const struct sw_walk *walk, const uint64_t *registers,
                                           uint64_t valid, uint64_t level)
{
    const struct sw_target *target = &state->target;
    if (UNLIKELY(~valid & state->reported || !(valid >> target->fp & 1)))
        return walk_generally(state, level);
    struct position cursor = position_of(state, registers, valid, level + 1);
    prefetch_stack(state, cursor.sp);
    prefetch_stack(state, cursor.sp + CACHE_LINE);
    const struct rule_entry *entry = rule_table_find(&state->interrupted, cursor.pc);
    if (UNLIKELY(!entry->pc) && cursor.pc)
        entry = add_rule_for_interrupted(state, registers, valid);
    const struct compact_rule *rule = &entry->rule;
    if (UNLIKELY(rule->kind == KIND_GENERAL))
        return walk_generally(state, level);
    if (UNLIKELY(!walk->report(walk, registers, state->reported)))
        return SW_END_ERROR;
    if (UNLIKELY(rule->kind >= KIND_SIGNAL))
        return finish_or_cross_signal(state, rule, cursor.sp, cursor.level);

    uint64_t base = rule->from_fp ? cursor.fp.value : cursor.sp;
    cursor.pc = registers[rule->holder];
    if (rule->kind == KIND_IN_REGISTER
            ? !(valid >> rule->holder & 1)
            : !load(format, state, wrap(format, base + rule->return_slot), &cursor.pc))
        return walk_generally(state, cursor.level);
    if (UNLIKELY(rule->repairs) &&
        !is_return_address(&state->program, cursor.pc & state->address_bits))
        return walk_generally(state, cursor.level);
    if (UNLIKELY(rule->repairs) && walk->mark)
        walk->mark(walk, SW_FRAME_REPAIRED, true);
    leave_frame(format, &cursor, rule, base);
    struct inherited inherited = {registers, rule->keeps_scratch ? valid : 0};
    return walk_callers(format, state, walk, cursor, inherited);
}

static ALWAYS_INLINE enum sw_end resume_from(struct format format, struct state *state,
                                             const struct frame *frame, uint64_t level)
{
    return walk_callers(format, state, state->program.walk,
                        position_of(state, frame->registers, frame->valid, level),
                        (struct inherited){0});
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
    const struct sw_target *target = &state->target;
    bool signs = target->pac_mask != NO_REGISTER && walk->valid >> target->pac_mask & 1;
    state->address_bits = signs ? ~walk->registers[target->pac_mask] : UINT64_MAX;
    state->stack = walk->stack;
    state->stack_start = walk->stack_start;
    state->stack_limit = MAX(walk->stack_size + 1, target->word_size) - target->word_size;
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
    state->reported = REGISTER_BIT(target->pc) | REGISTER_BIT(target->sp);
    state->third = third_register(state->program.arch);
    rule_table_init(&state->interrupted);
    rule_table_init(&state->callers);
    return state;
}

static const char *version(void)
{
    return dwfl_version(NULL);
}

const struct sw_unwinder cached_unwinder = {SW_UNWINDER_ABI, version, create, destroy, walk_stack};
