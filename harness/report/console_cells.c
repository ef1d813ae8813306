#include "harness/report/console.h"

#include "harness/results/results.h"
#include "harness/support/terminal.h"

#include <inttypes.h>

#define MAX_MISMATCHES_SHOWN 12
#define LINE_WIDTH 80

static void print_mismatch(const json_t *mismatch, bool blamed)
{
    g_autofree char *function = printable(text_of(mismatch, "function"));
    g_autofree char *module = printable(text_of(mismatch, "module"));
    printf("  %9" PRIu64 "  %s (%s): %s, from snapshot %" PRIu64 "\n",
           number_of(mismatch, "snapshots"), function, module, text_of(mismatch, "kind"),
           number_of(mismatch, "first"));
    if (blamed)
        printf("%13sblame: %s, cause: %s\n", "", text_of(mismatch, "blame"),
               text_of(mismatch, "cause"));
}

static bool has_truth(const json_t *cell)
{
    return !json_is_false(json_object_get(cell, "truth"));
}

static enum colour colour_of(const json_t *cell)
{
    if (number_of(cell, "exact") == number_of(cell, "snapshots"))
        return COLOUR_GREEN;
    return cell_is_unexpected(cell) ? COLOUR_RED : COLOUR_YELLOW;
}

static void print_agreement(const json_t *cell)
{
    uint64_t agreeing = number_of(cell, "agreeing"), all = number_of(cell, "snapshots");
    g_autofree char *share = percentage(agreeing, all);
    print_coloured(colour_of(cell), "%s agree", share);
    printf(" (%" PRIu64 " of %" PRIu64 " snapshots)", agreeing, all);
    if (number_of(cell, "unjudged"))
        printf(", %" PRIu64 " not compared", number_of(cell, "unjudged"));
    printf("\n");
    if (number_of(cell, "recorded_chains") && g_str_equal(text_of(cell, "unwinder"), "fp"))
        printf("  %" PRIu64 " of %" PRIu64 " are the chain that the kernel recorded\n",
               number_of(cell, "as_recorded"), number_of(cell, "recorded_chains"));
}

static void print_lack_of_truth(const json_t *cell)
{
    json_t *missing = json_object_get(cell, "missing"), *count;
    const char *path;
    printf("There is no truth: each unwinder is compared with the chain that most of the\n"
           "DWARF unwinders give, and all of them may be wrong.\n");
    json_object_foreach (missing, path, count) {
        g_autofree char *safe = printable(path);
        print_coloured(COLOUR_YELLOW,
                       "%" PRIu64 " chains are compared only up to %s: it is missing\n",
                       number_of(missing, path), safe);
    }
}

static void print_counts(const json_t *cell)
{
    uint64_t exact = number_of(cell, "exact"), all = number_of(cell, "snapshots");
    g_autofree char *share = percentage(exact, all);
    print_coloured(colour_of(cell), "%s exact", share);
    printf(" (%" PRIu64 " of %" PRIu64 " snapshots, %" PRIu64 " of %" PRIu64 " instructions)",
           exact, all, number_of(cell, "exact_instructions"), number_of(cell, "instructions"));
    if (number_of(cell, "unjudged"))
        printf(", %" PRIu64 " unjudged", number_of(cell, "unjudged"));
    if (number_of(cell, "stride"))
        printf(", one instruction in %" PRIu64, number_of(cell, "stride"));
    printf("%s\n", g_str_equal(text_of(cell, "source"), "replay") ? ", replayed" : "");
}

static void print_cell(const json_t *cell)
{
    g_autofree char *column = printable(text_of(cell, "unwinder"));
    g_autofree char *reason = printable(text_of(cell, "reason"));
    g_autofree char *inspect = printable(text_of(cell, "inspect"));
    const json_t *mismatches = json_object_get(cell, "mismatches"), *mismatch;
    /* What is expected of frame pointers would only bury the rest. */
    size_t shown = cell_is_unexpected(cell) ? MAX_MISMATCHES_SHOWN : 0, i;
    print_coloured(COLOUR_BOLD, "%s %s: ", text_of(cell, "arch"), column);
    if (number_of(cell, "snapshots"))
        (has_truth(cell) ? print_counts : print_agreement)(cell);
    else
        printf("%s: %s\n", text_of(cell, "status"), reason);
    json_array_foreach (mismatches, i, mismatch)
        if (i < shown)
            print_mismatch(mismatch, has_truth(cell));
    if (shown && json_array_size(mismatches) > shown)
        printf("  and %zu more culprits, which --json lists\n",
               json_array_size(mismatches) - shown);
    if (shown && inspect[0])
        printf("  inspect: %s\n", inspect);
}

void print_cells(const json_t *results)
{
    const json_t *cell = json_array_get(results_cells(results), 0);
    size_t i;
    if (!has_truth(cell) && !number_of(cell, "snapshots")) {
        bool skipped = g_str_equal(text_of(cell, "status"), "skip");
        printf("There is no truth, and nothing was compared%s%s.\n", skipped ? ":\n" : "",
               skipped ? text_of(cell, "reason") : "");
        return;
    }
    if (!has_truth(cell))
        print_lack_of_truth(cell);
    json_array_foreach (results_cells(results), i, cell)
        print_cell(cell);
    print_tools(results);
}

static void print_differences(const json_t *results)
{
    const char *arch, *tool;
    json_t *tools, *version;
    json_object_foreach (json_object_get(results, "tools_by_arch"), arch, tools) {
        const json_t *then = json_object_get(json_object_get(results, "baseline_tools"), arch);
        json_object_foreach (tools, tool, version) {
            const char *now = text_of(tools, tool);
            g_autofree char *line = NULL;
            if (json_object_get(then, tool))
                line = g_strdup_printf("%s: %s is %s, but the baseline was made with %s", arch,
                                       tool, now, text_of(then, tool));
            else if (!json_equal(version, json_object_get(json_object_get(results, "tools"), tool)))
                line = g_strdup_printf("%s: %s %s", arch, tool, now);
            g_autofree char *safe = line ? printable(line) : NULL;
            if (safe)
                print_coloured(json_object_get(then, tool) ? COLOUR_YELLOW : COLOUR_NONE, "%s\n",
                               safe);
        }
    }
}

void print_tools(const json_t *results)
{
    json_t *tools = json_object_get(results, "tools"), *unused;
    const char *tool;
    int column = 0;
    json_object_foreach (tools, tool, unused) {
        g_autofree char *both = g_strjoin(" ", tool, text_of(tools, tool), NULL);
        g_autofree char *safe = printable(both);
        bool wraps = column && column + (int)strlen(safe) + 3 > LINE_WIDTH;
        int printed = printf("%s%s", !column ? "Tools: " : wraps ? ",\n       " : ", ", safe);
        column = wraps ? printed : column + printed;
    }
    if (column)
        printf("\n");
    print_differences(results);
}
