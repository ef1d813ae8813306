#include "harness/explain/choice.h"

#include "harness/recording/moment.h"

static void consider(struct choice *choice, const struct tally *tally,
                     const struct unwinder *unwinder, const char *function)
{
    GHashTableIter iterator;
    void *member;
    choice->judged = MAX(choice->judged, tally->snapshots);
    g_hash_table_iter_init(&iterator, tally->mismatches);
    while (g_hash_table_iter_next(&iterator, &member, NULL)) {
        const struct mismatch *mismatch = member;
        bool worse = mismatch->snapshots > choice->alike ||
                     (mismatch->snapshots == choice->alike && unwinder == choice->unwinder &&
                      mismatch->first < choice->snapshot);
        if (worse && (!function || g_str_equal(function, mismatch->key.function)))
            *choice = (struct choice){true, mismatch->first, unwinder, mismatch->snapshots,
                                      choice->judged};
    }
}

static bool choose_worst(struct choice *choice, const char *recording, const char *function,
                         const struct judge_options *options, GError **error)
{
    g_autoptr(reader) reader = reader_open(recording, error);
    g_autoptr(GPtrArray) tallies = g_ptr_array_new_with_free_func(tally_free);
    while (tallies->len < options->unwinders->len)
        g_ptr_array_add(tallies, tally_new());
    bool whole = reader && judge_recording(reader, options, (struct tally **)tallies->pdata, error);
    for (unsigned i = 0; i < tallies->len; i++)
        consider(choice, tallies->pdata[i], options->unwinders->pdata[i], function);
    return whole;
}

struct dispute {
    struct choice *choice;
    const char *function;
    const struct judge_options *options;
    GPtrArray *chains; /* GBytes: the pcs that the first unwinder found, by index in the batch */
};

static bool compare_walk(void *argument, const struct replay *replay, const struct walk *walk)
{
    struct dispute *dispute = argument;
    struct choice *choice = dispute->choice;
    const struct snapshot *snapshot = &replay->snapshot;
    uint64_t *pcs = g_new(uint64_t, walk->depth);
    for (size_t level = 0; level < walk->depth; level++)
        pcs[level] = walk_register(walk, level, snapshot->arch->pc);
    g_autoptr(GBytes) chain = g_bytes_new_take(pcs, walk->depth * sizeof(*pcs));
    if (dispute->chains->len < replay->done) {
        g_ptr_array_add(dispute->chains, g_steal_pointer(&chain));
        choice->judged++;
        return true;
    }
    const char *function = place_function_name(place_of(snapshot->modules, snapshot_pc(snapshot)));
    if (g_bytes_equal(chain, dispute->chains->pdata[replay->done - 1]) ||
        (dispute->function && !g_str_equal(dispute->function, function)))
        return true;
    choice->snapshot = choice->found ? MIN(choice->snapshot, replay->number) : replay->number;
    choice->found = true;
    return false;
}

static bool compare_batch(void *argument, const struct reader *reader, const struct batch *batch,
                          GError **error)
{
    struct dispute *dispute = argument;
    const GPtrArray *unwinders = dispute->options->unwinders;
    g_ptr_array_set_size(dispute->chains, 0);
    for (unsigned i = 0; i < unwinders->len; i++)
        if (!walk_batch(unwinders->pdata[i], reader->arch, batch, &dispute->options->walk,
                        compare_walk, dispute, error))
            return false;
    return true;
}

bool choose_snapshot(struct choice *choice, const char *recording, const char *function,
                     const struct judge_options *options, GError **error)
{
    g_autoptr(moment) first = moment_open_first(recording, error);
    g_autoptr(GPtrArray) chains = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    struct dispute dispute = {choice, function, options, chains};
    g_autoptr(GError) cause = NULL;
    if (!first)
        return false;
    *choice = (struct choice){.snapshot = first->replay.number};
    bool whole = first->batch->truth
                     ? choose_worst(choice, recording, function, options, &cause)
                     : for_each_batch(recording, compare_batch, &dispute, &choice->found, &cause);
    if (whole || (choice->found && error_status(cause) == STATUS_BAD_INPUT))
        return true;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}
