/*
 * A row is right at a snapshot if it gives the true caller's pc, sp and callee-saved registers, and
 * knows whether the return address is signed. Every instruction that runs is innermost at some
 * snapshot, so only that frame is looked at, and the cost doesn't grow with depth.
 *
 * One row is met in another way too. With no `.cfi_offset ra`, the row at `call abort` is right
 * until the call has overwritten ra, and no later instruction shows it. So the caller's row is
 * checked as well, for as long as the callee has neither a frame nor a new link.
 */
#include "harness/judge/rows.h"

#define CACHED_ROWS 1024

/* A register with no rule keeps its value, as it does for libgcc. */
static bool recover(const struct cfi_row *row, const struct cfi_context *context, int index,
                    uint64_t *value)
{
    const struct arch *arch = context->arch;
    int source = index == arch->pc ? row->return_column : index;
    if (row->rules[index].kind >= RULE_SAVED_AT)
        return cfi_recover_signed(row, index, context, value);
    if (row->rules[index].malformed || (index == arch->pc && cfi_marks_outermost(arch, row)))
        return false;
    *value = context->frame->registers[source];
    return true;
}

static bool is_operation_at(const struct replay *replay, uint64_t address, enum operation operation)
{
    const struct arch *arch = replay->snapshot.arch;
    struct instruction instruction;
    size_t available;
    const uint8_t *bytes = snapshot_bytes(&replay->snapshot, address, &available);
    return bytes && arch_decode(arch, address, bytes, available, &instruction) &&
           instruction.class == INSTRUCTION_PLAIN && instruction.formula.operation == operation &&
           instruction.formula.destination == arch->link;
}

/* A signature can be all zeros, so it is known to be absent only next to what makes or removes it.
 */
static bool has_wrong_signing(const struct replay *replay, const struct cfi_row *row,
                              const struct cfi_context *context, uint64_t address)
{
    const struct arch *arch = context->arch;
    uint64_t pc = context->frame->registers[arch->pc];
    if (address != frame_strip(arch, context->frame, address))
        return !cfi_says_signed(row, context);
    return row->signing.count && row->rules[arch->pc].kind == RULE_SAME &&
           cfi_says_signed(row, context) &&
           (is_operation_at(replay, pc, OPERATION_SIGN) ||
            is_operation_at(replay, pc - arch->instruction_alignment, OPERATION_UNSIGN));
}

static void compare(const struct replay *replay, const struct cfi_context *context,
                    struct row_check *check)
{
    const struct arch *arch = context->arch;
    const struct cfi_row *row = check->row;
    const struct frame *frame = context->frame, *caller = replay_frame(replay, check->level + 1);
    uint64_t all = arch->callee_saved | arch->saved_floats | REGISTER_BIT(arch->sp), value;
    check->untested = all & ~caller->valid;
    FOR_EACH_REGISTER (index, all & caller->valid) {
        if (row->rules[index].reads & ~frame->valid)
            check->untested |= REGISTER_BIT(index);
        else if (!recover(row, context, (int)index, &value) || value != caller->registers[index])
            check->wrong |= REGISTER_BIT(index);
    }
    check->untested |= replay_unkept(replay, check->level + 1);
    check->wrong &= ~check->untested;

    uint64_t replacement = replay_amendment(replay, check->level + 1)->replacement;
    if (row->rules[arch->pc].reads & ~frame->valid)
        check->untested |= REGISTER_BIT(arch->pc);
    else if (!recover(row, context, arch->pc, &value) ||
             (frame_strip(arch, frame, value) != caller->registers[arch->pc] &&
              (!replacement || frame_strip(arch, frame, value) != replacement)))
        check->wrong |= REGISTER_BIT(arch->pc);
    else if (caller->kind != FRAME_INTERRUPTED)
        check->wrong_signing = has_wrong_signing(replay, row, context, value);
}

/* The rows of the instructions that ran last, which spare a lock and two searches. */
struct row_cache {
    struct cached_row {
        uint64_t address;
        const struct cfi_row *row;
        struct cfi_context context;
    } entries[2][CACHED_ROWS];
    GHashTable *instructions; /* each new one is added */
};

static struct row_check check_with(const struct replay *replay, size_t level,
                                   struct row_cache *cache)
{
    uint64_t address = replay_lookup(replay, level);
    struct cached_row alone = {0};
    struct cached_row *entry = cache ? &cache->entries[level][address / 2 % CACHED_ROWS] : &alone;
    if (entry->address != address || !entry->context.arch) {
        entry->address = address;
        entry->row = true_frame_row(replay, level, &entry->context);
        if (cache && !level)
            g_hash_table_add(cache->instructions,
                             GSIZE_TO_POINTER(instruction_key(replay, address)));
    }
    struct row_check check = {level, level + 1 < replay_judged_depth(replay), .row = entry->row};
    entry->context.frame = replay_frame(replay, level);
    if (check.judged && check.row)
        compare(replay, &entry->context, &check);
    return check;
}

struct row_check check_row(const struct replay *replay, size_t level)
{
    return check_with(replay, level, NULL);
}

bool meets_callers_row(const struct replay *replay)
{
    const struct arch *arch = replay->snapshot.arch;
    const struct frame *own = replay_frame(replay, 0);
    const struct frame *caller = replay_judged_depth(replay) > 2 ? replay_frame(replay, 1) : NULL;
    return caller && caller->kind == FRAME_CALLER &&
           caller->registers[arch->sp] == own->registers[arch->sp] &&
           caller->registers[arch->pc] == own->registers[arch->link];
}

/* A missing row at a call is missing at level 0 too, and counts there. */
static bool judge_with(struct verdict *verdict, const struct replay *replay,
                       struct row_cache *cache)
{
    struct row_check check = check_with(replay, 0, cache);
    if ((!row_check_fails(&check) || !check.row) && meets_callers_row(replay)) {
        struct row_check outer = check_with(replay, 1, cache);
        check = outer.row && row_check_fails(&outer) ? outer : check;
    }
    if (!row_check_fails(&check))
        return true;
    *verdict = (struct verdict){check.level + 1, .kind = check.row ? KIND_WRONG_ROW : KIND_NO_ROW,
                                .culprit = check.level, check.wrong, check.row};
    if (check.row && !check.wrong) {
        verdict->needed = REGISTER_BIT(replay->snapshot.arch->pc);
        verdict->cause = CAUSE_WRONG_SIGNING_STATE;
        verdict->blame = cause_blame(verdict->cause);
    } else {
        verdict_blame_row(verdict, replay);
    }
    return false;
}

bool judge_rows(struct verdict *verdict, const struct replay *replay)
{
    return judge_with(verdict, replay, NULL);
}

uint64_t checked_instruction(const struct replay *replay, size_t level)
{
    const struct arch *arch = replay->snapshot.arch;
    if (!level)
        return snapshot_pc(&replay->snapshot);
    uint64_t end = replay_frame(replay, 1)->registers[arch->pc], longest = 4;
    struct instruction call;
    size_t available;
    const uint8_t *bytes = snapshot_bytes(&replay->snapshot, end - longest, &available);
    bool is_long = bytes && arch_decode(arch, 0, bytes, available, &call) &&
                   call.class == INSTRUCTION_CALL && call.size == longest;
    return end - (is_long ? longest : arch->instruction_alignment);
}

bool judge_batch_rows(const struct arch *arch, const struct batch *batch, struct tally *tally,
                      GError **error)
{
    g_autofree struct row_cache *cache = g_new0(struct row_cache, 1);
    g_auto(replay) replay;
    struct verdict verdict;
    GError *cause = NULL;
    replay_init(&replay, arch, batch);
    cache->instructions = tally->instructions;
    tally->threaded |= batch->thread != 0;
    for (bool used = false; replay_next(&replay, &cause); used = true) {
        if (replay.modules_changed && used)
            memset(cache->entries, 0, sizeof(cache->entries));
        if (replay.truth.unjudged) {
            tally_unjudged(tally, &replay);
            continue;
        }
        tally->scores.snapshots++;
        if (judge_with(&verdict, &replay, cache)) {
            tally->scores.exact++;
            continue;
        }
        struct miss miss = miss_of(&replay, &verdict);
        /* It is the call that is wrong, and not the callee's instruction. */
        miss.instruction = instruction_key(&replay, checked_instruction(&replay, verdict.culprit));
        g_hash_table_add(tally->instructions, GSIZE_TO_POINTER(miss.instruction));
        tally_miss(tally, &miss);
    }
    return pass_on(error, cause);
}
