#include "harness/toolchain/build.h"

#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/process.h"
#include "harness/toolchain/build_inputs.h"
#include "harness/toolchain/objects.h"
#include "unwind/elf_file.h"

#define CXX_SUFFIXES "cc|cpp|cxx|c\\+\\+|C"

bool is_source_name(const char *path)
{
    return g_regex_match_simple("\\.(c|i|s|S|sx|" CXX_SUFFIXES ")$", path, G_REGEX_RAW, 0);
}

static bool has_cxx(const struct recipe *recipe)
{
    for (char *const *source = recipe->sources; *source; source++) {
        g_auto(objects) objects = {0};
        if (g_regex_match_simple("\\.(" CXX_SUFFIXES ")$", *source, G_REGEX_RAW, 0) ||
            (!is_source_name(*source) && objects_open(&objects, *source, NULL) &&
             objects.needs_cxx))
            return true;
    }
    return false;
}

void add_guest_components(GPtrArray *components, const struct arch *arch,
                          const struct profile *profile)
{
    if (profile->replayed)
        return;
    components_add(components, "qemu", arch);
    components_add(components, "gcc", arch);
    components_add(components, profile->compiler, arch);
    if (profile->linker)
        components_add(components, profile->linker, NULL);
}

const char *compiler_skip_reason(struct tools *tools, const struct arch *arch,
                                 const struct profile *profile)
{
    return tools_fact(tools, profile->compiler, arch, "skip");
}

/* The first line that the user's compiler prints for an option, or NULL. */
static char *ask_compiler(const char *compiler, const char *option)
{
    g_autofree char *command = g_strjoin(" ", compiler, option, NULL);
    g_autofree char *answer = NULL, *complaint = NULL;
    if (!g_spawn_command_line_sync(command, &answer, &complaint, NULL, NULL))
        return NULL;
    return g_strndup(answer, strcspn(answer, "\n"));
}

struct versions recipe_tools(const struct recipe *recipe)
{
    const struct profile *profile = recipe->profile;
    struct versions tools = {0};
    if (recipe->compiler) {
        g_autofree char *version = ask_compiler(recipe->compiler, "--version");
        versions_set(&tools, "cc", version);
        return tools;
    }
    static const char *const parts[] = {"gcc", "binutils", "glibc"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        versions_set(&tools, parts[i], tools_fact(recipe->tools, "gcc", recipe->arch, parts[i]));
    if (!g_str_equal(profile->compiler, "gcc"))
        versions_set(&tools, profile->compiler,
                     tools_fact(recipe->tools, profile->compiler, recipe->arch, "version"));
    if (profile->linker)
        versions_set(&tools, profile->linker,
                     tools_fact(recipe->tools, profile->linker, NULL, "version"));
    return tools;
}

static bool has_file(const char *root, const char *path)
{
    g_autofree char *whole = g_build_filename(root, path, NULL);
    return g_file_test(whole, G_FILE_TEST_IS_REGULAR);
}

/* Debian's cross compilers state no sysroot, but their libc lies under one. */
char *compiler_sysroot(const char *compiler, const char *loader)
{
    if (!compiler || !loader)
        return NULL;
    g_autofree char *stated = ask_compiler(compiler, "-print-sysroot");
    if (stated && stated[0] && has_file(stated, loader))
        return realpath(stated, NULL);
    g_autofree char *libc = ask_compiler(compiler, "-print-file-name=libc.so");
    g_autofree char *home = libc && strchr(libc, '/') ? g_path_get_dirname(libc) : NULL;
    char *root = home ? realpath(home, NULL) : NULL;
    while (root && root[0] && !has_file(root, loader))
        *strrchr(root, '/') = '\0';
    if (root && !root[0])
        g_clear_pointer(&root, g_free);
    return root;
}

char *recipe_sysroot(const struct recipe *recipe, const char *program)
{
    g_autoptr(elf_file) file = recipe->compiler ? elf_file_open(program, NULL) : NULL;
    char *own = file ? compiler_sysroot(recipe->compiler, file->interpreter) : NULL;
    return own ? own : g_strdup(tools_fact(recipe->tools, "gcc", recipe->arch, "sysroot"));
}

/* All but the kind of output and its name. */
static GPtrArray *compile_command(const struct recipe *recipe, GError **error)
{
    const struct profile *profile = recipe->profile;
    g_autoptr(GPtrArray) command = arguments_new();
    g_autofree char *include = data_path("targets/include");
    g_autofree char *flags = profile_value(profile, "cflags", recipe->arch);
    const char *lack = compiler_skip_reason(recipe->tools, recipe->arch, profile);
    if (!recipe->compiler && lack)
        return fail_null(error, STATUS_BROKEN_TOOLS, "%s", lack);
    if (!recipe->compiler)
        g_ptr_array_add(command,
                        tools_program(recipe->tools, profile->compiler, recipe->arch, "cc"));
    if (!arguments_add_text(command, recipe->compiler, error) ||
        !arguments_add_text(command, flags, error))
        return NULL;
    if (profile->linker) {
        arguments_add(command, "-B", tools_fact(recipe->tools, profile->linker, NULL, "bin"), NULL);
        g_ptr_array_add(command, g_strconcat("-fuse-ld=", profile->linker, NULL));
    }
    for (char *const *source = recipe->sources; *source; source++)
        g_ptr_array_add(command, g_strconcat(**source == '-' ? "./" : "", *source, NULL));
    arguments_add(command, "-pthread", "-idirafter", include, NULL);
    if (!arguments_add_text(command, recipe->cflags, error))
        return NULL;
    /* With the C driver, C and C++ sources can be mixed, and a user's --cc serves for both. */
    if (recipe->object)
        arguments_add(command, "-c", NULL);
    else
        arguments_add(command, "-Wl,--as-needed", has_cxx(recipe) ? "-lstdc++" : "-lm", "-lm",
                      NULL);
    return g_steal_pointer(&command);
}

static bool separate_debug(const struct recipe *recipe, const char *path, GError **error)
{
    g_autofree char *objcopy = tools_program(recipe->tools, "gcc", recipe->arch, "objcopy");
    g_autofree char *debug = g_strconcat(path, ".debug", NULL);
    const char *keep[] = {objcopy, "--only-keep-debug", path, debug, NULL};
    const char *strip[] = {objcopy, "--strip-all", "--add-gnu-debuglink", debug, path, NULL};
    return run_tool(keep, NULL, STATUS_BROKEN_TOOLS, error) &&
           run_tool(strip, NULL, STATUS_BROKEN_TOOLS, error);
}

/* What it read is added to `inputs`, unless that is NULL. */
static bool link_one(const struct recipe *recipe, const GPtrArray *common, const char *directory,
                     const char *library, GString *inputs, GError **error)
{
    static const char *const for_programs[] = {"-pie", "-no-pie", "-fPIE", "-fno-pie", NULL};
    g_autoptr(GPtrArray) command = arguments_new();
    g_autofree char *name = library ? g_strdup_printf("lib%s.so", library) : g_strdup(recipe->name);
    g_autofree char *path = g_build_filename(directory, name, NULL);
    FOR_EACH (const char, word, common)
        if (!library || !g_strv_contains(for_programs, word))
            arguments_add(command, word, NULL);
    if (library) {
        g_autofree char *capitals = g_ascii_strup(library, -1);
        arguments_add(command, "-shared", "-fPIC", "-DLIBRARY", NULL);
        g_ptr_array_add(command, g_strconcat("-DLIBRARY_", g_strdelimit(capitals, "-", '_'), NULL));
    }
    if (inputs)
        ask_for_inputs(command, path, g_str_equal(recipe->profile->compiler, "gcc"));
    arguments_add(command, "-o", path, NULL);
    if (!run_tool((const char **)command->pdata, NULL, STATUS_BAD_INPUT, error))
        return false;
    if (inputs)
        collect_inputs(inputs, common, path);
    return !recipe->profile->separate_debug || separate_debug(recipe, path, error);
}

static bool link_all(const struct recipe *recipe, const GPtrArray *command, const char *directory,
                     GString *inputs, GError **error)
{
    for (char *const *library = recipe->libraries; library && *library; library++)
        if (!link_one(recipe, command, directory, *library, inputs, error))
            return false;
    return link_one(recipe, command, directory, NULL, inputs, error);
}

/* All that decides a build, but for what is in the files that it reads. */
static char *describe_build(const struct recipe *recipe, const GPtrArray *command)
{
    g_autofree char *words = g_strjoinv("\n", (char **)command->pdata);
    g_autofree char *libraries = g_strjoinv("\n", (char **)recipe->libraries);
    g_autofree char *all =
        g_strjoin("\n", words, libraries, recipe->profile->separate_debug ? "separate" : "", NULL);
    return without_suite_directory(all);
}

static char *cached_path(const char *build, const char *inputs, const char *suffix)
{
    g_autofree char *digest = digest_with_inputs(build, inputs);
    g_autofree char *name = g_strconcat("guests/", digest, suffix, NULL);
    return cache_path(name);
}

/*
 * The cache has a list of the files that a build last read, and keeps each result under a digest of
 * those files. Another run may build the same at once; whichever is renamed first serves both.
 * Returns the directory. If it returns NULL with no error, the cache can't be written.
 */
static char *build_in_cache(const struct recipe *recipe, const GPtrArray *command, GError **error)
{
    g_autofree char *build = describe_build(recipe, command);
    g_autofree char *list = cached_path(build, "", ".inputs"), *known = read_text(list, NULL);
    g_autofree char *kept = known ? cached_path(build, known, "") : NULL;
    if (kept && g_file_test(kept, G_FILE_TEST_IS_DIR))
        return g_steal_pointer(&kept);

    g_autofree char *parent = g_path_get_dirname(list), *fresh = cached_path(build, "", ".XXXXXX");
    g_autoptr(GString) inputs = g_string_new(NULL);
    cleanup_hold();
    bool made = g_mkdir_with_parents(parent, 0777) == 0 && g_mkdtemp_full(fresh, 0777);
    if (made)
        cleanup_add_path(fresh);
    cleanup_release();
    g_autofree char *place = made && link_all(recipe, command, fresh, inputs, error)
                                 ? cached_path(build, inputs->str, "")
                                 : NULL;
    bool stored = place && (rename(fresh, place) == 0 || g_file_test(place, G_FILE_TEST_IS_DIR)) &&
                  write_text(list, inputs->str, NULL);
    cleanup_hold();
    remove_tree(fresh);
    cleanup_remove_path(fresh);
    cleanup_release();
    return stored ? g_steal_pointer(&place) : NULL;
}

char *build_guest(const struct recipe *recipe, const char *directory, GError **error)
{
    g_autoptr(GPtrArray) command = compile_command(recipe, error);
    GError *cause = NULL;
    g_autofree char *kept = command && recipe->reusable && !recipe->compiler
                                ? build_in_cache(recipe, command, &cause)
                                : NULL;
    if (!command || !pass_on(error, cause))
        return NULL;
    return kept || link_all(recipe, command, directory, NULL, error)
               ? g_build_filename(kept ? kept : directory, recipe->name, NULL)
               : NULL;
}
