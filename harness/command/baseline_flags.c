#include "harness/command/baseline_flags.h"

#include "harness/command/judging.h"
#include "harness/support/names.h"

struct baseline_flags baseline_flags;

const GOptionEntry baseline_options[] = {
    {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &baseline_flags.directory, "Use the baselines in DIR",
     "DIR"},
    {"update-baseline", 0, 0, G_OPTION_ARG_NONE, &baseline_flags.update,
     "Rewrite the baselines of the cells that are run", NULL},
    {"allow-fixes", 0, 0, G_OPTION_ARG_NONE, &baseline_flags.allow_fixes,
     "Fail only on a change for the worse", NULL},
    {0},
};

static char **module_lists;

const GOptionEntry module_options[] = {
    {"module", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &module_lists,
     "Only faults in files of these names set the status", "GLOB,.."},
    {0},
};

char *const *chosen_modules(void)
{
    static GStrv patterns;
    if (module_lists && !patterns)
        patterns = split_lists(module_lists);
    return patterns;
}

bool check_baseline_flags(GError **error)
{
    const struct baseline_flags *flags = &baseline_flags;
    if (flags->update && judging_flags.stack_size)
        return fail(error, STATUS_BAD_INPUT,
                    "baselines are made with the whole stack, and not with --stack-size");
    return !flags->directory || flags->update ||
           g_file_test(flags->directory, G_FILE_TEST_IS_DIR) ||
           fail(error, STATUS_BAD_INPUT, "--baseline %s: no such directory", flags->directory);
}

bool check_own_baseline_flags(GError **error)
{
    const struct baseline_flags *flags = &baseline_flags;
    if (!flags->directory && (flags->update || flags->allow_fixes))
        return fail(error, STATUS_BAD_INPUT, "--%s needs --baseline DIR",
                    flags->update ? "update-baseline" : "allow-fixes");
    return check_baseline_flags(error);
}

struct expectations *chosen_expectations(void)
{
    struct expectations *expectations = expectations_new(baseline_flags.directory);
    expectations->allow_fixes = baseline_flags.allow_fixes;
    return expectations;
}

void append_baseline_flags(GString *command)
{
    append_flag(command, "--baseline", baseline_flags.directory);
    if (baseline_flags.allow_fixes)
        g_string_append(command, " --allow-fixes");
}
