#include "harness/judge/cells.h"

#include "harness/judge/agreement.h"
#include "harness/judge/modules.h"
#include "harness/worker/pool.h"

#include <libdw-substituted.h>

static struct cell *add_cell(struct results *results, const struct cell *name,
                             const struct column *column, enum cell_status status,
                             const char *reason)
{
    return LIST_ADD(&results->cells, struct cell, intern_text(name->arch),
                    intern_text(name->test_case), intern_text(name->profile),
                    intern_text(column->name), name->source, status, .reason = intern_text(reason),
                    .since = MAX(name->since, column->since), column->improved_in);
}

void cells_add_unjudged(struct results *results, const struct cell *name, const GPtrArray *columns,
                        enum cell_status status, const char *reason)
{
    FOR_EACH (const struct column, column, columns)
        add_cell(results, name, column, status, reason);
}

/* The options' columns that can be had. Each of the others gets its cell here, as `skip`. */
static GPtrArray *skip_absent(struct results *results, const struct cell *name,
                              const struct arch *arch, const struct judge_options *options)
{
    GPtrArray *present = g_ptr_array_new();
    FOR_EACH (struct column, column, options->columns) {
        const char *reason = column_skip_reason(options->walk.tools, column, arch);
        if (reason)
            add_cell(results, name, column, CELL_SKIP, reason);
        else
            g_ptr_array_add(present, column);
    }
    return present;
}

static struct cell *add_tallied_cell(struct results *results, const struct cell *name,
                                     const struct column *column, const struct tally *tally,
                                     const GError *failure)
{
    struct cell *cell = add_cell(results, name, column, failure ? CELL_ERROR : CELL_PASS,
                                 failure ? failure->message : NULL);
    tally_describe(tally, cell);
    if (!failure)
        cell->status = cell_status_alone(cell);
    if (cell->losses && !failure) {
        cell->status = CELL_ERROR;
        cell->reason = describe_loss(cell->losses->pdata[0]);
    }
    return cell;
}

static void add_tools(struct results *results, const struct reader *reader,
                      const struct judge_options *options)
{
    g_auto(versions) versions = {0};
    versions_set_all(&versions, &reader->head.tools);
    workers_add_versions(&versions, options->columns, reader->arch, &options->walk);
    tools_used_add(&results->tools, reader->arch->name, &versions);
    tools_add_substitutions(options->walk.tools, &results->tools.substituted);
    if (!options->walk.library_path)
        substitutions_parse(&results->tools.substituted, LIBDW_SUBSTITUTED);
}

/* A recording that is replayed owes nothing to today's compiler or emulator. */
static void name_tools(struct cell *cell, const struct reader *reader, const struct column *column)
{
    g_autoptr(GString) names = g_string_new(NULL);
    FOR_EACH_VERSION (tool, &reader->head.tools)
        g_string_append_printf(names, "%s ", tool->name);
    cell->recorded_with = cell->source == SOURCE_LIVE ? intern_text(names->str) : NULL;
    cell->walked_with =
        column->library ? intern_printf("%s %s", column->library, column_library(column)->library)
                        : NULL;
}

static void describe_recording(struct cell *cell, const struct reader *reader)
{
    cell->stride = reader->head.stride > 1 ? reader->head.stride : 0;
    cell->has_seed = reader->head.has_seed;
    cell->seed = reader->head.seed;
    cell->guest = guest_ending_copy(reader->guest);
    FOR_EACH (const struct elf_file, file, reader->files)
        if (g_str_equal(file->name, head_program(&reader->head, "")))
            cell->code_bytes = elf_file_code_size(file);
}

/* Code that ran in the window and isn't in the recording, so that no pass can be claimed. */
static const char *left_out(const struct guest_ending *guest)
{
    if (guest && guest->end_missing)
        return "the guest was killed with no notice, so its last snapshots are missing";
    return guest && guest->unfollowed_threads ? "some threads ran in the window, and weren't judged"
                                              : NULL;
}

static bool judge_present(struct results *results, const struct cell *name, struct reader *reader,
                          const struct judge_options *options, GError **error)
{
    g_autoptr(GPtrArray) tallies = g_ptr_array_new_with_free_func(tally_free);
    GError *failure = NULL;
    while (tallies->len < options->columns->len)
        g_ptr_array_add(tallies, tally_new());
    const struct tally *first = tallies->len ? tallies->pdata[0] : NULL;
    if (judge_recording(reader, options, (struct tally **)tallies->pdata, &failure) && first &&
        !first->scores.snapshots && !first->losses->len)
        g_set_error(&failure, STEPWIND_ERROR, STATUS_BAD_INPUT, "%s: no snapshot to judge",
                    reader->name);
    for (unsigned i = 0; i < tallies->len && !failure; i++)
        check_modules_ran(options, options->columns->pdata[i], reader, tallies->pdata[i], &failure);
    if (failure && reader->lacks_amendments) {
        g_autofree char *cause = failure->message;
        failure->message = g_strconcat(
            cause, ". Its end may have shown that the truth was lost, so no verdict is sure", NULL);
    }
    for (unsigned i = 0; i < tallies->len; i++) {
        const struct column *column = options->columns->pdata[i];
        struct cell *cell = add_tallied_cell(results, name, column, tallies->pdata[i], failure);
        cell_narrow(cell, options, column, reader, tallies->pdata[i]);
        cell->has_scores = cell->has_flaws = true;
        if (!(cell->has_frames = column_reads_cfi(column) && column->origin != ORIGIN_PERF &&
                                 column->origin != ORIGIN_JUDGE))
            cell->scores.frames = cell->scores.right_sp = cell->scores.right_registers = 0;
        cell->stack_size = column_stack_size(column, options->walk.stack_size);
        cell->stack_needs = options->extents ? extents_describe(options->extents) : NULL;
        cell->reused = options->walk.reuse && column_can_be_spared(column);
        describe_recording(cell, reader);
        name_tools(cell, reader, column);
        if (cell_is_judged(cell) && (cell->reason = left_out(reader->guest)))
            cell->status = CELL_ERROR;
    }
    add_tools(results, reader, options);
    return pass_on(error, failure);
}

bool cells_judge(struct results *results, const struct cell *name, struct reader *reader,
                 const struct judge_options *options, GError **error)
{
    g_autoptr(GPtrArray) present = skip_absent(results, name, reader->arch, options);
    struct judge_options narrowed = *options;
    narrowed.columns = present;
    return !present->len || judge_present(results, name, reader, &narrowed, error);
}

bool cells_compare(struct results *results, const struct cell *name, struct reader *reader,
                   const struct judge_options *options, const GPtrArray *voters, GError **error)
{
    g_autoptr(comparison) comparison = comparison_new(options, voters);
    GError *failure = NULL;
    if (comparison_run(comparison, reader, &failure) && !comparison->compared &&
        comparison->missing->len)
        g_set_error(&failure, STEPWIND_ERROR, STATUS_BAD_INPUT,
                    "%s: every snapshot is in a missing binary; --sysroot says where they are",
                    reader->head.imported_from ? reader->head.imported_from : reader->name);
    for (unsigned i = 0; i < options->columns->len; i++) {
        struct cell *cell = add_tallied_cell(results, name, options->columns->pdata[i],
                                             comparison->tallies->pdata[i], failure);
        if (!failure && !comparison->compared) {
            cell->status = CELL_SKIP;
            cell->reason =
                "no sample has registers and a stack; perf records those with --call-graph dwarf";
        }
        cell->compared = true;
        cell->scores.unjudged = comparison->unjudged;
        cell->recorded_chains = comparison->recorded_chains;
        cell->has_recorded = cell->recorded_chains > 0;
        cell->as_recorded = comparison->as_recorded[i];
        FOR_EACH (const struct named_count, binary, comparison->missing)
            list_add(&cell->missing, g_memdup2(binary, sizeof(*binary)));
    }
    add_tools(results, reader, &comparison->voting);
    return pass_on(error, failure);
}
