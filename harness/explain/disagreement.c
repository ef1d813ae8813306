#include "harness/explain/disagreement.h"

#include "harness/explain/side_by_side.h"
#include "harness/explain/words.h"
#include "harness/judge/vote.h"
#include "harness/recording/note.h"
#include "harness/report/sample_listing.h"

#include <inttypes.h>

static const struct answer *opinion_at(const struct disagreement *disagreement, int index)
{
    return &g_array_index(disagreement->answers, struct answer, index);
}

static const char *name_at(const struct disagreement *disagreement, int index)
{
    return ((const struct column *)disagreement->voting->pdata[index])->name;
}

static void keep_hearing(void *argument, const struct vote *vote)
{
    struct disagreement *disagreement = argument;
    if (vote->replay->number != disagreement->explanation->position->replay.number)
        return;
    for (unsigned i = 0; i < disagreement->voting->len; i++) {
        struct answer answer = vote->answers[i];
        answer.pcs = g_memdup2(answer.pcs, answer.depth * sizeof(*answer.pcs));
        g_array_append_val(disagreement->answers, answer);
    }
    disagreement->prevailing = vote->prevailing ? (int)(vote->prevailing - vote->answers) : -1;
    disagreement->missing = g_strdup(vote->missing);
}

/* The chosen unwinder, or else the first that disagrees, with the DWARF ones before the others. */
static int choose_subject(const struct disagreement *disagreement)
{
    const struct explanation *explanation = disagreement->explanation;
    int subject = -1, best = 0;
    for (int i = 0; disagreement->prevailing >= 0 && i < (int)explanation->columns->len; i++) {
        const struct column *column = disagreement->voting->pdata[i];
        bool chosen = explanation->choice && explanation->choice->column == column;
        int rank = chosen ? 3 : column_reads_cfi(column) ? 2 : !explanation->choice;
        if (!opinion_at(disagreement, i)->agrees && rank > best) {
            subject = i;
            best = rank;
        }
    }
    return subject;
}

static char *outcome_of(const struct disagreement *disagreement)
{
    if (disagreement->subject < 0)
        return g_strdup(disagreement->prevailing < 0 ? "nothing to compare" : "no disagreement");
    const struct answer *answer = opinion_at(disagreement, disagreement->subject);
    return g_strdup_printf("%s disagrees, %s at frame %zu",
                           name_at(disagreement, disagreement->subject), kind_names[answer->kind],
                           answer->shared);
}

struct disagreement *disagreement_new(const struct explanation *explanation, GError **error)
{
    g_autoptr(disagreement) disagreement = g_new0(struct disagreement, 1);
    const struct position *position = explanation->position;
    disagreement->explanation = explanation;
    disagreement->answers = g_array_new(false, false, sizeof(struct answer));
    disagreement->voting = g_ptr_array_copy((GPtrArray *)explanation->columns, NULL, NULL);
    g_ptr_array_extend(disagreement->voting, (GPtrArray *)explanation->voters, NULL, NULL);
    /* The earlier snapshots of the batch fill the caches, as they do for `check`. */
    struct batch shortened = *position->batch;
    shortened.count = position->replay.done;
    struct judge_options options = {disagreement->voting, explanation->walk, 1, false};
    if (!vote_on_batch(&options, position->reader->arch, &shortened, keep_hearing, disagreement,
                       error))
        return NULL;
    disagreement->subject = choose_subject(disagreement);
    disagreement->outcome = outcome_of(disagreement);
    return g_steal_pointer(&disagreement);
}

void disagreement_free(struct disagreement *disagreement)
{
    for (unsigned i = 0; i < disagreement->answers->len; i++)
        g_free((void *)opinion_at(disagreement, (int)i)->pcs);
    g_array_unref(disagreement->answers);
    g_ptr_array_unref(disagreement->voting);
    g_free(disagreement->outcome);
    g_free(disagreement->missing);
    g_free(disagreement);
}

static void print_votes(const struct disagreement *disagreement)
{
    const struct choice *choice = disagreement->explanation->choice;
    g_autoptr(GString) with = g_string_new(NULL), against = g_string_new(NULL);
    for (int i = 0; i < (int)disagreement->voting->len; i++) {
        const struct answer *answer = opinion_at(disagreement, i);
        GString *side = answer->agrees ? with : against;
        g_string_append_printf(side, "%s%s", side->len ? ", " : "", name_at(disagreement, i));
        if (!answer->agrees)
            g_string_append_printf(side, " (%s)", kind_names[answer->kind]);
    }
    if (choice && choice->found)
        print_paragraph(COLOUR_NONE, 0,
                        "It disagrees like this at %" PRIu64 " of %" PRIu64 " snapshots.",
                        choice->alike, choice->judged);
    else if (choice)
        print_paragraph(COLOUR_NONE, 0,
                        "This is the first of %" PRIu64 " snapshots, none of which is disputed.",
                        choice->judged);
    print_paragraph(COLOUR_NONE, 0, "For the prevailing chain: %s. Against it: %s.",
                    with->len ? with->str : "none", against->len ? against->str : "none");
}

static void focus_on(struct disagreement *disagreement, const struct walk *walk, size_t level)
{
    g_autoptr(GArray) links = callchain_of(&disagreement->explanation->position->replay, walk);
    if (level < links->len)
        disagreement->focus = g_array_index(links, struct chain_frame, level);
}

static void print_recorded(struct disagreement *disagreement)
{
    const struct replay *replay = &disagreement->explanation->position->replay;
    g_autoptr(note) note = note_of(replay);
    struct walk walk = recorded_walk(replay, note);
    if (!can_be_unwound(&replay->snapshot))
        print_paragraph(COLOUR_NONE, 0,
                        "This sample has no registers and stack to unwind. perf records those with "
                        "--call-graph dwarf.");
    if (!walk.depth)
        return;
    printf("\n");
    print_columns(replay, &(struct chain_text){"as recorded", &walk}, NULL, NO_LEVEL);
    focus_on(disagreement, &walk, 0);
}

void print_disagreement(struct disagreement *disagreement)
{
    const struct replay *replay = &disagreement->explanation->position->replay;
    print_paragraph(COLOUR_NONE, 0,
                    "There is no truth in this input, so the unwinders are only compared with each "
                    "other, and nothing is blamed.");
    if (disagreement->missing)
        print_paragraph(COLOUR_YELLOW, 0, "Nothing is compared beyond %s, which is missing.",
                        disagreement->missing);
    if (disagreement->prevailing < 0)
        return print_recorded(disagreement);
    print_votes(disagreement);
    printf("\n");
    struct walk prevailing = answer_walk(opinion_at(disagreement, disagreement->prevailing));
    struct chain_text left = {"the prevailing chain", &prevailing};
    if (disagreement->subject < 0) {
        print_columns(replay, &left, NULL, NO_LEVEL);
        return focus_on(disagreement, &prevailing, 0);
    }
    const struct answer *answer = opinion_at(disagreement, disagreement->subject);
    struct walk other = answer_walk(answer);
    size_t level = MAX(answer->shared, 1) - 1;
    g_autofree char *name = printable(name_at(disagreement, disagreement->subject));
    print_columns(replay, &left, &(struct chain_text){name, &other}, level);
    focus_on(disagreement, &prevailing, level);
}
