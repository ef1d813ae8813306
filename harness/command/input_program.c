#include "harness/command/input.h"

#include "harness/capture/qemu/qemu.h"
#include "harness/command/guest_flags.h"
#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/process.h"
#include "harness/toolchain/build.h"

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
    if (!program)
        return false;

    g_autofree char *home = g_path_get_dirname(path);
    input->recording = g_build_filename(directory, ".recording", NULL);
    struct capture_request request = {
        .arch = file->arch,
        .remote = flags->remote,
        .arguments = arguments,
        .environment = flags->environment,
        .program = program,
        .sysroot = sysroot,
        .debug_directory = flags->debug_directory ? flags->debug_directory : home,
        .input = flags->input,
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
    return capture(&request, &result, error) || fail_in(error, "%s: ", input->name);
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

bool record_sources(struct input *input, char *const *sources, char *const *arguments,
                    GError **error)
{
    g_autofree char *name = g_path_get_basename(sources[0]);
    input->name = g_utf8_make_valid(name, MAX(strrchr(name, '.') - name, 1));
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
    g_autofree char *program = build_guest(&recipe, directory, error);
    if (!program)
        return fail_in(error, "%s doesn't compile for %s: ", sources[0], input->arch->name);
    return record_file(input, program, &recipe, arguments, error);
}
