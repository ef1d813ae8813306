#include "harness/toolchain/profiles.h"

#include "harness/support/files.h"
#include "harness/support/list.h"
#include "harness/support/names.h"

static const struct {
    const char *key;
    const char *const *values; /* NULL for any */
} keys[] = {
    {"purpose", NULL},
    {"cflags", NULL},
    {"only", NULL},
    {"skip", NULL},
    {"qemu", NULL},
    {"cases", NULL},
    {"quick-tags", NULL},
    {"in-process", NULL},
    {"since", (const char *const[]){"1", "2", NULL}},
    {"quick", (const char *const[]){"true", "false", NULL}},
    {"replayed", (const char *const[]){"true", "false", NULL}},
    {"static", (const char *const[]){"true", "false", NULL}},
    {"compiler", (const char *const[]){"gcc", "clang", "clang-22", NULL}},
    {"linker", (const char *const[]){"lld", "mold", NULL}},
    {"debug", (const char *const[]){"separate", NULL}},
};

static void profile_free(void *argument)
{
    struct profile *profile = argument;
    g_key_file_unref(profile->file);
    g_free(profile->name);
    g_free(profile->compiler);
    g_free(profile->linker);
    g_free(profile);
}

GPtrArray *profiles_new(void)
{
    return g_ptr_array_new_with_free_func(profile_free);
}

static char *own_value(const struct profile *profile, const char *key)
{
    char *value = g_key_file_get_value(profile->file, profile->name, key, NULL);
    return value ? g_strstrip(value) : NULL;
}

char *profile_value(const struct profile *profile, const char *key, const struct arch *arch)
{
    g_autofree char *specific_key = arch ? g_strjoin(".", key, arch->name, NULL) : NULL;
    g_autofree char *common = own_value(profile, key);
    g_autofree char *specific = arch ? own_value(profile, specific_key) : NULL;
    return common && specific ? g_strjoin(" ", common, specific, NULL)
                              : g_strdup(common ? common : specific);
}

GStrv profile_list(const struct profile *profile, const char *key)
{
    g_autofree char *list = own_value(profile, key);
    if (list && g_str_has_suffix(list, ";"))
        list[strlen(list) - 1] = '\0';
    return split_lists((char *[]){list ? g_strdelimit(list, ";", ',') : NULL, NULL});
}

/* As for the compiler, the last flag of each sort decides. */
bool profile_keeps_frame_pointers(const struct profile *profile, const struct arch *arch)
{
    g_autofree char *text = profile_value(profile, "cflags", arch);
    g_auto(GStrv) flags = g_strsplit_set(text ? text : "", " \t", -1);
    bool optimised = false, asked = false, refused = false;
    for (char **flag = flags; *flag; flag++) {
        if (g_str_has_prefix(*flag, "-O"))
            optimised = !g_str_equal(*flag, "-O0");
        if (g_str_has_suffix(*flag, "omit-frame-pointer")) {
            asked = g_str_has_prefix(*flag, "-fno-");
            refused = !asked;
        }
    }
    return arch->frame_record.back_chain || asked ||
           (!refused && (!optimised || arch->frame_record.kept_by_default));
}

bool profile_runs_in_process(const struct profile *profile, const char *test_case)
{
    g_auto(GStrv) globs = profile_list(profile, "in-process");
    for (char **glob = globs; *glob; glob++)
        if (g_pattern_match_simple(*glob + (**glob == '!'), test_case))
            return **glob != '!';
    return false;
}

bool profile_takes(const struct profile *profile, const char *test_case)
{
    g_auto(GStrv) names = profile_list(profile, "cases");
    return !names[0] || g_strv_contains((const char *const *)names, test_case);
}

bool profile_concerns(const struct profile *profile, const struct arch *arch)
{
    g_auto(GStrv) names = profile_list(profile, "only");
    for (char **name = names; *name; name++)
        if (arch_by_name(*name) == arch)
            return true;
    return !names[0];
}

static bool check_key(const struct profile *profile, const char *whole, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(whole, ".", 2);
    g_autofree char *value = own_value(profile, whole);
    const char *names[G_N_ELEMENTS(keys) + 1] = {0};
    const struct arch *arch = parts[1] ? arch_by_name(parts[1]) : NULL;
    if (parts[1] && (!arch || !g_str_equal(arch->name, parts[1])))
        return fail(error, STATUS_BAD_INPUT, "%s: '%s' is not an architecture's own name", whole,
                    parts[1]);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        names[i] = keys[i].key;
        if (g_str_equal(names[i], parts[0]))
            return !keys[i].values || g_strv_contains(keys[i].values, value) ||
                   fail_unknown_name("value", value, keys[i].values, error);
    }
    return fail_unknown_name("key", parts[0], names, error);
}

static bool check_profile(const struct profile *profile, GError **error)
{
    g_auto(GStrv) given = g_key_file_get_keys(profile->file, profile->name, NULL, NULL);
    g_auto(GStrv) only = profile_list(profile, "only");
    if (strpbrk(profile->name, "/,") || g_str_equal(profile->name, "all") ||
        profile->name[0] == '.')
        return fail(error, STATUS_BAD_INPUT, "a profile can't have this name");
    for (char **key = given; *key; key++)
        if (!check_key(profile, *key, error))
            return false;
    for (char **name = only; *name; name++)
        if (!arch_by_name(*name))
            return fail(error, STATUS_BAD_INPUT, "no such architecture: '%s'", *name);
    return true;
}

bool profiles_load(GPtrArray *profiles, const char *path, GError **error)
{
    g_autoptr(GKeyFile) file = read_key_file(path, error);
    g_auto(GStrv) names = file ? g_key_file_get_groups(file, NULL) : NULL;
    for (char **name = names; file && *name; name++) {
        g_ptr_array_remove(profiles, list_find(profiles, *name));
        struct profile *profile = g_new(struct profile, 1);
        *profile = (struct profile){
            .name = g_strdup(*name),
            .file = g_key_file_ref(file),
            .quick = g_key_file_get_boolean(file, *name, "quick", NULL),
            .since = g_key_file_get_uint64(file, *name, "since", NULL),
            .replayed = g_key_file_get_boolean(file, *name, "replayed", NULL),
            .is_static = g_key_file_get_boolean(file, *name, "static", NULL),
            .separate_debug = g_key_file_has_key(file, *name, "debug", NULL),
        };
        profile->linker = own_value(profile, "linker");
        profile->compiler = own_value(profile, "compiler");
        if (!profile->compiler)
            profile->compiler = g_strdup("gcc");
        g_ptr_array_add(profiles, profile);
        if (!check_profile(profile, error))
            return fail_in(error, "%s: [%s]: ", path, *name);
    }
    return file;
}
