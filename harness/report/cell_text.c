/* What can be said of one cell. */
#include "harness/results/summary.h"

#include "harness/suite/catalogue.h"
#include "harness/suite/replayed.h"
#include "harness/support/process.h"
#include "harness/worker/columns.h"

#include <inttypes.h>

#define MAX_LISTED 8
#define LAST_RANK 999

static const struct catalogue *suite(void)
{
    static const struct catalogue *catalogue;
    static struct catalogue empty;
    if (!catalogue && !(catalogue = catalogue_load(NULL, NULL))) {
        empty = (struct catalogue){g_ptr_array_new(), g_ptr_array_new()};
        catalogue = &empty;
    }
    return catalogue;
}

static unsigned profile_rank(const char *name)
{
    for (unsigned i = 0; i < suite()->profiles->len; i++)
        if (g_str_equal(((const struct profile *)suite()->profiles->pdata[i])->name, name))
            return i;
    return LAST_RANK;
}

/* `check` names a cell after the user's file, and gives it no command that runs it again. */
static const struct test_case *case_of(const json_t *cell)
{
    const char *name = text_of(cell, "case");
    if (json_object_get(cell, "inspect") && !json_object_get(cell, "reproduce"))
        return NULL;
    for (unsigned i = 0; i < suite()->cases->len; i++)
        if (g_str_equal(((const struct test_case *)suite()->cases->pdata[i])->name, name))
            return suite()->cases->pdata[i];
    return NULL;
}

char *cell_order(const json_t *cell)
{
    const char *arch = text_of(cell, "arch"), *profile = text_of(cell, "profile");
    const char *unwinder = text_of(cell, "unwinder");
    unsigned row = 0, column = 0;
    while (architectures[row] && !g_str_equal(architectures[row]->name, arch))
        row++;
    while (builtin_columns[column].name && !g_str_equal(builtin_columns[column].name, unwinder))
        column++;
    return g_strdup_printf("%03u%s\1%03u%s\1%s\1%03u%s", row, arch, profile_rank(profile), profile,
                           text_of(cell, "case"), column, unwinder);
}

bool cell_is_skipped(const json_t *cell)
{
    return g_str_equal(text_of(cell, "status"), "skip");
}

bool cell_is_replayed(const json_t *cell)
{
    return g_str_equal(text_of(cell, "source"), "replay");
}

static bool mentions_signals(const char *text)
{
    return text && (strstr(text, "signal") || strstr(text, "vdso") || strstr(text, "trampoline"));
}

bool cell_concerns_signals(const json_t *cell)
{
    const struct test_case *test_case = case_of(cell);
    g_autofree char *tags = test_case ? case_value(test_case, "tags", NULL) : NULL;
    const json_t *mismatch;
    size_t i;
    json_array_foreach (json_object_get(cell, "mismatches"), i, mismatch)
        if (mentions_signals(text_of(mismatch, "cause")))
            return true;
    return cell_is_judged(cell) && mentions_signals(tags);
}

char *cell_purpose(const json_t *cell)
{
    const struct test_case *test_case = case_of(cell);
    return test_case ? case_value(test_case, "purpose", NULL) : NULL;
}

bool cell_is_of_suite(const json_t *cell)
{
    const char *profile = text_of(cell, "profile");
    return cell_is_replayed(cell) ? g_str_equal(profile, REPLAYED_PROFILE)
                                  : case_of(cell) && profile_rank(profile) != LAST_RANK;
}

char *cell_headline(const json_t *cell)
{
    const char *reason = text_of(cell, "reason");
    if (!cell_is_judged(cell))
        return g_strndup(reason, strcspn(reason, "\n"));
    g_autofree char *share = percentage(number_of(cell, "exact"), number_of(cell, "snapshots"));
    return g_strdup_printf("%s exact (%" PRIu64 " of %" PRIu64 " snapshots)%s", share,
                           number_of(cell, "exact"), number_of(cell, "snapshots"),
                           cell_is_replayed(cell) ? ", replayed" : "");
}

char *describe_change(const json_t *change)
{
    return g_strdup_printf("%s: %" PRIu64 ", and the baseline has %" PRIu64,
                           text_of(change, "entry"), number_of(change, "found"),
                           number_of(change, "expected"));
}

static char *describe_mismatch(const json_t *mismatch)
{
    return g_strdup_printf("%" PRIu64 " %s in %s (%s); blame: %s, cause: %s",
                           number_of(mismatch, "snapshots"), text_of(mismatch, "kind"),
                           text_of(mismatch, "function"), text_of(mismatch, "module"),
                           text_of(mismatch, "blame"), text_of(mismatch, "cause"));
}

static void add_list(GPtrArray *lines, const json_t *list, char *describe(const json_t *item))
{
    size_t count = json_array_size(list);
    for (size_t i = 0; i < MIN(count, MAX_LISTED); i++)
        g_ptr_array_add(lines, describe(json_array_get(list, i)));
    if (count > MAX_LISTED)
        g_ptr_array_add(lines, g_strdup_printf("and %zu more", count - MAX_LISTED));
}

static void add_caveats(GPtrArray *lines, const json_t *results, const json_t *cell)
{
    const char *arch = text_of(cell, "arch");
    if (cell_is_replayed(cell))
        arguments_add(lines, "Replayed from a recording, and not run live.", NULL);
    if (uses_port(results, arch, "qemu"))
        g_ptr_array_add(lines, g_strdup_printf("QEMU for %s is stepwind's port.", arch));
    if (g_str_has_prefix(text_of(cell, "unwinder"), "libunwind") &&
        uses_port(results, arch, "libunwind"))
        g_ptr_array_add(lines, g_strdup_printf("libunwind for %s is stepwind's port.", arch));
    if (number_of(cell, "stride") > 1)
        g_ptr_array_add(lines, g_strdup_printf("One instruction in %" PRIu64 " is judged.",
                                               number_of(cell, "stride")));
    if (cell_is_unexpected(cell) && cell_concerns_signals(cell))
        arguments_add(lines, SIGNAL_NOTE, NULL);
}

GPtrArray *cell_lines(const json_t *results, const json_t *cell)
{
    static const char *const commands[] = {"reproduce", "inspect", "reproducer"};
    GPtrArray *lines = arguments_new();
    g_auto(GStrv) reason = g_strsplit(text_of(cell, "reason"), "\n", -1);
    if (reason[0])
        arguments_add_all(lines, reason + !cell_is_judged(cell));
    add_list(lines, json_object_get(cell, "changes"), describe_change);
    if (cell_is_unexpected(cell))
        add_list(lines, json_object_get(cell, "mismatches"), describe_mismatch);
    if (!cell_is_skipped(cell))
        add_caveats(lines, results, cell);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (text_of(cell, commands[i])[0])
            g_ptr_array_add(lines, g_strjoin(": ", commands[i], text_of(cell, commands[i]), NULL));
    return lines;
}
