#include "harness/command/inspection.h"

#include "harness/command/judging.h"

struct choice_flags choice_flags = {.snapshot = NO_SNAPSHOT};

const GOptionEntry choice_entries[] = {
    {"snapshot", 0, 0, G_OPTION_ARG_INT64, &choice_flags.snapshot,
     "This snapshot, not the worst culprit's first", "N"},
    {"at", 0, 0, G_OPTION_ARG_FILENAME, &choice_flags.wanted.function,
     "Only culprits in this function", "FUNC"},
    {"cause", 0, 0, G_OPTION_ARG_FILENAME, &choice_flags.wanted.cause,
     "Only mismatches with this cause", "CAUSE"},
    {"kind", 0, 0, G_OPTION_ARG_FILENAME, &choice_flags.wanted.kind,
     "Only mismatches or flaws of this kind", "KIND"},
    {0},
};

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
    options.narrows_status = !inspection->input->is_cell;
    bool seeks_stale = g_strcmp0(wanted->cause, cause_names[CAUSE_STALE_CACHE]) == 0;
    options.walk.reuse = seeks_stale ? REUSE_NOTHING : reuse_for(inspection->input);
    return choose_snapshot(choice, inspection->input->recording, wanted, &options,
                           inspection->voters, error);
}

bool check_choice_flags(GError **error)
{
    const struct wanted *wanted = &choice_flags.wanted;
    const char *other = wanted->function ? "--at" : wanted->cause ? "--cause" : "--kind";
    return !narrows(wanted) || choice_flags.snapshot == NO_SNAPSHOT ||
           fail(error, STATUS_BAD_INPUT, "%s and --snapshot each choose a snapshot; give one",
                other);
}

bool inspection_follow_flags(struct inspection *inspection, struct choice *choice, GError **error)
{
    *choice = (struct choice){.found = true, .snapshot = choice_flags.snapshot};
    return choice_flags.snapshot != NO_SNAPSHOT ||
           inspection_choose(inspection, &choice_flags.wanted, choice, error);
}

bool fail_none_wanted(GError **error)
{
    struct wanted wanted = choice_flags.wanted;
    const char *in = wanted.function ? " in " : "",
               *function = wanted.function ? wanted.function : "";
    if (wanted.kind)
        return fail(error, STATUS_BAD_INPUT, "no mismatch or flaw%s%s is of the kind '%s'%s%s", in,
                    function, wanted.kind, wanted.cause ? " with the cause " : "",
                    wanted.cause ? wanted.cause : "");
    if (wanted.cause)
        return fail(error, STATUS_BAD_INPUT, "no mismatch%s%s has the cause '%s'", in, function,
                    wanted.cause);
    return fail(error, STATUS_BAD_INPUT, "no mismatch has its culprit in a function named '%s'",
                function);
}
