#include "harness/explain/choice.h"

#include "harness/judge/agreement.h"
#include "harness/judge/modules.h"
#include "harness/names/functions.h"
#include "harness/recording/position.h"

static bool is_wanted(const struct wanted *wanted, const struct mismatch_key *key)
{
    return (!wanted->function || is_called(key->function, key->name, wanted->function)) &&
           (!wanted->kind || g_str_equal(wanted->kind, kind_names[key->kind])) &&
           (!wanted->cause || g_strcmp0(wanted->cause, cause_names[key->cause]) == 0);
}

/* Its reason stands for a cause. */
static bool is_wanted_loss(const struct wanted *wanted, const struct loss *loss)
{
    return !narrows(wanted) ||
           (g_strcmp0(wanted->cause, loss->reason) == 0 &&
            (!wanted->function || is_called(loss->function, loss->name, wanted->function)));
}

static bool is_worse(const struct mismatch *mismatch, const struct column *column,
                     const struct choice *choice)
{
    if (choice->found && is_flaw(mismatch->key.kind) != is_flaw(choice->key.kind))
        return is_flaw(choice->key.kind);
    if (mismatch->snapshots != choice->alike || column != choice->column)
        return mismatch->snapshots > choice->alike;
    return mismatch->first != choice->snapshot ? mismatch->first < choice->snapshot
                                               : mismatch->key.kind < choice->key.kind;
}

static void consider_function(struct choice *choice, const struct mismatch *mismatch,
                              const struct column *column, const struct wanted *wanted)
{
    if (is_wanted(wanted, &mismatch->key) && is_worse(mismatch, column, choice))
        *choice = (struct choice){true,           mismatch->first,     column, mismatch->snapshots,
                                  choice->judged, .key = mismatch->key};
}

static void consider(struct choice *choice, const struct tally *tally, const struct column *column,
                     const struct wanted *wanted, const struct judge_options *options,
                     const struct reader *reader)
{
    GHashTableIter iterator;
    void *member;
    choice->judged = MAX(choice->judged, tally->scores.snapshots);
    g_hash_table_iter_init(&iterator, tally->mismatches);
    while (g_hash_table_iter_next(&iterator, &member, NULL)) {
        const struct counted_mismatch *counted = member;
        const struct mismatch *mismatch = &counted->mismatch;
        g_autoptr(GList) parts =
            counted->parts ? g_hash_table_get_values(counted->parts) : g_list_append(NULL, member);
        if (!narrows(wanted) && !sets_status(options, column, reader, &mismatch->key))
            choice->elsewhere++;
        else if (!narrows(wanted) && !fails_alone(&mismatch->key))
            choice->passed_over++;
        else
            for (const GList *link = parts; link; link = link->next)
                consider_function(choice, link->data, column, wanted);
    }
}

static bool choose_worst(struct choice *choice, struct reader *reader, const struct wanted *wanted,
                         const struct judge_options *options, GError **error)
{
    g_autoptr(GPtrArray) tallies = g_ptr_array_new_with_free_func(tally_free);
    while (tallies->len < options->columns->len)
        g_ptr_array_add(tallies, tally_new());
    bool whole = judge_recording(reader, options, (struct tally **)tallies->pdata, error);
    for (unsigned i = 0; i < tallies->len; i++)
        consider(choice, tallies->pdata[i], options->columns->pdata[i], wanted, options, reader);
    const struct tally *any = tallies->len && !choice->found ? tallies->pdata[0] : NULL;
    FOR_EACH (const struct loss, loss, any ? any->losses : NULL)
        if (is_wanted_loss(wanted, loss) && (!choice->found || loss->first < choice->snapshot))
            *choice =
                (struct choice){true, loss->first, NULL, loss->snapshots, .judged = choice->judged};
    return whole;
}

static bool choose_disputed(struct choice *choice, struct reader *reader,
                            const struct wanted *wanted, struct comparison *comparison,
                            GError **error)
{
    bool whole = comparison_run(comparison, reader, error);
    if (comparison->compared)
        choice->snapshot = comparison->first;
    for (unsigned i = 0; i < comparison->tallies->len; i++)
        consider(choice, comparison->tallies->pdata[i], comparison->voting.columns->pdata[i],
                 wanted, &comparison->voting, reader);
    return whole;
}

bool choose_snapshot(struct choice *choice, const char *recording, const struct wanted *wanted,
                     const struct judge_options *options, const GPtrArray *voters, GError **error)
{
    g_autoptr(position) first = position_open_first(recording, error);
    g_autoptr(comparison) comparison = voters ? comparison_new(options, voters) : NULL;
    g_autoptr(reader) reader = first ? reader_open(recording, error) : NULL;
    g_autoptr(GError) cause = NULL;
    if (!reader)
        return false;
    *choice = (struct choice){.snapshot = first->replay.number};
    bool whole = comparison ? choose_disputed(choice, reader, wanted, comparison, &cause)
                            : choose_worst(choice, reader, wanted, options, &cause);
    bool shown_anyway =
        choice->found || (!narrows(wanted) && !import_was_whole(first->reader, NULL));
    return whole || (shown_anyway && error_status(cause) == STATUS_BAD_INPUT) ||
           pass_on(error, g_steal_pointer(&cause));
}
