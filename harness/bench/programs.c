#include "harness/bench/workload.h"

#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/names.h"
#include "harness/support/process.h"
#include "harness/toolchain/build.h"
#include "harness/toolchain/tools.h"

/* With frame pointers, so that every unwinder has something to walk on the same snapshots. */
#define PROFILE "fp"
#define RECORDING_SECONDS 600.0

/* Strides are prime, so that they don't keep step with a loop. */
static const struct program all[] = {
    {"shallow", "chains.c", "-DDEPTH=3", .stride = 101, .samples = 512},
    {"deep", "chains.c", "-DDEPTH=128", .stride = 101, .samples = 64},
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
    static struct catalogue *catalogue;
    if (!catalogue)
        catalogue = catalogue_load(NULL, error);
    return catalogue ? catalogue_profile(catalogue, PROFILE, error) : NULL;
}

static char *own_file(const char *name)
{
    g_autofree char *directory = data_path("targets/bench");
    return name ? g_build_filename(directory, name, NULL) : NULL;
}

/* Fills in the rest of the recipe. */
static char *build(const struct program *program, struct recipe recipe, const char *directory,
                   GError **error)
{
    g_autoptr(GPtrArray) sources = arguments_new();
    g_ptr_array_add(sources, own_file(program->source));
    for (const char *const *name = program->component_sources; *name; name++)
        g_ptr_array_add(
            sources, g_build_filename(tools_fact(program->component, NULL, "source"), *name, NULL));
    recipe.name = program->component ? program->component : program->name;
    recipe.sources = (char **)sources->pdata;
    recipe.libraries = (char *[]){NULL};
    recipe.cflags = program->cflags;
    recipe.reusable = true;
    return build_guest(&recipe, directory, error);
}

struct pending_build {
    const struct program *program;
    struct recipe recipe;
    progress_function *progress;
};

/* What goes wrong here is reported when the program is built again, to be recorded. */
static void build_ahead(void *argument, void *unused)
{
    g_autofree struct pending_build *pending = argument;
    g_autofree char *directory = scratch_directory(NULL);
    (void)unused;
    pending->progress("building %s for %s", pending->program->name, pending->recipe.arch->name);
    if (directory)
        g_free(build(pending->program, pending->recipe, directory, NULL));
}

bool programs_prepare(const GPtrArray *programs, const GPtrArray *arches,
                      const struct job_tools *tools, int jobs, progress_function *progress,
                      GError **error)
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
    GThreadPool *pool = tools_set_up(components, error)
                            ? g_thread_pool_new(build_ahead, NULL, jobs, true, error)
                            : NULL;
    if (!pool)
        return false;
    for (unsigned i = 0; !tools->compiler && i < arches->len * programs->len; i++) {
        struct pending_build pending = {
            programs->pdata[i % programs->len],
            {.arch = arches->pdata[i / programs->len], .profile = profile},
            progress};
        g_thread_pool_push(pool, g_memdup2(&pending, sizeof(pending)), NULL);
    }
    g_thread_pool_free(pool, false, true);
    return true;
}

char *program_record(const struct program *program, const struct arch *arch,
                     const struct job_tools *tools, const char *directory, GError **error)
{
    struct recipe recipe = {arch, find_profile(error), .compiler = tools->compiler};
    g_autofree char *path = recipe.profile ? build(program, recipe, directory, error) : NULL;
    if (!path)
        return NULL;
    g_autofree char *home = g_path_get_dirname(path), *sysroot = recipe_sysroot(&recipe, path);
    g_autofree char *recording = g_build_filename(directory, "recording.swr", NULL);
    g_autofree char *script = own_file(program->script);
    g_auto(head)
        head = {.test_case = program->name, .profile = PROFILE, .tools = recipe_tools(&recipe)};
    if (program->component)
        versions_set(&head.tools, program->component,
                     tools_fact(program->component, NULL, "version"));
    struct capture_request request = {
        .arch = arch,
        .arguments = (char *[]){script ? "--run-stdin" : NULL, NULL},
        .program = path,
        .directory = home,
        .sysroot = tools->sysroot ? tools->sysroot : sysroot,
        .input = script,
        .stride = program->stride,
        .timeout = RECORDING_SECONDS,
        .head = &head,
        .recording = recording,
    };
    struct capture_result result;
    if (!request_emulator(&request, tools, error) || !capture(&request, &result, error))
        return NULL;
    if (result.guest_status == 0)
        return g_steal_pointer(&recording);
    g_autofree char *ending = process_ending(result.guest_status);
    g_set_error(error, STEPWIND_ERROR, STATUS_BROKEN_TOOLS, "the workload %s %s on %s",
                program->name, ending, arch->name);
    return NULL;
}
