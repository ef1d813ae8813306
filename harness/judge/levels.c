#include "harness/judge/levels.h"

#include "harness/judge/flaws.h"

/* Each speaks of one level and all those outside it. */
struct summary {
    /* The nearest with a wrong pc, and that may have a flaw: counted from 1, outermost first. */
    uint32_t wrong, suspect;
    struct caller_scores scores;
};

void levels_init(struct levels *levels)
{
    *levels = (struct levels){.each = g_array_new(false, false, sizeof(struct summary))};
}

void levels_clear(struct levels *levels)
{
    g_array_unref(levels->each);
}

static struct summary summary_at(const struct levels *levels, size_t level)
{
    const GArray *each = levels->each;
    return level < each->len ? g_array_index(each, struct summary, each->len - 1 - level)
                             : (struct summary){0};
}

static void score_caller(struct caller_scores *scores, const struct replay *replay,
                         const struct walk *walk, size_t level)
{
    const struct arch *arch = replay->snapshot.arch;
    const struct frame *frame = replay_frame(replay, level);
    uint64_t valid = walk_valid(walk, level), saved = arch->callee_saved & frame->valid;
    uint64_t differences = saved & ~valid;
    if (!differences)
        FOR_EACH_REGISTER (index, saved)
            differences |= walk_register(walk, level, index) ^ frame->registers[index];
    scores->right_registers += !differences;
    scores->right_sp +=
        valid >> arch->sp & 1 && walk_register(walk, level, arch->sp) == frame->registers[arch->sp];
    scores->repairs += walk_repaired(walk, level - 1);
}

void levels_update(struct levels *levels, const struct replay *replay, const struct walk *walk,
                   const struct column *column)
{
    size_t count = MIN(walk->depth, replay_depth(replay));
    ptrdiff_t surplus = (ptrdiff_t)walk->depth - (ptrdiff_t)replay_depth(replay);
    /* What is said of a level depends on the one inside it too. */
    size_t changed = MAX(walk->depth - walk->shared, replay_depth(replay) - replay->truth.kept) + 1;
    size_t kept = surplus == levels->surplus ? count - MIN(count, changed) : 0;
    levels->surplus = surplus;
    g_array_set_size(levels->each, count);
    for (size_t level = count - kept; level--;) {
        struct summary own = summary_at(levels, level + 1);
        if (!same_pc(replay, walk, level))
            own.wrong = count - level;
        else if (!level || may_have_flaw(replay, walk, column, level))
            own.suspect = count - level;
        if (level)
            score_caller(&own.scores, replay, walk, level);
        g_array_index(levels->each, struct summary, count - 1 - level) = own;
    }
}

size_t levels_agreed(const struct levels *levels, const struct replay *replay,
                     const struct walk *walk)
{
    if (levels)
        return levels->each->len - summary_at(levels, 0).wrong;
    size_t agreed = 0, count = MIN(walk->depth, replay_depth(replay));
    while (agreed < count && same_pc(replay, walk, agreed))
        agreed++;
    return agreed;
}

size_t levels_next_suspect(const struct levels *levels, size_t level)
{
    return levels ? levels->each->len - summary_at(levels, level).suspect : level;
}

struct caller_scores levels_scores(const struct levels *levels, const struct replay *replay,
                                   const struct walk *walk, size_t found)
{
    struct caller_scores scores = {0};
    if (levels && found) {
        struct caller_scores all = summary_at(levels, 1).scores;
        struct caller_scores beyond = summary_at(levels, found).scores;
        return (struct caller_scores){all.right_sp - beyond.right_sp,
                                      all.right_registers - beyond.right_registers,
                                      all.repairs - beyond.repairs};
    }
    for (size_t level = 1; level < found; level++)
        score_caller(&scores, replay, walk, level);
    return scores;
}
