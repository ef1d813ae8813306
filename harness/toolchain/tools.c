#include "harness/toolchain/tools.h"

#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/process.h"
#include "harness/support/terminal.h"

#include <unistd.h>

/* A component's name stands for itself, and "COMPONENT KEY" for a fact. */
static GHashTable *facts;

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

static void learn(GKeyFile *reported)
{
    g_auto(GStrv) components = g_key_file_get_groups(reported, NULL);
    for (char **component = components; *component; component++) {
        g_auto(GStrv) keys = g_key_file_get_keys(reported, *component, NULL, NULL);
        g_hash_table_insert(facts, g_strdup(*component), NULL);
        for (char **key = keys; *key; key++)
            g_hash_table_insert(facts, g_strdup_printf("%s %s", *component, *key),
                                g_key_file_get_string(reported, *component, *key, NULL));
    }
}

static bool run_script(const GPtrArray *components, bool only_if_ready, GError **error)
{
    g_autofree char *script = data_path("ci/setup.sh");
    g_autoptr(GPtrArray) arguments = arguments_new();
    if (!facts)
        facts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    arguments_add(arguments, "bash", script, only_if_ready ? "--if-ready" : NULL, NULL);
    unsigned fixed = arguments->len;
    for (unsigned i = 0; i < components->len; i++)
        if (!g_hash_table_contains(facts, components->pdata[i]))
            arguments_add(arguments, components->pdata[i], NULL);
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
        learn(reported);
    return (reported && process.status == 0) ||
           fail(error, STATUS_BROKEN_TOOLS, "set-up failed, so a tool is missing");
}

bool tools_set_up(const GPtrArray *components, GError **error)
{
    return run_script(components, false, error);
}

bool tools_are_ready(const char *name, const struct arch *arch)
{
    g_autoptr(GPtrArray) components = arguments_new();
    components_add(components, name, arch);
    return run_script(components, true, NULL);
}

bool is_slow_to_set_up(const struct arch *arch)
{
    return arch->unpackaged && !tools_are_ready("gcc", arch);
}

const char *tools_fact(const char *name, const struct arch *arch, const char *key)
{
    g_autofree char *component = component_name(name, arch);
    g_autofree char *both = g_strdup_printf("%s %s", component, key);
    return facts ? g_hash_table_lookup(facts, both) : NULL;
}

char *tools_program(const char *name, const struct arch *arch, const char *program)
{
    return g_build_filename(tools_fact(name, arch, "bin"), program, NULL);
}
