#include "harness/judge/voices.h"

#include "unwind/cfi.h"

struct count {
    const GArray *modules;
    const GPtrArray *columns;
    const struct answer *answers;
    bool *standing; /* by column: it has the prevailing frames so far */
    size_t level;   /* of the frame that is being decided */
};

/* No CFI covers this frame of an answer. */
static bool libraries_guess(const GArray *modules, const struct answer *answer, size_t level)
{
    uint64_t place = frame_place(level ? FRAME_CALLER : FRAME_INTERRUPTED, answer->pcs[level]);
    const struct module *module = module_at(modules, place);
    return !module || !cfi_row_at(module->file, place - module->bias);
}

/* To say that the stack ends here is an answer too. */
static bool has_answer(const struct count *count, unsigned column)
{
    const struct answer *answer = &count->answers[column];
    return count->standing[column] &&
           (answer->depth > count->level || answer->end == WALK_OUTERMOST);
}

static bool answer_alike(const struct count *count, unsigned one, unsigned other)
{
    const struct answer *a = &count->answers[one], *b = &count->answers[other];
    size_t level = count->level;
    return a->depth > level && b->depth > level ? a->pcs[level] == b->pcs[level]
                                                : a->depth <= level && b->depth <= level;
}

/* Compared in this order. */
struct support {
    double voices, assist_voice; /* the second is the share of that voice, which breaks a tie */
    size_t depth;
};

static struct support support_of(const struct count *count, unsigned candidate, bool guessed)
{
    unsigned libraries = 0, sharing = 0, sharing_alike = 0;
    for (unsigned i = 0; i < count->columns->len; i++) {
        bool shares = column_shares_assist(count->columns->pdata[i]);
        bool alike = has_answer(count, i) && answer_alike(count, i, candidate);
        sharing += shares && has_answer(count, i);
        sharing_alike += shares && alike;
        libraries += !shares && alike && !guessed;
    }
    double share = (double)sharing_alike / MAX(sharing, 1);
    return (struct support){libraries + share, share, count->answers[candidate].depth};
}

static bool is_better(struct support a, struct support b)
{
    return a.voices != b.voices               ? a.voices > b.voices
           : a.assist_voice != b.assist_voice ? a.assist_voice > b.assist_voice
                                              : a.depth > b.depth;
}

static bool is_disputed(const struct count *count, unsigned first)
{
    for (unsigned i = first; i < count->columns->len; i++)
        if (has_answer(count, i) && !answer_alike(count, i, first))
            return true;
    return false;
}

/* A column with the answer that prevails for this frame, or -1 if none has an answer. */
static int decide_frame(const struct count *count)
{
    unsigned best = 0;
    while (best < count->columns->len && !has_answer(count, best))
        best++;
    if (best == count->columns->len)
        return -1;
    if (!is_disputed(count, best))
        return (int)best;
    bool guessed =
        count->level && libraries_guess(count->modules, &count->answers[best], count->level - 1);
    for (unsigned i = best + 1; i < count->columns->len; i++)
        if (has_answer(count, i) &&
            is_better(support_of(count, i, guessed), support_of(count, best, guessed)))
            best = i;
    return (int)best;
}

int prevailing_column(const GArray *modules, const GPtrArray *columns, const struct answer *answers)
{
    g_autofree bool *standing = g_new(bool, columns->len);
    struct count count = {modules, columns, answers, standing, 0};
    int prevailing = -1;
    for (unsigned i = 0; i < columns->len; i++) {
        standing[i] = column_votes(columns->pdata[i]) && answers[i].end < WALK_HANG;
        if (standing[i] && prevailing < 0)
            prevailing = (int)i;
    }
    for (int winner; (winner = decide_frame(&count)) >= 0; count.level++) {
        prevailing = winner;
        if (answers[winner].depth <= count.level)
            break;
        for (unsigned i = 0; i < columns->len; i++)
            standing[i] &= answer_alike(&count, i, winner);
    }
    return prevailing;
}
