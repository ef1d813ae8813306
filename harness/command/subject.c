#include "harness/command/subject.h"

#include "harness/command/judging.h"

struct subject *subject_open(const struct invocation *invocation, char *const *operands,
                             GError **error)
{
    g_autoptr(subject) subject = g_new0(struct subject, 1);
    subject->usable = g_ptr_array_new();
    if (!(subject->input = input_open_one(invocation, operands, error)))
        return NULL;
    if (subject->input->column && !judging_flags.columns)
        judging_flags.columns = g_strsplit(subject->input->column, ",", 1);
    if (!judging_options(&subject->options, error))
        return NULL;
    subject->wanted = g_steal_pointer(&subject->options.columns);
    subject->options.show_progress = true;
    return g_steal_pointer(&subject);
}

void subject_free(struct subject *subject)
{
    g_clear_pointer(&subject->input, input_free);
    g_ptr_array_unref(subject->usable);
    g_clear_pointer(&subject->voters, g_ptr_array_unref);
    g_free(subject);
}

bool subject_set_up(struct subject *subject, GError **error)
{
    const struct input *input = subject->input;
    bool optional = !input->live && !judging_flags.columns && !judging_flags.libunwind;
    if (subject->options.columns)
        return true;
    if (!set_up_unwinders(subject->wanted, input->arch, optional ? NULL : error) && !optional)
        return false;
    for (unsigned i = 0; i < subject->wanted->len; i++) {
        g_autofree char *back_end = column_back_end(subject->wanted->pdata[i], input->arch);
        if (back_end)
            g_ptr_array_add(subject->usable, subject->wanted->pdata[i]);
    }
    subject->options.columns = subject->usable;
    if (input->lacks_truth)
        subject->voters = choose_witnesses(subject->usable, input->arch);
    return true;
}

bool subject_choose(struct subject *subject, const struct wanted *wanted, struct choice *choice,
                    GError **error)
{
    if (!subject_set_up(subject, error))
        return false;
    g_autoptr(GPtrArray) counted = g_ptr_array_new();
    for (unsigned i = 0; i < subject->usable->len; i++) {
        const struct column *column = subject->usable->pdata[i];
        if (judging_flags.columns || column->traits & USES_DWARF)
            g_ptr_array_add(counted, subject->usable->pdata[i]);
    }
    struct judge_options options = subject->options;
    options.columns = counted;
    return choose_snapshot(choice, subject->input->recording, wanted, &options, subject->voters,
                           error);
}
