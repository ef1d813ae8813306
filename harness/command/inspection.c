#include "harness/command/inspection.h"

#include "harness/command/judging.h"

struct inspection *inspection_open(const struct invocation *invocation, char *const *operands,
                                   GError **error)
{
    g_autoptr(inspection) inspection = g_new0(struct inspection, 1);
    if (!(inspection->input = input_open_one(invocation, operands, error)))
        return NULL;
    if (inspection->input->column && !judging_flags.columns)
        judging_flags.columns = g_strsplit(inspection->input->column, ",", 1);
    if (!judging_options(invocation->tools, &inspection->options, error))
        return NULL;
    inspection->options.show_progress = true;
    return g_steal_pointer(&inspection);
}

void inspection_free(struct inspection *inspection)
{
    g_clear_pointer(&inspection->input, input_free);
    g_clear_pointer(&inspection->usable, g_ptr_array_unref);
    g_clear_pointer(&inspection->voters, g_ptr_array_unref);
    g_free(inspection);
}

bool inspection_set_up(struct inspection *inspection, GError **error)
{
    const struct input *input = inspection->input;
    if (inspection->usable)
        return true;
    /* perf's faults are everywhere, and would hide the one that the user is after. */
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    FOR_EACH (struct column, column, inspection->options.columns)
        if (column->origin != ORIGIN_PERF || column_counts(column, input->profile))
            g_ptr_array_add(wanted, column);
    struct judge_options options = inspection->options;
    options.columns = wanted;
    if (!(inspection->usable = usable_columns(&options, input->arch, input->live, error)))
        return false;
    inspection->options.columns = inspection->usable;
    if (input->lacks_truth)
        inspection->voters = choose_voters(&inspection->options, input->arch);
    return true;
}

bool inspection_choose(struct inspection *inspection, const struct wanted *wanted,
                       struct choice *choice, GError **error)
{
    if (!inspection_set_up(inspection, error))
        return false;
    g_autoptr(GPtrArray) counted = g_ptr_array_new();
    FOR_EACH (struct column, column, inspection->usable)
        if (column_counts(column, inspection->input->profile))
            g_ptr_array_add(counted, column);
    struct judge_options options = inspection->options;
    options.columns = counted;
    return choose_snapshot(choice, inspection->input->recording, wanted, &options,
                           inspection->voters, error);
}
