#include "harness/explain/choice.h"

#include "harness/judge/agreement.h"
#include "harness/recording/position.h"

static bool is_wanted(const struct wanted *wanted, const struct mismatch_key *key)
{
    return (!wanted->function || g_str_equal(wanted->function, key->function)) &&
           (!wanted->cause || g_strcmp0(wanted->cause, cause_names[key->cause]) == 0);
}

static void consider(struct choice *choice, const struct tally *tally, const struct column *column,
                     const struct wanted *wanted)
{
    GHashTableIter iterator;
    void *member;
    choice->judged = MAX(choice->judged, tally->scores.snapshots);
    g_hash_table_iter_init(&iterator, tally->mismatches);
    while (g_hash_table_iter_next(&iterator, &member, NULL)) {
        const struct mismatch *mismatch = member;
        bool worse = mismatch->snapshots > choice->alike ||
                     (mismatch->snapshots == choice->alike && column == choice->column &&
                      mismatch->first < choice->snapshot);
        if (worse && is_wanted(wanted, &mismatch->key))
            *choice =
                (struct choice){true, mismatch->first, column, mismatch->snapshots, choice->judged};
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
        consider(choice, tallies->pdata[i], options->columns->pdata[i], wanted);
    const struct tally *any = tallies->len && !narrows(wanted) ? tallies->pdata[0] : NULL;
    FOR_EACH (const struct loss, loss, any && !choice->found ? any->losses : NULL)
        if (!choice->found || loss->first < choice->snapshot)
            *choice = (struct choice){true, loss->first, NULL, loss->snapshots, choice->judged};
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
                 wanted);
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
