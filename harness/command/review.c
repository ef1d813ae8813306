#include "harness/command/review.h"

#include "harness/command/attachments.h"
#include "harness/command/guest_flags.h"
#include "harness/command/input.h"
#include "harness/command/judging.h"
#include "harness/results/results.h"
#include "harness/suite/random.h"
#include "harness/support/files.h"

/* The mismatch to start with: that of the first change that has one, or else the worst. */
static json_t *example_of(const json_t *cell)
{
    json_t *mismatches = json_object_get(cell, "mismatches"), *change, *mismatch;
    size_t i, j;
    json_array_foreach (json_object_get(cell, "changes"), i, change)
        json_array_foreach (mismatches, j, mismatch)
            if (json_equal(json_object_get(change, "first"), json_object_get(mismatch, "first")))
                return mismatch;
    return json_array_get(mismatches, 0);
}

static void add_commands(const struct review *review, json_t *cell)
{
    const char *arch = text_of(cell, "arch"), *name = text_of(cell, "case");
    const char *profile = text_of(cell, "profile"), *column = text_of(cell, "unwinder");
    bool replayed = g_str_equal(text_of(cell, "source"), "replay");
    g_autoptr(GString) reproduce = g_string_new(own_command()), words = g_string_new(NULL);
    g_string_append_printf(reproduce, " run --arch %s", arch);
    if (review->random)
        append_flag(reproduce, "--random 1 --seed", name + strlen(RANDOM_PREFIX));
    else
        append_flag(reproduce, "--case", name);
    if (replayed)
        g_string_append(reproduce, " --replay");
    else
        append_flag(reproduce, "--profile", profile);
    append_judging_flags(reproduce, column);
    append_guest_flags(reproduce);
    g_string_append(reproduce, review->flags);
    set_text(cell, "reproduce", reproduce->str);

    g_autofree char *fixture = g_strdup_printf("fixtures/replay/%s/%s.swr", arch, name);
    g_autofree char *input = json_object_get(cell, "reproducer")
                                 ? g_strdup(text_of(cell, "reproducer"))
                             : replayed       ? data_path(fixture)
                             : review->random ? NULL
                                              : g_strjoin("/", arch, name, profile, NULL);
    if (!input || !example_of(cell))
        return;
    append_flag(words, "", input);
    append_guest_flags(words);
    g_autofree char *inspect =
        inspect_command(words->str, "", column, number_of(example_of(cell), "first"));
    set_text(cell, "inspect", inspect);
}

void review_add_commands(const struct review *review, json_t *results)
{
    json_t *cell;
    size_t i;
    json_array_foreach (results_cells(results), i, cell)
        if (cell_is_unexpected(cell))
            add_commands(review, cell);
}

/* Faults get an excerpt for each function. What is inherent, or has no tables, gets one in all. */
static bool is_first_of_its_sort(struct review *review, const json_t *cell, const json_t *mismatch)
{
    const char *blame = text_of(mismatch, "blame");
    bool common = g_str_equal(blame, "method") || g_str_equal(blame, "no-tables");
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&review->lock);
    return g_hash_table_add(review->excerpted,
                            g_strjoin(" ", text_of(cell, "arch"), text_of(cell, "unwinder"),
                                      text_of(mismatch, "cause"),
                                      common ? "" : text_of(mismatch, "function"), NULL));
}

static bool review_cell(struct review *review, json_t *cell, const char *recording, GError **error)
{
    json_t *example = !review->updating && cell_is_unexpected(cell) ? example_of(cell) : NULL;
    json_t *mismatch;
    size_t i;
    json_array_foreach (json_object_get(cell, "mismatches"), i, mismatch)
        if (review->excerpts &&
            (is_first_of_its_sort(review, cell, mismatch) || mismatch == example) &&
            !attach_excerpt(cell, mismatch, recording, review->judge, error))
            return false;
    return !example || !review->keep_directory ||
           attach_reproducer(cell, example, recording, review->judge, review->keep_directory,
                             error);
}

bool review_job(void *data, json_t *results, const char *recording, GError **error)
{
    struct review *review = data;
    json_t *cell;
    size_t i;
    if (!expectations_apply(review->expectations, results, error))
        return false;
    json_array_foreach (results_cells(results), i, cell)
        if (!review_cell(review, cell, recording, error))
            return false;
    return true;
}
