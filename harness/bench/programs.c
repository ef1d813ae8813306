#include "harness/bench/workload.h"

#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/names.h"
#include "harness/support/process.h"
#include "harness/support/terminal.h"

/* With frame pointers, so that every unwinder has something to walk on the same snapshots. */
#define PROFILE "fp"
#define RECORDING_SECONDS 600.0

/* Strides are prime, so that they don't keep step with a loop. */
static const struct program all[] = {
    {"shallow", "chains.c", "-DDEPTH=3", .stride = 101, .samples = 512},
    {"deep", "chains.c", "-DDEPTH=128", .stride = 101, .samples = 64},
    {"coroutines", "coroutines.c", "", .stride = 251, .samples = 512},
    {"real", "clock.c", "-Os -fno-inline -g0 -w", .stride = 251, .samples = 16384,
     .script = "tour.js", .component = "duktape",
     .component_sources = {"duktape.c", "duk_cmdline.c"}},
};

GPtrArray *programs_choose(char *const *lists, GError **error)
{
    g_auto(GStrv) given = split_lists(lists);
    const char *names[G_N_ELEMENTS(all) + 1] = {0};
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        names[i] = all[i].name;
        if (!given[0] || g_strv_contains((const char **)given, names[i]))
            g_ptr_array_add(chosen, (void *)&all[i]);
    }
    for (char **name = given; *name; name++)
        if (!g_strv_contains(names, *name) && !fail_unknown_name("workload", *name, names, error))
            return NULL;
    return g_steal_pointer(&chosen);
}

static const struct profile *find_profile(GError **error)
{
    static GPtrArray *profiles;
    g_autofree char *path = data_path("targets/profiles.ini");
    if (!profiles && !profiles_load(profiles = profiles_new(), path, error))
        return NULL;
    return list_find(profiles, PROFILE);
}

static char *own_file(const char *name)
{
    g_autofree char *directory = data_path("targets/bench");
    return name ? g_build_filename(directory, name, NULL) : NULL;
}

/* It fills `sources`, and the recipe borrows them. */
static struct recipe recipe_of(const struct program *program, const struct arch *arch,
                               const struct guest_tools *tools, GPtrArray *sources)
{
    static char *const no_libraries[] = {NULL};
    const char *component = program->component;
    const char *home = component ? tools_fact(tools->pinned, component, NULL, "source") : NULL;
    g_ptr_array_add(sources, own_file(program->source));
    for (const char *const *name = program->component_sources; *name; name++)
        g_ptr_array_add(sources, g_build_filename(home, *name, NULL));
    return (struct recipe){tools->pinned,
                           arch,
                           find_profile(NULL),
                           component ? component : program->name,
                           .sources = (char **)sources->pdata,
                           no_libraries,
                           program->cflags,
                           tools->compiler,
                           .reusable = true};
}

struct pending_build {
    const struct program *program;
    const struct arch *arch;
};

/* What goes wrong here is reported when the program is built again, to be recorded. */
static void build_ahead(void *argument, void *tools)
{
    g_autofree struct pending_build *pending = argument;
    g_autofree char *directory = scratch_directory(NULL);
    g_autoptr(GPtrArray) sources = arguments_new();
    struct recipe recipe = recipe_of(pending->program, pending->arch, tools, sources);
    progress_show("building %s for %s", pending->program->name, pending->arch->name);
    if (directory)
        g_free(build_guest(&recipe, directory, NULL));
}

bool programs_prepare(const GPtrArray *programs, const GPtrArray *arches,
                      const struct guest_tools *tools, int jobs, GError **error)
{
    const struct profile *profile = find_profile(error);
    g_autoptr(GPtrArray) components = arguments_new();
    if (!profile)
        return false;
    FOR_EACH (const struct arch, arch, arches)
        add_guest_components(components, arch, profile);
    FOR_EACH (const struct program, program, programs)
        if (program->component)
            components_add(components, program->component, NULL);
    GThreadPool *pool = tools_set_up(tools->pinned, components, error)
                            ? g_thread_pool_new(build_ahead, (void *)tools, jobs, true, error)
                            : NULL;
    if (!pool)
        return false;
    FOR_EACH (const struct arch, arch, tools->compiler ? NULL : arches)
        FOR_EACH (const struct program, program, programs)
            g_thread_pool_push(pool, NEW(struct pending_build, program, arch), NULL);
    g_thread_pool_free(pool, false, true);
    return true;
}

char *program_record(const struct program *program, const struct arch *arch,
                     const struct guest_tools *tools, const char *directory, GError **error)
{
    g_autoptr(GPtrArray) sources = arguments_new();
    struct recipe recipe = recipe_of(program, arch, tools, sources);
    g_autofree char *script = own_file(program->script);
    g_auto(head) head = {.test_case = program->name};
    if (program->component)
        versions_set(&head.tools, program->component,
                     tools_fact(tools->pinned, program->component, NULL, "version"));
    struct capture_request request = {
        .arguments = (char *[]){script ? "--run-stdin" : NULL, NULL},
        .input = script,
        .stride = program->stride,
        .timeout = RECORDING_SECONDS,
        .head = &head,
    };
    char *recording = record_recipe(&recipe, tools, request, directory, error);
    if (!recording && error && error_status(*error) == STATUS_UNEXPECTED) {
        (*error)->code = STATUS_BROKEN_TOOLS;
        g_prefix_error(error, "the workload %s on %s: ", program->name, arch->name);
    }
    return recording;
}
