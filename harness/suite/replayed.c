#include "harness/suite/replayed.h"

#include "harness/judge/cells.h"
#include "harness/support/files.h"
#include "harness/support/names.h"

#include <fnmatch.h>

#define DIRECTORY "fixtures/replay"
#define SUFFIX ".swr"

char *replayed_recording(const struct job *job, GError **error)
{
    g_autofree char *root = data_path(DIRECTORY);
    g_autofree char *path = g_strdup_printf("%s/%s/%s/%s" SUFFIX, root, job->arch->name,
                                            job->profile->name, job->test_case->name);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return g_steal_pointer(&path);
    g_set_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT,
                "the profile %s is replayed, but %s is missing", job->profile->name, path);
    return NULL;
}

static bool is_chosen(const char *name, char *const *case_globs)
{
    if (!case_globs || !*case_globs)
        return true;
    g_auto(GStrv) globs = split_lists(case_globs);
    for (char **glob = globs; *glob; glob++)
        if (fnmatch(*glob, name, 0) == 0)
            return true;
    return false;
}

static int by_name(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

static GPtrArray *list_names(const char *directory, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(directory, 0, error);
    if (!entries)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *file; (file = g_dir_read_name(entries));)
        if (g_str_has_suffix(file, SUFFIX))
            g_ptr_array_add(names, g_strndup(file, strlen(file) - strlen(SUFFIX)));
    g_ptr_array_sort(names, by_name);
    return names;
}

bool replayed_run(const struct arch *arch, char *const *case_globs,
                  const struct matrix_options *options, struct results *results, GError **error)
{
    g_autofree char *root = data_path(DIRECTORY);
    g_autofree char *directory = g_build_filename(root, arch->name, NULL);
    g_autoptr(GPtrArray) names = list_names(directory, error);
    for (unsigned i = 0; names && i < names->len; i++) {
        struct cell name = {arch->name, names->pdata[i], REPLAYED_PROFILE, .source = SOURCE_REPLAY};
        if (!is_chosen(name.test_case, case_globs))
            continue;
        g_autofree char *path = g_strconcat(directory, "/", name.test_case, SUFFIX, NULL);
        g_autoptr(reader) reader = reader_open(path, error);
        g_autoptr(results) own = results_new();
        bool judged = reader && cells_judge(own, &name, reader, &options->judge, error) &&
                      options->finish(options->finish_data, own, path, error);
        results_append(results, own);
        if (!judged)
            return false;
    }
    return names;
}
