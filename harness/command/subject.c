#include "harness/command/subject.h"

#include "harness/command/judging.h"

struct subject *subject_open(const struct invocation *invocation, char *const *operands,
                             GError **error)
{
    g_autoptr(subject) subject = g_new0(struct subject, 1);
    if (!(subject->input = input_open_one(invocation, operands, error)))
        return NULL;
    if (subject->input->column && !judging_flags.columns)
        judging_flags.columns = g_strsplit(subject->input->column, ",", 1);
    if (!judging_options(invocation->tools, &subject->options, error))
        return NULL;
    subject->options.show_progress = true;
    return g_steal_pointer(&subject);
}

void subject_free(struct subject *subject)
{
    g_clear_pointer(&subject->input, input_free);
    g_clear_pointer(&subject->usable, g_ptr_array_unref);
    g_clear_pointer(&subject->voters, g_ptr_array_unref);
    g_free(subject);
}

bool subject_set_up(struct subject *subject, GError **error)
{
    const struct input *input = subject->input;
    if (subject->usable)
        return true;
    if (!(subject->usable = usable_columns(&subject->options, input->arch, input->live, error)))
        return false;
    subject->options.columns = subject->usable;
    if (input->lacks_truth)
        subject->voters = choose_voters(&subject->options, input->arch);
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
        if (judging_flags.columns || column_reads_cfi(column))
            g_ptr_array_add(counted, subject->usable->pdata[i]);
    }
    struct judge_options options = subject->options;
    options.columns = counted;
    return choose_snapshot(choice, subject->input->recording, wanted, &options, subject->voters,
                           error);
}
