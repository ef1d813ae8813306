#include "harness/report/summary.h"

#include "harness/report/headline_text.h"
#include "harness/results/naming.h"
#include "harness/suite/cell_facts.h"
#include "harness/worker/columns.h"

#define MAX_LISTED 8
#define ADD_LINE(lines, ...) g_ptr_array_add(lines, (char *)intern_printf(__VA_ARGS__))

const char *marked_arch(const struct results *results, const char *arch)
{
    return intern_printf("%s%s", arch, uses_port(&results->tools, arch, NULL) ? " †" : "");
}

const char *describe_totals(const struct totals *totals)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%" PRIu64 " cell%s", totals->cells, totals->cells == 1 ? "" : "s");
    for (size_t i = 0, listed = 0; i < CELL_STATUS_COUNT; i++)
        if (totals->statuses[i])
            g_string_append_printf(text, "%s %" PRIu64 " %s", listed++ ? "," : ":",
                                   totals->statuses[i], status_names[i]);
    return intern_text(text->str);
}

GPtrArray *summarise_ports(const struct results *results)
{
    GPtrArray *notes = g_ptr_array_new();
    FOR_EACH (const struct arch_versions, tools, results->tools.by_arch) {
        bool emulator = uses_port(&results->tools, tools->arch, "qemu");
        bool library = uses_port(&results->tools, tools->arch, "libunwind");
        if (emulator || library)
            ADD_LINE(notes, "† On %s, %s, and not upstream's.", tools->arch,
                     emulator && library ? "QEMU and libunwind are stepwind's ports"
                     : emulator          ? "QEMU is stepwind's port"
                                         : "libunwind is stepwind's port");
    }
    return notes;
}

const char *describe_old_baselines(const struct totals *totals)
{
    if (!totals->old_baseline)
        return NULL;
    return intern_printf("%" PRIu64
                         " cells have a baseline of an older format. It doesn't pin flaws or how "
                         "many snapshots are unjudged, and pins nothing of %" PRIu64 " of them, "
                         "whose case, profile or unwinder is newer. To pin all, run again with "
                         "--update-baseline, and with no --case or --shard.",
                         totals->old_baseline, totals->unpinned);
}

const char *describe_allowed(const struct totals *totals)
{
    return intern_printf("%" PRIu64
                         " cell%s changed, and not for the worse. --update-baseline pins that.",
                         totals->allowed, totals->allowed == 1 ? "" : "s");
}

static void add_list(GPtrArray *lines, const GPtrArray *list, unsigned skipped,
                     const char *describe(const void *item))
{
    for (unsigned i = skipped; i < MIN(list_length(list), MAX_LISTED); i++)
        g_ptr_array_add(lines, (char *)describe(list->pdata[i]));
    if (list_length(list) > MAX_LISTED)
        ADD_LINE(lines, "and %u more", list->len - MAX_LISTED);
}

static const char *describe_substitution(const void *item)
{
    const struct substitution *substitution = item;
    return intern_printf("The mirror no longer has %s %s, so set-up took %s.",
                         substitution->package, substitution->locked, substitution->taken);
}

GPtrArray *summarise_drift(const struct results *results)
{
    GPtrArray *notes = g_ptr_array_new();
    const GPtrArray *substituted = results->tools.substituted;
    uint64_t cells = 0;
    add_list(notes, substituted, 0, describe_substitution);
    FOR_EACH (const struct cell, cell, results->cells)
        cells += cell->drift != NULL;
    if (cells)
        ADD_LINE(
            notes,
            "%" PRIu64
            " cell%s drifted with those tools, which fails nothing. `ci/setup.sh --renew-lock` and "
            "--update-baseline pin them again.",
            cells, cells == 1 ? " has" : "s have");
    return notes;
}

static void note_count(GPtrArray *notes, uint64_t count, const char *what)
{
    if (count)
        ADD_LINE(notes, "%s: %" PRIu64 ".", what, count);
}

GPtrArray *summarise_notes(const struct results *results)
{
    g_auto(headline) headline = headline_of(results->cells);
    GPtrArray *notes = summarise_headline(&headline);
    g_ptr_array_extend_and_steal(notes, summarise_ports(results));
    struct totals totals = cells_total(results->cells);
    bool signals = false;
    uint64_t replayed = 0;
    FOR_EACH (const struct cell, cell, results->cells) {
        replayed += cell->source == SOURCE_REPLAY && cell_is_judged(cell);
        signals = signals || cell_concerns_signals(cell);
    }
    FOR_EACH (const struct arch_versions, then, results->baseline_tools) {
        FOR_EACH_VERSION (tool, &then->versions) {
            const char *now = arch_version(results->tools.by_arch, then->arch, tool->name);
            ADD_LINE(notes, "On %s, %s is %s, and the baseline was made with %s.", then->arch,
                     tool->name, now ? now : "", tool->version);
        }
    }
    g_ptr_array_extend_and_steal(notes, summarise_drift(results));
    if (signals)
        ADD_LINE(notes, SIGNAL_NOTE);
    note_count(notes, replayed, "Cells replayed from recordings, and not run live");
    note_count(notes, totals.statuses[CELL_SKIP], "Cells skipped, which count in no share");
    note_count(notes, totals.strided,
               "Cells that judge instructions at a stride, and not every one");
    note_count(notes, totals.cut, "Cells whose copy of the stack is cut, as perf cuts it");
    if (describe_unjudged(results->cells)[0])
        ADD_LINE(notes, "Walks left unjudged: %s.", describe_unjudged(results->cells));
    note_count(notes, totals.scores.repaired,
               "Walks that are exact only because a wrong row of CFI was repaired");
    note_count(notes, totals.scores.flawed,
               "Exact walks with a flaw in their registers, marks or ending");
    if (totals.allowed)
        ADD_LINE(notes, "%s", describe_allowed(&totals));
    if (totals.old_baseline)
        ADD_LINE(notes, "%s", describe_old_baselines(&totals));
    return notes;
}

static const char *describe_any_loss(const void *loss)
{
    return describe_loss(loss);
}

void add_losses(GPtrArray *lines, const struct cell *cell, unsigned skipped)
{
    add_list(lines, cell->losses, skipped, describe_any_loss);
}

static const char *describe_change(const void *item)
{
    const struct change *change = item;
    return intern_printf("%s%s: %" PRIu64 ", and the baseline has %" PRIu64 "%s",
                         change->tool ? intern_printf("drift with %s: ", change->tool) : "",
                         change->entry, change->found, change->expected,
                         change->name ? intern_printf(", in %s", change->name) : "");
}

static const char *describe_mismatch(const void *item)
{
    const struct mismatch *mismatch = item;
    const struct mismatch_key *key = &mismatch->key;
    return intern_printf("%" PRIu64 " %s in %s (%s); blame: %s, cause: %s", mismatch->snapshots,
                         kind_names[key->kind], key->name, key->module, blame_names[key->blame],
                         cause_names[key->cause]);
}

void add_reason_and_changes(GPtrArray *lines, const struct cell *cell, unsigned skipped_lines)
{
    g_auto(GStrv) reason = g_strsplit(cell->reason ? cell->reason : "", "\n", -1);
    for (unsigned i = skipped_lines; i < g_strv_length(reason); i++)
        ADD_LINE(lines, "%s", reason[i]);
    /* The reason tells of the first. */
    add_losses(lines, cell, 1);
    add_list(lines, cell->changes, 0, describe_change);
    add_list(lines, cell->drift, 0, describe_change);
}

static void add_caveats(GPtrArray *lines, const struct results *results, const struct cell *cell)
{
    const struct column *column = builtin_column(cell->unwinder);
    if (cell->source == SOURCE_REPLAY)
        ADD_LINE(lines, "Replayed from a recording, and not run live.");
    if (uses_port(&results->tools, cell->arch, "qemu"))
        ADD_LINE(lines, "QEMU for %s is stepwind's port.", cell->arch);
    if (column && column->library && uses_port(&results->tools, cell->arch, column->library))
        ADD_LINE(lines, "%s for %s is stepwind's port.", column->library, cell->arch);
    if (cell->unpinned)
        ADD_LINE(lines, "Not pinned: its baseline is older than its case, profile or unwinder.");
    if (cell->stride > 1)
        ADD_LINE(lines, "One instruction in %" PRIu64 " is judged.", cell->stride);
    if (cell_is_unexpected(cell) && cell_concerns_signals(cell))
        ADD_LINE(lines, SIGNAL_NOTE);
}

GPtrArray *cell_lines(const struct results *results, const struct cell *cell)
{
    GPtrArray *lines = g_ptr_array_new();
    add_reason_and_changes(lines, cell, !cell_is_judged(cell));
    g_autoptr(GPtrArray) all = cell_faults(cell), faults = by_function(all);
    if (cell_is_unexpected(cell) && !cell->losses)
        add_list(lines, faults, 0, describe_mismatch);
    if (cell->status != CELL_SKIP)
        add_caveats(lines, results, cell);
    if (cell->reproduce)
        ADD_LINE(lines, "reproduce: %s", cell->reproduce);
    if (cell->inspect)
        ADD_LINE(lines, "inspect: %s", cell->inspect);
    if (cell->reproducer)
        ADD_LINE(lines, "reproducer: %s", cell->reproducer);
    return lines;
}
