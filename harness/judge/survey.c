#include "harness/judge/survey.h"

#include "harness/judge/flaws.h"

/* Each speaks of one level and all those outside it. */
struct surveyed {
    /* The nearest with a wrong pc, and that may have a flaw: counted from 1, outermost first. */
    uint32_t wrong, suspect;
    struct caller_scores scores;
};

void survey_init(struct survey *survey)
{
    *survey = (struct survey){.levels = g_array_new(false, false, sizeof(struct surveyed))};
}

void survey_clear(struct survey *survey)
{
    g_array_unref(survey->levels);
}

static struct surveyed surveyed_at(const struct survey *survey, size_t level)
{
    const GArray *levels = survey->levels;
    return level < levels->len ? g_array_index(levels, struct surveyed, levels->len - 1 - level)
                               : (struct surveyed){0};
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

void survey_update(struct survey *survey, const struct replay *replay, const struct walk *walk,
                   const struct column *column)
{
    size_t count = MIN(walk->depth, replay_depth(replay));
    ptrdiff_t surplus = (ptrdiff_t)walk->depth - (ptrdiff_t)replay_depth(replay);
    /* What is said of a level depends on the one inside it too. */
    size_t changed = MAX(walk->depth - walk->shared, replay_depth(replay) - replay->truth.kept) + 1;
    size_t kept = surplus == survey->surplus ? count - MIN(count, changed) : 0;
    survey->surplus = surplus;
    g_array_set_size(survey->levels, count);
    for (size_t level = count - kept; level--;) {
        struct surveyed own = surveyed_at(survey, level + 1);
        if (!same_pc(replay, walk, level))
            own.wrong = count - level;
        else if (!level || may_have_flaw(replay, walk, column, level))
            own.suspect = count - level;
        if (level)
            score_caller(&own.scores, replay, walk, level);
        g_array_index(survey->levels, struct surveyed, count - 1 - level) = own;
    }
}

size_t survey_agreed(const struct survey *survey, const struct replay *replay,
                     const struct walk *walk)
{
    if (survey)
        return survey->levels->len - surveyed_at(survey, 0).wrong;
    size_t agreed = 0, count = MIN(walk->depth, replay_depth(replay));
    while (agreed < count && same_pc(replay, walk, agreed))
        agreed++;
    return agreed;
}

size_t survey_next_suspect(const struct survey *survey, size_t level)
{
    return survey ? survey->levels->len - surveyed_at(survey, level).suspect : level;
}

struct caller_scores survey_scores(const struct survey *survey, const struct replay *replay,
                                   const struct walk *walk, size_t found)
{
    struct caller_scores scores = {0};
    if (survey && found) {
        struct caller_scores all = surveyed_at(survey, 1).scores;
        struct caller_scores beyond = surveyed_at(survey, found).scores;
        return (struct caller_scores){all.right_sp - beyond.right_sp,
                                      all.right_registers - beyond.right_registers,
                                      all.repairs - beyond.repairs};
    }
    for (size_t level = 1; level < found; level++)
        score_caller(&scores, replay, walk, level);
    return scores;
}
