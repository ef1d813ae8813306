#include "harness/command/input.h"

#include "harness/capture/qemu/command_line.h"
#include "harness/capture/qemu/qemu.h"
#include "harness/command/guest_flags.h"
#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/process.h"
#include "harness/toolchain/build.h"
#include "harness/toolchain/objects.h"

#include <sys/stat.h>
#include <unistd.h>

static bool check_loader(const struct elf_file *file, const char *path, const char *sysroot,
                         GError **error)
{
    if (qemu_finds_loader(file, sysroot))
        return true;
    return fail(error, STATUS_BAD_INPUT,
                "%s needs the loader %s, which is not in %s; --sysroot names where it is", path,
                file->interpreter, sysroot);
}

/* QEMU insists on the permission to execute, which a downloaded file often lacks. */
static char *runnable(const char *path, const char *directory, GError **error)
{
    if (access(path, X_OK) == 0)
        return g_strdup(path);
    g_autofree char *name = g_path_get_basename(path),
                    *copy = g_build_filename(directory, name, NULL);
    return copy_file(path, copy, error) && chmod(copy, 0700) == 0 ? g_steal_pointer(&copy) : NULL;
}

/* Sets up what runs the program here, and returns the path to run. */
static char *prepare_emulation(struct tools *tools, const struct elf_file *file, const char *path,
                               const char *directory, const char **sysroot, GError **error)
{
    g_autoptr(GPtrArray) components = arguments_new();
    if (!guest_flags.emulator)
        components_add(components, "qemu", file->arch);
    if (file->interpreter && !*sysroot)
        components_add(components, "gcc", file->arch);
    if (!tools_set_up(tools, components, error))
        return NULL;
    if (!*sysroot)
        *sysroot = tools_fact(tools, "gcc", file->arch, "sysroot");
    return check_loader(file, path, *sysroot, error) ? runnable(path, directory, error) : NULL;
}

/* A test has our own variables, with those of --env over them. */
static GStrv test_environment(GError **error)
{
    g_auto(GStrv) environment = g_get_environ();
    for (char **setting = guest_flags.environment; setting && *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], true);
    }
    for (char **setting = environment; *setting; setting++)
        if (strchr(*setting, ',') && acts_on_emulator(*setting))
            return fail_null(error, STATUS_BAD_INPUT,
                             "%s has a comma in it, so it would act on the emulator too; unset it",
                             *setting);
    return g_steal_pointer(&environment);
}

/* The guest is in a process group of its own, which a read from the terminal would stop. */
static const char *standard_input(const struct input *input)
{
    return !guest_flags.input && input->as_test && !isatty(STDIN_FILENO) ? "-" : guest_flags.input;
}

/* `recipe` is NULL for a program that was given ready. */
static bool record_file(struct input *input, const char *path, const struct recipe *recipe,
                        char *const *arguments, GError **error)
{
    const struct guest_flags *flags = &guest_flags;
    g_auto(head) head = {.test_case = input->name,
                         .profile = input->profile,
                         .tools = recipe ? recipe_tools(recipe) : (struct versions){0}};
    g_autoptr(elf_file) file = elf_file_open(path, error);
    if (!file || !check_architecture(recipe ? "what --cc built" : path, file->arch, error))
        return false;
    if (elf_file_is_library(file))
        return fail(error, STATUS_BAD_INPUT,
                    "%s is a shared library, which runs nothing by itself; give a program that "
                    "calls it, or have `stepwind audit` check its CFI",
                    recipe ? "what was built" : path);
    input->arch = file->arch;
    g_autofree char *compilers_sysroot = compiler_sysroot(flags->compiler, file->interpreter);
    const char *sysroot = flags->sysroot ? flags->sysroot : compilers_sysroot;
    g_autofree char *directory = scratch_directory(error);
    g_autofree char *program =
        !directory      ? NULL
        : flags->remote ? g_strdup(path)
                        : prepare_emulation(input->tools, file, path, directory, &sysroot, error);
    g_auto(GStrv) inherited = program && input->as_test ? test_environment(error) : NULL;
    if (!program || (input->as_test && !inherited))
        return false;

    g_autofree char *home = g_path_get_dirname(path);
    input->recording = g_build_filename(directory, ".recording", NULL);
    struct capture_request request = {
        .arch = file->arch,
        .remote = flags->remote,
        .arguments = arguments,
        .environment = inherited ? inherited : flags->environment,
        .program = program,
        .sysroot = sysroot,
        .debug_directory = flags->debug_directory ? flags->debug_directory : home,
        .input = standard_input(input),
        .output = input->has_output ? "-" : NULL,
        .as_test = input->as_test,
        .from = flags->from,
        .stride = flags->stride,
        .limit = flags->limit,
        .follow_child = flags->follow_child,
        .timeout = flags->timeout,
        .head = &head,
        .recording = input->recording,
        .show_progress = true,
    };
    struct capture_result result;
    struct guest_tools tools = chosen_guest_tools(input->tools);
    if ((!flags->remote || recipe) && !request_emulator(&request, &tools, error))
        return false;
    if (!capture(&request, &result, error))
        return fail_in(error, "%s: ", input->name);
    input->guest_status = result.guest_status;
    return true;
}

bool record_program(struct input *input, const char *path, char *const *arguments, GError **error)
{
    g_autofree char *name = g_path_get_basename(path);
    if (guest_flags.remote && arguments && *arguments)
        return fail(error, STATUS_BAD_INPUT,
                    "with --remote, the guest's arguments are given where its stub is started");
    input->name = g_utf8_make_valid(name, -1);
    input->profile = g_strdup("given");
    return record_file(input, path, NULL, arguments, error);
}

/* An object that isn't independent of its position can't be linked as the profile would. */
static char *link_objects(const struct recipe *recipe, const char *directory, GError **error)
{
    struct recipe fixed = *recipe;
    g_autofree char *cflags = g_strconcat("-no-pie ", recipe->cflags, NULL);
    g_autofree char *strict = g_strconcat("-Wl,-z,text ", recipe->cflags, NULL);
    fixed.cflags = strict;
    char *program = build_guest(&fixed, directory, NULL);
    fixed.cflags = cflags;
    if (program || (program = build_guest(&fixed, directory, error)))
        return program;
    g_prefix_error(
        error, "%s can't be built into a program for %s. `stepwind audit` checks CFI without one: ",
        recipe->sources[0], recipe->arch->name);
    return NULL;
}

static char *build_program(const struct recipe *recipe, const char *directory, GError **error)
{
    for (char *const *source = recipe->sources; *source; source++)
        if (is_object_file(*source))
            return link_objects(recipe, directory, error);
    char *program = build_guest(recipe, directory, error);
    if (!program)
        g_prefix_error(error, "%s doesn't compile for %s: ", recipe->sources[0],
                       recipe->arch->name);
    return program;
}

bool record_sources(struct input *input, char *const *sources, char *const *arguments,
                    GError **error)
{
    g_autofree char *name = g_path_get_basename(sources[0]);
    const char *suffix = strrchr(name, '.');
    input->name = g_utf8_make_valid(name, suffix ? MAX(suffix - name, 1) : -1);
    input->profile = g_strdup("O2");
    g_autoptr(catalogue) catalogue = catalogue_load(guest_flags.profiles, error);
    struct recipe recipe = {input->tools,
                            input->arch,
                            catalogue ? catalogue_profile(catalogue, "O2", error) : NULL,
                            input->name,
                            sources,
                            .cflags = guest_flags.cflags,
                            .compiler = guest_flags.compiler};
    g_autoptr(GPtrArray) components = arguments_new();
    if (!recipe.profile)
        return false;
    if (!recipe.compiler)
        components_add(components, recipe.profile->compiler, input->arch);
    if (!guest_flags.emulator)
        components_add(components, "qemu", input->arch);
    g_autofree char *directory =
        tools_set_up(input->tools, components, error) ? scratch_directory(error) : NULL;
    if (!directory)
        return false;
    g_autofree char *program = build_program(&recipe, directory, error);
    return program && record_file(input, program, &recipe, arguments, error);
}
