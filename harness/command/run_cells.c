#include "harness/command/run_cells.h"

#include "harness/command/guest_flags.h"
#include "harness/command/input.h"
#include "harness/command/inspect_command.h"
#include "harness/command/judging.h"
#include "harness/suite/random.h"
#include "harness/suite/replayed.h"
#include "harness/support/files.h"

/* The operand and flags that give the cell's recording again, or NULL for a random program's. */
static char *input_words(const struct finishing *finishing, const struct cell *cell)
{
    if (finishing->random)
        return NULL;
    GString *words = g_string_new(NULL);
    g_autofree char *fixture =
        g_strdup_printf("fixtures/replay/%s/%s.swr", cell->arch, cell->test_case);
    g_autofree char *input = cell_is_freestanding(cell)
                                 ? data_path(fixture)
                                 : g_strjoin("/", cell->arch, cell->test_case, cell->profile, NULL);
    append_flag(words, "", input);
    if (cell->source == SOURCE_LIVE)
        append_guest_flags(words);
    return g_string_free(words, false);
}

/* Most cells need none, since their names say all. */
static void add_arguments(const struct finishing *finishing, struct cell *cell)
{
    g_autofree char *words = cell->mismatches || cell->flaws ? input_words(finishing, cell) : NULL;
    g_autofree char *plain = g_strdup_printf("%s/%s/%s --unwinder %s", cell->arch, cell->test_case,
                                             cell->profile, cell->unwinder);
    const char *arguments = words ? explain_arguments(cell, words, "") : NULL;
    cell->arguments = g_strcmp0(arguments, plain) ? arguments : NULL;
}

static void add_commands(const struct finishing *finishing, struct cell *cell)
{
    const char *arch = cell->arch, *name = cell->test_case, *profile = cell->profile;
    bool replayed = cell_is_freestanding(cell);
    g_autoptr(GString) reproduce = g_string_new(own_command()), saved = g_string_new(NULL);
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

    append_flag(saved, "", cell->reproducer);
    g_autofree char *words = cell->reproducer ? g_strdup(saved->str) : input_words(finishing, cell);
    bool repeatable = cell->reproducer || cell->source == SOURCE_REPLAY || !cell->threaded;
    cell->inspect = words ? inspect_command(cell, words, "", repeatable) : NULL;
}

void add_commands_to_cells(const struct finishing *finishing, struct results *results)
{
    FOR_EACH (struct cell, cell, results->cells) {
        add_arguments(finishing, cell);
        if (cell_is_unexpected(cell))
            add_commands(finishing, cell);
    }
}

/* Faults get an excerpt for each function. What is inherent, or has no tables, gets one in all. */
static bool is_first_of_its_sort(struct finishing *finishing, const struct cell *cell,
                                 const struct mismatch_key *key)
{
    bool common =
        key->blame == BLAME_METHOD || key->blame == BLAME_NO_TABLES || key->blame == BLAME_PERF;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&finishing->lock);
    return g_hash_table_add(finishing->excerpted,
                            g_strjoin(" ", cell->arch, cell->unwinder, cause_names[key->cause],
                                      common ? "" : key->function,
                                      is_flaw(key->kind) ? kind_names[key->kind] : "", NULL));
}

static bool finish_cell(struct finishing *finishing, struct cell *cell, const char *recording,
                        GError **error)
{
    struct mismatch *example =
        !finishing->updating && cell_is_unexpected(cell) ? example_of(cell) : NULL;
    g_autoptr(GPtrArray) faults = finishing->excerpts ? cell_faults(cell) : NULL;
    FOR_EACH (struct mismatch, mismatch, faults)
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
