#include "harness/explain/dispute.h"

#include "harness/explain/columns.h"
#include "harness/explain/words.h"
#include "harness/import/note.h"
#include "harness/judge/panel.h"
#include "harness/report/sample_listing.h"

#include <inttypes.h>

static const struct opinion *opinion_at(const struct dispute *dispute, int index)
{
    return &g_array_index(dispute->opinions, struct opinion, index);
}

static const char *name_at(const struct dispute *dispute, int index)
{
    return ((const struct unwinder *)dispute->panel->pdata[index])->name;
}

static void keep_hearing(void *argument, const struct hearing *hearing)
{
    struct dispute *dispute = argument;
    if (hearing->replay->number != dispute->explanation->moment->replay.number)
        return;
    for (unsigned i = 0; i < dispute->panel->len; i++) {
        struct opinion opinion = hearing->opinions[i];
        opinion.pcs = g_memdup2(opinion.pcs, opinion.depth * sizeof(*opinion.pcs));
        g_array_append_val(dispute->opinions, opinion);
    }
    dispute->prevailing = hearing->prevailing ? (int)(hearing->prevailing - hearing->opinions) : -1;
    dispute->missing = g_strdup(hearing->missing);
}

/* The chosen unwinder, or else the first that disagrees, with the DWARF ones before the others. */
static int choose_subject(const struct dispute *dispute)
{
    const struct explanation *explanation = dispute->explanation;
    int subject = -1, best = 0;
    for (int i = 0; dispute->prevailing >= 0 && i < (int)explanation->unwinders->len; i++) {
        const struct unwinder *unwinder = dispute->panel->pdata[i];
        bool chosen = explanation->choice && explanation->choice->unwinder == unwinder;
        int rank = chosen ? 3 : unwinder->traits & USES_DWARF ? 2 : !explanation->choice;
        if (!opinion_at(dispute, i)->agrees && rank > best) {
            subject = i;
            best = rank;
        }
    }
    return subject;
}

static char *outcome_of(const struct dispute *dispute)
{
    if (dispute->subject < 0)
        return g_strdup(dispute->prevailing < 0 ? "nothing to compare" : "no disagreement");
    const struct opinion *opinion = opinion_at(dispute, dispute->subject);
    return g_strdup_printf("%s disagrees, %s at frame %zu", name_at(dispute, dispute->subject),
                           kind_names[opinion->kind], opinion->shared);
}

struct dispute *dispute_new(const struct explanation *explanation, GError **error)
{
    g_autoptr(dispute) dispute = g_new0(struct dispute, 1);
    const struct moment *moment = explanation->moment;
    dispute->explanation = explanation;
    dispute->opinions = g_array_new(false, false, sizeof(struct opinion));
    dispute->panel = g_ptr_array_copy((GPtrArray *)explanation->unwinders, NULL, NULL);
    g_ptr_array_extend(dispute->panel, (GPtrArray *)explanation->witnesses, NULL, NULL);
    /* The earlier snapshots of the batch fill the caches, as they do for `check`. */
    struct batch shortened = *moment->batch;
    shortened.count = moment->replay.done;
    struct judge_options options = {dispute->panel, explanation->walk, 1, false};
    if (!panel_hear_batch(&options, moment->reader->arch, &shortened, keep_hearing, dispute, error))
        return NULL;
    dispute->subject = choose_subject(dispute);
    dispute->outcome = outcome_of(dispute);
    return g_steal_pointer(&dispute);
}

void dispute_free(struct dispute *dispute)
{
    for (unsigned i = 0; i < dispute->opinions->len; i++)
        g_free((void *)opinion_at(dispute, (int)i)->pcs);
    g_array_unref(dispute->opinions);
    g_ptr_array_unref(dispute->panel);
    g_free(dispute->outcome);
    g_free(dispute->missing);
    g_free(dispute);
}

static void print_votes(const struct dispute *dispute)
{
    const struct choice *choice = dispute->explanation->choice;
    g_autoptr(GString) with = g_string_new(NULL), against = g_string_new(NULL);
    for (int i = 0; i < (int)dispute->panel->len; i++) {
        const struct opinion *opinion = opinion_at(dispute, i);
        GString *side = opinion->agrees ? with : against;
        g_string_append_printf(side, "%s%s", side->len ? ", " : "", name_at(dispute, i));
        if (!opinion->agrees)
            g_string_append_printf(side, " (%s)", kind_names[opinion->kind]);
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

static void focus_on(struct dispute *dispute, const struct walk *walk, size_t level)
{
    g_autoptr(GArray) links = g_array_new(false, false, sizeof(struct link));
    chain_links(links, &dispute->explanation->moment->replay, walk);
    if (level < links->len)
        dispute->focus = g_array_index(links, struct link, level);
}

static void print_recorded(struct dispute *dispute)
{
    const struct replay *replay = &dispute->explanation->moment->replay;
    json_auto_t *note = note_of(replay);
    g_autoptr(GArray) chain = g_array_new(false, false, sizeof(uint64_t));
    struct walk walk = recorded_walk(chain, replay, note);
    if (!can_be_unwound(&replay->snapshot))
        print_paragraph(COLOUR_NONE, 0,
                        "This sample has no registers and stack to unwind. perf records those with "
                        "--call-graph dwarf.");
    if (!walk.depth)
        return;
    printf("\n");
    print_columns(replay, &(struct column){"as recorded", &walk}, NULL, NO_LEVEL);
    focus_on(dispute, &walk, 0);
}

void print_dispute(struct dispute *dispute)
{
    const struct replay *replay = &dispute->explanation->moment->replay;
    print_paragraph(COLOUR_NONE, 0,
                    "There is no truth in this input, so the unwinders are only compared with each "
                    "other, and nothing is blamed.");
    if (dispute->missing)
        print_paragraph(COLOUR_YELLOW, 0, "Nothing is compared beyond %s, which is missing.",
                        dispute->missing);
    if (dispute->prevailing < 0)
        return print_recorded(dispute);
    print_votes(dispute);
    printf("\n");
    struct walk prevailing = opinion_walk(opinion_at(dispute, dispute->prevailing));
    struct column left = {"the prevailing chain", &prevailing};
    if (dispute->subject < 0) {
        print_columns(replay, &left, NULL, NO_LEVEL);
        return focus_on(dispute, &prevailing, 0);
    }
    const struct opinion *opinion = opinion_at(dispute, dispute->subject);
    struct walk other = opinion_walk(opinion);
    size_t level = MAX(opinion->shared, 1) - 1;
    g_autofree char *name = printable(name_at(dispute, dispute->subject));
    print_columns(replay, &left, &(struct column){name, &other}, level);
    focus_on(dispute, &prevailing, level);
}
