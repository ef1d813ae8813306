#include "harness/command/command.h"

/* GLib would read the habitual -j4 as two options. */
static void split_job_counts(struct invocation *invocation)
{
    for (char **argument = invocation->arguments; *argument; argument++) {
        if (g_str_has_prefix(*argument, "-j") && g_ascii_isdigit((*argument)[2])) {
            g_autofree char *joined = *argument;
            *argument = g_strconcat("--jobs=", joined + 2, NULL);
        }
    }
}

/* `-- PROGRAM ARGUMENT..` is a prefix that ctest or cargo can put before a test's own command. */
static void take_operand_from_guest(struct invocation *invocation)
{
    invocation->arguments = g_renew(char *, invocation->arguments, 3);
    invocation->arguments[1] = g_strdup(*invocation->guest_arguments++);
    invocation->arguments[2] = NULL;
    invocation->as_runner = true;
}

bool parse_options(struct invocation *invocation, const GOptionEntry *const *tables,
                   char ***operands, GError **error)
{
    const struct command *command = invocation->command;
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_autofree char *name = g_strconcat("stepwind ", command->name, NULL);
    g_autofree char *examples = g_strconcat("Examples:\n", command->examples, NULL);
    g_autoptr(GError) cause = NULL;
    g_set_prgname(name);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, examples);
    for (; *tables; tables++)
        g_option_context_add_main_entries(context, *tables, NULL);
    split_job_counts(invocation);
    if (!g_option_context_parse_strv(context, &invocation->arguments, &cause))
        return fail(error, STATUS_BAD_INPUT, "%s. `%s --help` lists the options.", cause->message,
                    name);

    if (operands && !invocation->arguments[1] && *invocation->guest_arguments)
        take_operand_from_guest(invocation);
    char **rest = invocation->arguments + 1;
    if (operands)
        *operands = rest;
    else if (*rest || *invocation->guest_arguments)
        return fail(error, STATUS_BAD_INPUT, "%s takes only options, not '%s'", command->name,
                    *rest ? *rest : *invocation->guest_arguments);
    return true;
}
