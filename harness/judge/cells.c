#include "harness/judge/cells.h"

#include "harness/results/results.h"
#include "harness/worker/pool.h"

static json_t *add_cell(json_t *results, const struct cell_name *name, const struct column *column,
                        const char *status, const char *reason)
{
    g_autofree char *text = reason ? g_utf8_make_valid(reason, -1) : NULL;
    json_t *cell = json_pack("{ss ss ss ss ss ss ss* si si si s[]}", "arch", name->arch->name,
                             "case", name->test_case, "profile", name->profile, "unwinder",
                             column->name, "source", name->source, "status", status, "reason", text,
                             "snapshots", 0, "exact", 0, "unjudged", 0, "mismatches");
    json_array_append_new(results_cells(results), cell);
    return cell;
}

void cells_add_unjudged(json_t *results, const struct cell_name *name, const GPtrArray *columns,
                        const char *status, const char *reason)
{
    for (unsigned i = 0; i < columns->len; i++)
        add_cell(results, name, columns->pdata[i], status, reason);
}

static void note_tools(json_t *results, const struct reader *reader, const GPtrArray *columns)
{
    FOR_EACH_VERSION (tool, &reader->head.tools)
        results_note_tool(results, reader->arch->name, tool->name, tool->version);
    for (unsigned i = 0; i < columns->len; i++) {
        const struct column *column = columns->pdata[i];
        if (column->library)
            results_note_tool(results, reader->arch->name, column->library,
                              worker_version(column, reader->arch));
    }
}

/* What holds for every cell of a recording. */
static json_t *common_facts(const struct reader *reader, const struct judge_options *options)
{
    json_t *facts = json_object();
    if (reader->head.stride > 1)
        json_object_set_new(facts, "stride", json_integer((json_int_t)reader->head.stride));
    if (reader->head.has_seed)
        json_object_set_new(facts, "seed", json_integer(reader->head.seed));
    if (options->walk.stack_size)
        json_object_set_new(facts, "stack_size",
                            json_integer((json_int_t)options->walk.stack_size));
    for (unsigned i = 0; i < reader->files->len; i++) {
        const struct elf_file *file = reader->files->pdata[i];
        if (g_str_equal(file->name, head_program(&reader->head, "")))
            json_object_set_new(facts, "code_bytes",
                                json_integer((json_int_t)elf_file_code_size(file)));
    }
    return facts;
}

bool cells_judge(json_t *results, const struct cell_name *name, struct reader *reader,
                 const struct judge_options *options, GError **error)
{
    const GPtrArray *columns = options->columns;
    g_autoptr(GPtrArray) tallies = g_ptr_array_new_with_free_func(tally_free);
    GError *cause = NULL;
    for (unsigned i = 0; i < columns->len; i++)
        g_ptr_array_add(tallies, tally_new());
    if (judge_recording(reader, options, (struct tally **)tallies->pdata, &cause) && tallies->len &&
        ((struct tally *)tallies->pdata[0])->snapshots == 0)
        g_set_error(&cause, STEPWIND_ERROR, STATUS_BAD_INPUT, "%s: no snapshot to judge",
                    reader->name);

    json_auto_t *facts = common_facts(reader, options);
    for (unsigned i = 0; i < columns->len; i++) {
        const struct column *column = columns->pdata[i];
        const struct tally *tally = tallies->pdata[i];
        const char *status = tally->exact == tally->snapshots ? "pass" : "fail";
        json_t *cell = add_cell(results, name, column, cause ? "error" : status,
                                cause ? cause->message : NULL);
        tally_describe(tally, column->traits & USES_DWARF, cell);
        json_object_update(cell, facts);
    }
    note_tools(results, reader, columns);
    if (cause)
        g_propagate_error(error, cause);
    return !cause;
}
