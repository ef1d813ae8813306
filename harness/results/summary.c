#include "harness/results/summary.h"

#include "harness/worker/columns.h"

#include <inttypes.h>

json_t *member_of(json_t *object, const char *key)
{
    if (!json_is_object(json_object_get(object, key)))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

void add_count(json_t *sums, const char *key, uint64_t amount)
{
    json_object_set_new(sums, key,
                        json_integer((json_int_t)number_of(sums, key) + (json_int_t)amount));
}

bool uses_port(const json_t *results, const char *arch, const char *tool)
{
    json_t *tools = results_tools(results, arch), *unused;
    const char *name;
    json_object_foreach (tools, name, unused)
        if ((!tool || g_str_equal(name, tool)) && strstr(text_of(tools, name), "stepwind's"))
            return true;
    return false;
}

char *marked_arch(const json_t *results, const char *arch)
{
    return g_strconcat(arch, uses_port(results, arch, NULL) ? " †" : "", NULL);
}

char *arch_label(const json_t *results, const json_t *row, const char *arch)
{
    uint64_t cells = 0, replayed = 0;
    const char *unwinder;
    const json_t *sums;
    json_object_foreach ((json_t *)row, unwinder, sums) {
        cells += number_of(sums, "cells") - number_of(sums, "skip");
        replayed += number_of(sums, "replayed");
    }
    const char *source = replayed < cells ? " (partly replayed)" : " (replayed)";
    g_autofree char *marked = marked_arch(results, arch);
    return g_strconcat(marked, replayed ? source : "", NULL);
}

static void add_counts(json_t *sums, const json_t *cell, const char *key)
{
    json_t *counts = json_object_get(cell, key), *unused;
    const char *name;
    json_object_foreach (counts, name, unused)
        add_count(member_of(sums, key), name, number_of(counts, name));
}

void add_cell_to_sums(json_t *sums, const json_t *cell)
{
    static const char *const counts[] = {"snapshots", "exact", "unjudged", "instructions",
                                         "exact_instructions"};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        add_count(sums, counts[i], number_of(cell, counts[i]));
    add_counts(sums, cell, "frames");
    add_counts(sums, cell, "endings");
    add_count(sums, "cells", 1);
    add_count(sums, text_of(cell, "status"), 1);
    if (cell_is_unexpected(cell))
        add_count(sums, "unexpected", 1);
    if (cell_is_replayed(cell) && !cell_is_skipped(cell))
        add_count(sums, "replayed", 1);
}

json_t *summarise_columns(const json_t *results)
{
    json_auto_t *seen = json_object();
    json_t *columns = json_object();
    const json_t *cell;
    size_t i;
    json_array_foreach (results_cells(results), i, cell)
        member_of(seen, text_of(cell, "unwinder"));
    for (i = 0; builtin_columns[i].name; i++)
        if (json_object_get(seen, builtin_columns[i].name))
            member_of(columns, builtin_columns[i].name);
    json_object_update_missing(columns, seen);
    return columns;
}

json_t *summarise_matrix(const json_t *results)
{
    json_t *matrix =
        json_pack("{s{} s{} so}", "rows", "totals", "columns", summarise_columns(results));
    const json_t *cell;
    size_t i;
    json_array_foreach (results_cells(results), i, cell) {
        const char *arch = text_of(cell, "arch"), *unwinder = text_of(cell, "unwinder");
        add_cell_to_sums(member_of(member_of(member_of(matrix, "rows"), arch), unwinder), cell);
        add_cell_to_sums(member_of(matrix, "totals"), cell);
    }
    return matrix;
}

char *describe_totals(const json_t *sums)
{
    static const char *const statuses[] = {"pass", "xfail", "skip", "fail", "xpass", "error"};
    GString *text = g_string_new(NULL);
    uint64_t cells = number_of(sums, "cells");
    g_string_printf(text, "%" PRIu64 " cell%s", cells, cells == 1 ? "" : "s");
    for (size_t i = 0, listed = 0; i < G_N_ELEMENTS(statuses); i++)
        if (number_of(sums, statuses[i]))
            g_string_append_printf(text, "%s %" PRIu64 " %s", listed++ ? "," : ":",
                                   number_of(sums, statuses[i]), statuses[i]);
    return g_string_free(text, false);
}

json_t *summarise_ports(const json_t *results)
{
    json_t *notes = json_array(), *unused;
    const char *arch;
    json_object_foreach (json_object_get(results, "tools_by_arch"), arch, unused) {
        bool emulator = uses_port(results, arch, "qemu");
        bool library = uses_port(results, arch, "libunwind");
        if (emulator || library)
            json_array_append_new(
                notes, json_sprintf("† On %s, %s, and not upstream's.", arch,
                                    emulator && library ? "QEMU and libunwind are stepwind's ports"
                                    : emulator          ? "QEMU is stepwind's port"
                                                        : "libunwind is stepwind's port"));
    }
    return notes;
}

static void note_other_tools(json_t *notes, const json_t *results)
{
    const char *arch, *tool;
    json_t *tools, *unused;
    json_object_foreach (json_object_get(results, "baseline_tools"), arch, tools)
        json_object_foreach (tools, tool, unused)
            json_array_append_new(
                notes,
                json_sprintf("On %s, %s is %s, and the baseline was made with %s.", arch, tool,
                             text_of(results_tools(results, arch), tool), text_of(tools, tool)));
}

static void note_count(json_t *notes, uint64_t count, const char *what)
{
    if (count)
        json_array_append_new(notes, json_sprintf("%s: %" PRIu64 ".", what, count));
}

static bool walks_absent_pointers(const json_t *cell)
{
    return g_strv_contains((const char *[]){"fp", "fp+", NULL}, text_of(cell, "unwinder")) &&
           !g_str_equal(text_of(cell, "profile"), "fp") && cell_is_judged(cell);
}

json_t *summarise_notes(const json_t *results)
{
    json_t *notes = summarise_ports(results);
    uint64_t replayed = 0, skipped = 0, strided = 0, cut = 0, unjudged = 0;
    bool signals = false, without_pointers = false;
    const json_t *cell;
    size_t i;
    json_array_foreach (results_cells(results), i, cell) {
        replayed += cell_is_replayed(cell) && cell_is_judged(cell);
        skipped += cell_is_skipped(cell);
        strided += number_of(cell, "stride") > 1;
        cut += number_of(cell, "stack_size") > 0;
        unjudged += number_of(cell, "unjudged");
        without_pointers = without_pointers || walks_absent_pointers(cell);
        signals = signals || cell_concerns_signals(cell);
    }
    note_other_tools(notes, results);
    if (without_pointers)
        json_array_append_new(notes, json_string("The frame-pointer walks' shares include profiles "
                                                 "that don't ask for frame pointers."));
    if (signals)
        json_array_append_new(notes, json_string(SIGNAL_NOTE));
    note_count(notes, replayed, "Cells replayed from recordings, and not run live");
    note_count(notes, skipped, "Cells skipped, which count in no share");
    note_count(notes, strided, "Cells that judge instructions at a stride, and not every one");
    note_count(notes, cut, "Cells whose copy of the stack is cut, as perf cuts it");
    note_count(notes, unjudged, "Walks left unjudged, in switches of context");
    return notes;
}
