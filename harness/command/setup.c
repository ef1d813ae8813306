#include "harness/command/command.h"
#include "harness/report/console.h"
#include "harness/suite/catalogue.h"
#include "harness/support/files.h"
#include "harness/support/process.h"
#include "harness/support/terminal.h"
#include "harness/toolchain/build.h"
#include "harness/toolchain/tools.h"
#include "harness/worker/columns.h"

static char **arch_names, **profile_names;
static int jobs;
static gboolean only_status;

static const GOptionEntry entries[] = {
    {"arch", 'a', 0, G_OPTION_ARG_FILENAME_ARRAY, &arch_names, "Only these architectures", "A,.."},
    {"profile", 'p', 0, G_OPTION_ARG_FILENAME_ARRAY, &profile_names,
     "The tools for these profiles, or for all (the quick ones)", "P,.."},
    {"jobs", 'j', 0, G_OPTION_ARG_INT, &jobs, "Build on N cores (all)", "N"},
    {"status", 0, 0, G_OPTION_ARG_NONE, &only_status,
     "Only say what is there, what is missing and how much disk it uses", NULL},
    {0},
};

static void add_components(GPtrArray *components, const struct arch *arch,
                           const GPtrArray *profiles)
{
    g_autoptr(GPtrArray) columns =
        columns_choose((char *[]){lists_have_all(profile_names) ? "all" : NULL, NULL}, NULL);
    FOR_EACH (const struct profile, profile, profiles) {
        g_autofree char *skipped = profile_value(profile, "skip", arch);
        if (!skipped && profile_concerns(profile, arch))
            add_guest_components(components, arch, profile);
    }
    columns_add_components(columns, arch, components);
}

static enum status run(struct invocation *invocation, GError **error)
{
    if (!parse_options(invocation, (const GOptionEntry *[]){entries, NULL}, NULL, error))
        return STATUS_BAD_INPUT;
    if (jobs < 0)
        return fail(error, STATUS_BAD_INPUT, "--jobs must be 1 or more");
    g_autoptr(catalogue) catalogue = catalogue_load(NULL, error);
    g_autoptr(GPtrArray) arches = catalogue ? choose_architectures(arch_names, error) : NULL;
    g_autoptr(GPtrArray) profiles =
        arches ? choose_profiles(catalogue, profile_names, error) : NULL;
    if (!profiles)
        return STATUS_BAD_INPUT;
    g_autofree char *cache = cache_path(NULL);
    invocation->tools->jobs = jobs;
    g_autoptr(GPtrArray) components = arguments_new();
    FOR_EACH (const struct arch, arch, arches) {
        if (!only_status && !arch_names && is_slow_to_set_up(invocation->tools, arch))
            say("leaving out %s, whose compiler takes long to build; `%s setup --arch %s` builds "
                "it",
                arch->name, own_command(), arch->name);
        else
            add_components(components, arch, profiles);
    }
    if (only_status)
        print_cache_status(invocation->tools, components);
    else if (tools_set_up(invocation->tools, components, error))
        printf("The tools are ready in %s\n", cache);
    return STATUS_EXPECTED;
}

const struct command setup_command = {
    "setup",
    NULL,
    "Put the pinned tools in the cache now, and not on first use.\n"
    "The cache is STEPWIND_CACHE, or else stepwind in XDG_CACHE_HOME.",
    "  stepwind setup --arch riscv64,arm64\n"
    "  stepwind setup --arch csky\n"
    "  stepwind setup --profile all\n"
    "  stepwind setup --status\n",
    run,
};
