/* The one reader and the one writer of results as JSON. */
#include "harness/results/results.h"

#include "harness/results/audited.h"
#include "harness/results/benchmark.h"
#include "harness/results/naming.h"
#include "harness/support/files.h"

static const struct field count_field = {NULL, COUNT_AT(struct named_count, count)};

static const struct field part_fields[] = {
    {"name", TEXT_AT(struct mismatch, key.name), REQUIRED},
    {"snapshots", COUNT_AT(struct mismatch, snapshots), REQUIRED},
    {"first", COUNT_AT(struct mismatch, first)},
    {"instructions", COUNT_AT(struct mismatch, instructions)},
    {"address", ADDRESS_AT(struct mismatch, address)},
    {0},
};

static const struct field mismatch_fields[] = {
    {"kind", ENUM_AT(struct mismatch, key.kind, kind_names), REQUIRED},
    {"blame", ENUM_AT(struct mismatch, key.blame, blame_names), REQUIRED},
    {"cause", ENUM_AT(struct mismatch, key.cause, cause_names), REQUIRED},
    {"module", TEXT_AT(struct mismatch, key.module), REQUIRED},
    {"function", TEXT_AT(struct mismatch, key.function), REQUIRED},
    {"name", TEXT_AT(struct mismatch, key.name)},
    {"snapshots", COUNT_AT(struct mismatch, snapshots), REQUIRED},
    {"first", COUNT_AT(struct mismatch, first)},
    {"instructions", COUNT_AT(struct mismatch, instructions)},
    {"address", ADDRESS_AT(struct mismatch, address)},
    {"outer", FLAG_AT(struct mismatch, outer), UNLESS_ZERO},
    {"excerpt", TEXT_AT(struct mismatch, excerpt)},
    {"parts", LIST_AT(struct mismatch, parts, struct mismatch, part_fields), UNLESS_ZERO,
     .noun = "part"},
    {0},
};

static const struct field loss_fields[] = {
    {"reason", TEXT_AT(struct loss, reason), REQUIRED},
    {"module", TEXT_AT(struct loss, module), REQUIRED},
    {"function", TEXT_AT(struct loss, function), REQUIRED},
    {"name", TEXT_AT(struct loss, name)},
    {"address", ADDRESS_AT(struct loss, address), REQUIRED},
    {"snapshots", COUNT_AT(struct loss, snapshots), REQUIRED},
    {"first", COUNT_AT(struct loss, first), REQUIRED},
    {0},
};

static const struct field coverage_fields[] = {
    {"module", TEXT_AT(struct module_coverage, module), REQUIRED},
    {"functions", COUNT_AT(struct module_coverage, functions)},
    {"functions_run", COUNT_AT(struct module_coverage, functions_run)},
    {"instructions", COUNT_AT(struct module_coverage, instructions)},
    {"instructions_run", COUNT_AT(struct module_coverage, instructions_run)},
    {0},
};

static const struct field change_fields[] = {
    {"entry", TEXT_AT(struct change, entry), REQUIRED},
    {"expected", COUNT_AT(struct change, expected), REQUIRED},
    {"found", COUNT_AT(struct change, found), REQUIRED},
    {"first", COUNT_AT(struct change, first), ONLY_IF(struct change, has_first)},
    {"tool", TEXT_AT(struct change, tool)},
    {"name", TEXT_AT(struct change, name)},
    {0},
};

static const struct field ending_fields[] = {
    {"clean", COUNT_AT(struct cell, scores.endings[ENDING_CLEAN])},
    {"error", COUNT_AT(struct cell, scores.endings[ENDING_ERROR])},
    {"silent", COUNT_AT(struct cell, scores.endings[ENDING_SILENT])},
    {"overrun", COUNT_AT(struct cell, scores.endings[ENDING_OVERRUN])},
    {0},
};

static const struct field stack_fields[] = {
    {"mean", COUNT_AT(struct cell, mean_stack_bytes)},
    {"most", COUNT_AT(struct cell, most_stack_bytes)},
    {0},
};

static const struct field frame_fields[] = {
    {"found", COUNT_AT(struct cell, scores.frames)},
    {"right_sp", COUNT_AT(struct cell, scores.right_sp)},
    {"right_registers", COUNT_AT(struct cell, scores.right_registers)},
    {0},
};

#define IF(member) ONLY_IF(struct cell, member)
#define COUNTS_AT(member) MAP_AT(struct cell, member, struct named_count, &count_field)

static const struct field cell_fields[] = {
    {"arch", TEXT_AT(struct cell, arch), REQUIRED},
    {"case", TEXT_AT(struct cell, test_case), REQUIRED},
    {"profile", TEXT_AT(struct cell, profile), REQUIRED},
    {"unwinder", TEXT_AT(struct cell, unwinder), REQUIRED},
    {"source", ENUM_AT(struct cell, source, source_names)},
    {"status", ENUM_AT(struct cell, status, status_names), REQUIRED},
    {"reason", TEXT_AT(struct cell, reason)},
    {"agreeing", COUNT_AT(struct cell, scores.exact), IF(compared)},
    {"snapshots", COUNT_AT(struct cell, scores.snapshots), REQUIRED},
    {"exact", COUNT_AT(struct cell, scores.exact), REQUIRED},
    {"unjudged", COUNT_AT(struct cell, scores.unjudged)},
    {"unjudged_by_reason", COUNTS_AT(unjudged_by_reason), UNLESS_ZERO},
    {"losses", LIST_AT(struct cell, losses, struct loss, loss_fields), UNLESS_ZERO, .noun = "loss"},
    {"mismatches", LIST_AT(struct cell, mismatches, struct mismatch, mismatch_fields),
     .noun = "mismatch"},
    {"repaired", COUNT_AT(struct cell, scores.repaired), UNLESS_ZERO},
    {"repaired_steps", COUNT_AT(struct cell, scores.repaired_steps), UNLESS_ZERO},
    {"only_caller_lost", COUNT_AT(struct cell, scores.only_caller_lost), UNLESS_ZERO},
    {"flawed", COUNT_AT(struct cell, scores.flawed), IF(has_flaws)},
    {"flaws", LIST_AT(struct cell, flaws, struct mismatch, mismatch_fields), IF(has_flaws),
     .noun = "flaw"},
    {"elsewhere", LIST_AT(struct cell, elsewhere, struct mismatch, mismatch_fields), UNLESS_ZERO,
     .noun = "mismatch"},
    {"coverage", LIST_AT(struct cell, coverage, struct module_coverage, coverage_fields),
     UNLESS_ZERO, .noun = "module"},
    {"instructions", COUNT_AT(struct cell, scores.instructions), IF(has_scores)},
    {"exact_instructions", COUNT_AT(struct cell, scores.exact_instructions), IF(has_scores)},
    {"instructions_by_cause", COUNTS_AT(instructions_by_cause), IF(has_scores)},
    {"endings", OBJECT_OF(ending_fields), IF(has_scores)},
    {"stack_bytes", OBJECT_OF(stack_fields), IF(has_scores)},
    {"frames", OBJECT_OF(frame_fields), IF(has_frames)},
    {"stride", COUNT_AT(struct cell, stride), UNLESS_ZERO},
    {"threaded", FLAG_AT(struct cell, threaded), UNLESS_ZERO},
    {"seed", COUNT_AT(struct cell, seed), IF(has_seed)},
    {"stack_size", COUNT_AT(struct cell, stack_size), UNLESS_ZERO},
    {"code_bytes", COUNT_AT(struct cell, code_bytes), UNLESS_ZERO},
    {"frame_pointers", FLAG_AT(struct cell, frame_pointers), IF(has_frame_pointers)},
    {"guest", POINTER_AT(struct cell, guest, struct guest_ending, guest_ending_fields)},
    {"stack_needed", POINTER_AT(struct cell, stack_needs, struct stack_needs, stack_needs_fields)},
    {"reused", FLAG_AT(struct cell, reused), UNLESS_ZERO},
    {"truth", FLAG_AT(struct cell, truth), IF(compared)},
    {"missing", COUNTS_AT(missing), IF(compared)},
    {"recorded_chains", COUNT_AT(struct cell, recorded_chains), IF(has_recorded)},
    {"as_recorded", COUNT_AT(struct cell, as_recorded), IF(has_recorded)},
    {"settings", TEXT_AT(struct cell, settings)},
    {"old_baseline", COUNT_AT(struct cell, old_baseline), UNLESS_ZERO},
    {"unpinned", FLAG_AT(struct cell, unpinned), UNLESS_ZERO},
    {"allowed", FLAG_AT(struct cell, allowed), UNLESS_ZERO},
    {"changes", LIST_AT(struct cell, changes, struct change, change_fields), UNLESS_ZERO},
    {"drift", LIST_AT(struct cell, drift, struct change, change_fields), UNLESS_ZERO},
    {"checked", FLAG_AT(struct cell, checked), UNLESS_ZERO},
    {"arguments", TEXT_AT(struct cell, arguments)},
    {"reproducer", TEXT_AT(struct cell, reproducer)},
    {"reproduce", TEXT_AT(struct cell, reproduce)},
    {"inspect", TEXT_AT(struct cell, inspect)},
    {0},
};

static const struct field shard_fields[] = {
    {"index", COUNT_AT(struct shard, index)},
    {"count", COUNT_AT(struct shard, count)},
    {"selection", TEXT_AT(struct shard, selection)},
    {0},
};

static const struct field results_fields[] = {
    {"format", COUNT_AT(struct results, format)},
    TOOLS_USED_FIELDS(struct results),
    {"files", LIST_AT(struct results, files, struct audited_file, audited_fields), UNLESS_ZERO,
     .noun = "file"},
    {"cells", LIST_AT(struct results, cells, struct cell, cell_fields),
     ONLY_IF(struct results, has_cells), .noun = "cell"},
    {"baseline_tools",
     MAP_AT(struct results, baseline_tools, struct arch_versions, &arch_versions_field),
     UNLESS_ZERO},
    {"shard", POINTER_AT(struct results, shard, struct shard, shard_fields)},
    {"bench", POINTER_AT(struct results, bench, struct benchmark, benchmark_fields)},
    {0},
};

struct results *results_new(void)
{
    struct results results = {RESULTS_VERSION, .has_cells = true, .tools.has_ports = true};
    return g_memdup2(&results, sizeof(results));
}

void results_free(struct results *results)
{
    fields_clear(results, results_fields);
    g_free(results);
}

void results_append(struct results *results, struct results *more)
{
    list_take(&results->cells, &more->cells);
    list_take(&results->files, &more->files);
    tools_used_merge(&results->tools, &more->tools);
    FOR_EACH (const struct arch_versions, then, more->baseline_tools)
        versions_set_all(arch_versions_of(&results->baseline_tools, then->arch), &then->versions);
}

void results_drop_cells(struct results *results)
{
    fields_clear(&(struct results){.cells = g_steal_pointer(&results->cells)}, results_fields);
}

bool results_are_all_skipped(const struct results *results)
{
    struct totals totals = cells_total(results->cells);
    return totals.cells == totals.statuses[CELL_SKIP];
}

enum status results_status(const struct results *results)
{
    return cells_total(results->cells).unexpected ? STATUS_UNEXPECTED : STATUS_EXPECTED;
}

static bool check_cells(const GPtrArray *cells, GError **error)
{
    g_autoptr(GHashTable) titles = g_hash_table_new(NULL, NULL);
    FOR_EACH (struct cell, cell, cells) {
        const struct scores *scores = &cell->scores;
        const char *excess = scores->exact > scores->snapshots                   ? "snapshots"
                             : scores->exact_instructions > scores->instructions ? "instructions"
                                                                                 : NULL;
        if (excess)
            return fail(error, STATUS_BAD_INPUT, "cell %u: it has more exact %s than %s",
                        g_hash_table_size(titles) + 1, excess, excess);
        /* The first release's `check` shows only in this. */
        cell->checked |= cell->inspect && !cell->reproduce;
        if (!g_hash_table_add(titles, (char *)cell_title(cell)))
            return fail(error, STATUS_BAD_INPUT, "cell %s is duplicated", cell_title(cell));
    }
    return true;
}

/* A benchmark's own file has its keys at the top. */
static bool parse(struct results *results, const char *text, const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (fields_parse(results, results_fields, text, strlen(text), path, &cause) &&
        !results->has_cells && !results->bench)
        fields_parse(results->bench = g_new0(struct benchmark, 1), benchmark_fields, text,
                     strlen(text), path, &cause);
    if (results->format != RESULTS_VERSION)
        return fail(error, STATUS_BAD_INPUT,
                    "%s: its \"format\" is not %d, which this version reads", path,
                    RESULTS_VERSION);
    if (cause && !results->has_cells && results->bench && !results->bench->results)
        return fail(error, STATUS_BAD_INPUT, "%s: not the results of run, check, report or bench%s",
                    path, cause->message + strlen(path));
    if (cause)
        return fail(error, STATUS_BAD_INPUT, "%s", cause->message);
    return (check_cells(results->cells, error) &&
            (!results->bench || benchmark_check(results->bench, error))) ||
           fail_in(error, "%s: ", path);
}

/* The first release had one reason to leave a snapshot unjudged, and so didn't name it. */
static void migrate_reasons(struct cell *cell)
{
    if (cell->scores.unjudged && !cell->unjudged_by_reason && !cell->compared)
        LIST_ADD(&cell->unjudged_by_reason, struct named_count,
                 unjudged_reasons[UNJUDGED_SWITCH].name, cell->scores.unjudged);
}

struct results *results_load(const char *path, GError **error)
{
    g_autofree char *text = read_text(path, error);
    g_autoptr(results) results = g_new0(struct results, 1);
    results->format = RESULTS_VERSION;
    if (!text || !parse(results, text, path, error))
        return NULL;
    tools_used_migrate(&results->tools);
    FOR_EACH (struct cell, cell, results->cells) {
        migrate_reasons(cell);
        cell_add_names(cell);
    }
    if (results->bench)
        tools_used_migrate(&results->bench->tools);
    return g_steal_pointer(&results);
}

char *results_json(const struct results *results)
{
    return fields_format(results, results_fields, true);
}

bool results_write(const struct results *results, const char *path, GError **error)
{
    return fields_write(results, results_fields, path, error);
}
