#include "harness/command/review.h"

#include "harness/command/guest_flags.h"
#include "harness/command/input.h"
#include "harness/command/judging.h"
#include "harness/report/results.h"
#include "harness/suite/random.h"
#include "harness/support/files.h"

/* The change or mismatch to start with, or NULL. */
static const json_t *example_of(const json_t *cell)
{
    const json_t *change;
    size_t i;
    json_array_foreach (json_object_get(cell, "changes"), i, change)
        if (json_object_get(change, "first"))
            return change;
    return json_array_get(json_object_get(cell, "mismatches"), 0);
}

static void set_command(json_t *cell, const char *key, const char *command)
{
    g_autofree char *valid = g_utf8_make_valid(command, -1);
    json_object_set_new(cell, key, json_string(valid));
}

static void add_commands(const struct review *review, json_t *cell)
{
    const char *arch = text_of(cell, "arch"), *name = text_of(cell, "case");
    const char *profile = text_of(cell, "profile"), *unwinder = text_of(cell, "unwinder");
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
    append_judging_flags(reproduce, unwinder);
    append_guest_flags(reproduce);
    g_string_append(reproduce, review->flags);
    set_command(cell, "reproduce", reproduce->str);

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
        inspect_command(words->str, "", unwinder, number_of(example_of(cell), "first"));
    set_command(cell, "inspect", inspect);
}

void review_add_commands(const struct review *review, json_t *results)
{
    json_t *cell;
    size_t i;
    json_array_foreach (results_cells(results), i, cell)
        if (cell_is_unexpected(cell))
            add_commands(review, cell);
}

bool review_job(void *data, json_t *results, const char *recording, GError **error)
{
    struct review *review = data;
    (void)recording;
    return expectations_apply(review->expectations, results, error);
}
