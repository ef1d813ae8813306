#include "harness/command/run_cells.h"

#include "harness/command/guest_flags.h"
#include "harness/command/input.h"
#include "harness/command/judging.h"
#include "harness/suite/random.h"
#include "harness/suite/replayed.h"
#include "harness/support/files.h"

/* The mismatch to start with: that of the first change that has one, or else the worst. */
static struct mismatch *example_of(const struct cell *cell)
{
    if (cell->losses)
        return NULL;
    FOR_EACH (const struct change, change, cell->changes)
        FOR_EACH (struct mismatch, mismatch, cell->mismatches)
            if (change->has_first && change->first == mismatch->first)
                return mismatch;
    return cell->mismatches ? cell->mismatches->pdata[0] : NULL;
}

static void add_commands(const struct finishing *finishing, struct cell *cell)
{
    const char *arch = cell->arch, *name = cell->test_case, *profile = cell->profile;
    bool replayed = cell_is_freestanding(cell);
    g_autoptr(GString) reproduce = g_string_new(own_command()), words = g_string_new(NULL);
    g_string_append_printf(reproduce, " run --arch %s", arch);
    if (finishing->random)
        append_flag(reproduce, "--random 1 --seed", name + strlen(RANDOM_PREFIX));
    else
        append_flag(reproduce, "--case", name);
    if (replayed)
        g_string_append(reproduce, " --replay");
    else
        append_flag(reproduce, "--profile", profile);
    append_judging_flags(reproduce, cell->unwinder);
    append_guest_flags(reproduce);
    g_string_append(reproduce, finishing->flags);
    cell->reproduce = intern_text(reproduce->str);

    g_autofree char *fixture = g_strdup_printf("fixtures/replay/%s/%s.swr", arch, name);
    g_autofree char *input = cell->reproducer    ? g_strdup(cell->reproducer)
                             : replayed          ? data_path(fixture)
                             : finishing->random ? NULL
                                                 : g_strjoin("/", arch, name, profile, NULL);
    if (!input || (!cell->losses && !example_of(cell)))
        return;
    uint64_t first =
        cell->losses ? ((struct loss *)cell->losses->pdata[0])->first : example_of(cell)->first;
    append_flag(words, "", input);
    if (!cell->reproducer && cell->source == SOURCE_LIVE)
        append_guest_flags(words);
    cell->inspect = inspect_command(words->str, "", cell->unwinder, first);
}

void add_commands_to_unexpected(const struct finishing *finishing, struct results *results)
{
    FOR_EACH (struct cell, cell, results->cells)
        if (cell_is_unexpected(cell))
            add_commands(finishing, cell);
}

/* Faults get an excerpt for each function. What is inherent, or has no tables, gets one in all. */
static bool is_first_of_its_sort(struct finishing *finishing, const struct cell *cell,
                                 const struct mismatch_key *key)
{
    bool common = key->blame == BLAME_METHOD || key->blame == BLAME_NO_TABLES || key->blame == BLAME_PERF;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&finishing->lock);
    return g_hash_table_add(finishing->excerpted,
                            g_strjoin(" ", cell->arch, cell->unwinder, cause_names[key->cause],
                                      common ? "" : key->function, NULL));
}

static bool finish_cell(struct finishing *finishing, struct cell *cell, const char *recording,
                        GError **error)
{
    struct mismatch *example =
        !finishing->updating && cell_is_unexpected(cell) ? example_of(cell) : NULL;
    FOR_EACH (struct mismatch, mismatch, finishing->excerpts ? cell->mismatches : NULL)
        if ((is_first_of_its_sort(finishing, cell, &mismatch->key) || mismatch == example) &&
            !attach_excerpt(cell, mismatch, recording, finishing->judge, error))
            return false;
    return !example || !finishing->keep_directory ||
           attach_reproducer(cell, example, recording, finishing->judge, finishing->keep_directory,
                             error);
}

bool finish_job(void *data, struct results *results, const char *recording, GError **error)
{
    struct finishing *finishing = data;
    if (!expectations_apply(finishing->expectations, results, error))
        return false;
    FOR_EACH (struct cell, cell, results->cells)
        if (!finish_cell(finishing, cell, recording, error))
            return false;
    return true;
}
