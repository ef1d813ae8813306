#include "harness/toolchain/tools.h"

#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/process.h"
#include "harness/support/terminal.h"
#include "harness/support/versions.h"

#include <gio/gio.h>
#include <unistd.h>

void tools_clear(struct tools *tools)
{
    g_clear_pointer(&tools->facts, g_key_file_unref);
}

static char *component_name(const char *name, const struct arch *arch)
{
    return arch ? g_strdup_printf("%s:%s", name, arch->name) : g_strdup(name);
}

void components_add(GPtrArray *components, const char *name, const struct arch *arch)
{
    g_autofree char *component = component_name(name, arch);
    if (!g_ptr_array_find_with_equal_func(components, component, g_str_equal, NULL))
        g_ptr_array_add(components, g_steal_pointer(&component));
}

static void add_facts(GKeyFile *facts, GKeyFile *reported)
{
    g_auto(GStrv) components = g_key_file_get_groups(reported, NULL);
    for (char **component = components; *component; component++) {
        g_auto(GStrv) keys = g_key_file_get_keys(reported, *component, NULL, NULL);
        for (char **key = keys; *key; key++) {
            g_autofree char *value = g_key_file_get_value(reported, *component, *key, NULL);
            g_key_file_set_value(facts, *component, *key, value);
        }
    }
}

static bool run_script(struct tools *tools, const GPtrArray *components, bool only_if_ready,
                       GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tools->lock);
    g_autofree char *script = data_path("ci/setup.sh"), *jobs = g_strdup_printf("%d", tools->jobs);
    g_autoptr(GPtrArray) arguments = arguments_new();
    if (!tools->facts)
        tools->facts = g_key_file_new();
    arguments_add(arguments, "bash", script, only_if_ready ? "--if-ready" : NULL, NULL);
    if (tools->jobs)
        arguments_add(arguments, "--jobs", jobs, NULL);
    if (tools->libunwind)
        arguments_add(arguments, "--libunwind", tools->libunwind, NULL);
    if (tools->compiler)
        arguments_add(arguments, "--cc", tools->compiler, NULL);
    if (tools->linux_tree)
        arguments_add(arguments, "--linux", tools->linux_tree, NULL);
    if (tools->perf_program)
        arguments_add(arguments, "--perf-program", tools->perf_program, NULL);
    unsigned fixed = arguments->len;
    FOR_EACH (const char, component, components)
        if (!g_key_file_has_group(tools->facts, component))
            arguments_add(arguments, component, NULL);
    if (arguments->len == fixed)
        return true;

    g_autofree char *scratch = scratch_directory(error);
    g_autofree char *answer = scratch ? g_build_filename(scratch, "facts", NULL) : NULL;
    struct process_options options = {.output = answer,
                                      .foreground = tcgetpgrp(STDERR_FILENO) == getpgrp()};
    struct process process;
    progress_clear();
    if (!answer || !process_start(&process, (const char **)arguments->pdata, &options, error))
        return false;
    process_wait(&process, 0);
    process_kill(&process);
    g_autoptr(GKeyFile) reported = read_key_file(answer, NULL);
    if (reported)
        add_facts(tools->facts, reported);
    return (reported && process.status == 0) ||
           fail(error, STATUS_BROKEN_TOOLS, "set-up failed, so a tool is missing");
}

bool tools_set_up(struct tools *tools, const GPtrArray *components, GError **error)
{
    return run_script(tools, components, false, error);
}

bool tools_are_ready(struct tools *tools, const char *name, const struct arch *arch)
{
    g_autoptr(GPtrArray) components = arguments_new();
    components_add(components, name, arch);
    return run_script(tools, components, true, NULL);
}

bool is_slow_to_set_up(struct tools *tools, const struct arch *arch)
{
    return arch->unpackaged && !tools_are_ready(tools, "gcc", arch);
}

char *missing_host_packages(const char *purpose)
{
    g_autofree char *script = data_path("ci/host-packages.sh"), *missing = NULL;
    const char *arguments[] = {"bash", script, "--missing", purpose, NULL};
    g_autoptr(GSubprocess) process =
        g_subprocess_newv(arguments, G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL);
    if (!process || !g_subprocess_communicate_utf8(process, NULL, NULL, &missing, NULL, NULL) ||
        !g_subprocess_get_successful(process))
        return NULL;
    return g_strchomp(g_strdelimit(g_steal_pointer(&missing), "\n", ' '));
}

uint64_t cache_size(const char *name)
{
    g_autofree char *link = cache_path(name), *path = realpath(link, NULL);
    g_autoptr(GFile) file = path ? g_file_new_for_path(path) : NULL;
    guint64 size = 0;
    if (file)
        g_file_measure_disk_usage(file, G_FILE_MEASURE_NONE, NULL, NULL, NULL, &size, NULL, NULL,
                                  NULL);
    return size;
}

const char *tools_fact(struct tools *tools, const char *name, const struct arch *arch,
                       const char *key)
{
    g_autofree char *component = component_name(name, arch);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tools->lock);
    g_autofree char *fact =
        tools->facts ? g_key_file_get_string(tools->facts, component, key, NULL) : NULL;
    return g_intern_string(fact);
}

void tools_add_substitutions(struct tools *tools, GPtrArray **list)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tools->lock);
    g_auto(GStrv) components = tools->facts ? g_key_file_get_groups(tools->facts, NULL) : NULL;
    for (char **component = components; component && *component; component++) {
        g_autofree char *fact = g_key_file_get_value(tools->facts, *component, "substituted", NULL);
        substitutions_parse(list, fact);
    }
}

char *tools_program(struct tools *tools, const char *name, const struct arch *arch,
                    const char *program)
{
    return g_build_filename(tools_fact(tools, name, arch, "bin"), program, NULL);
}
