#include "harness/command/chosen_test.h"

#include "harness/command/judging.h"

static bool keep_columns_with_tests(GPtrArray *columns, GError **error)
{
    for (unsigned i = columns->len; i--;) {
        const struct column *column = columns->pdata[i];
        if (column_has_test(column))
            continue;
        if (judging_flags.columns)
            return fail(error, STATUS_BAD_INPUT,
                        "%s has stepwind's own code in it; name a library's column, such as libdw",
                        column->name);
        g_ptr_array_remove_index(columns, i);
    }
    return true;
}

bool choose_for_test(struct inspection *inspection, struct choice *choice, GError **error)
{
    if (!keep_columns_with_tests((GPtrArray *)inspection->options.columns, error) ||
        !inspection_set_up(inspection, error) ||
        !inspection_follow_flags(inspection, choice, error))
        return false;
    if (choice->found)
        return true;
    if (narrows(&choice_flags.wanted))
        return fail_none_wanted(error);
    return fail(error, STATUS_BAD_INPUT, "no walk is wrong; --snapshot takes one anyway%s",
                choice->passed_over ? ", and --kind a flaw that fails only against a baseline"
                                    : "");
}

static struct attempt *attempt_in_question(const GPtrArray *attempts, const struct choice *choice)
{
    FOR_EACH (struct attempt, attempt, attempts)
        if (choice->column ? attempt->column == choice->column : attempt->wrong)
            return attempt;
    FOR_EACH (struct attempt, attempt, attempts)
        if (attempt->faults && attempt->faults->len)
            return attempt;
    return attempts->pdata[0];
}

bool chosen_test_open(struct chosen_test *chosen, const struct inspection *inspection,
                      const struct choice *choice, GError **error)
{
    const struct walk_options *options = &inspection->options.walk;
    chosen->position =
        position_open(inspection->input->recording, (int64_t)choice->snapshot, error);
    const struct replay *replay = chosen->position ? &chosen->position->replay : NULL;
    if (!replay || !(chosen->attempts = attempts_new(inspection->usable, replay, options, error)))
        return false;
    struct attempt *attempt = attempt_in_question(chosen->attempts, choice);
    attempt_choose_fault(attempt, replay, choice->column ? &choice->key : NULL);
    if (!attempt->wrong && attempt->faults && attempt->faults->len) {
        attempt->verdict = g_array_index(attempt->faults, struct verdict, 0);
        attempt->wrong = true;
    }
    chosen->test = (struct test){chosen->position, attempt, options};
    return true;
}

void chosen_test_clear(struct chosen_test *chosen)
{
    g_clear_pointer(&chosen->attempts, g_ptr_array_unref);
    g_clear_pointer(&chosen->position, position_free);
}
