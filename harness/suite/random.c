#include "harness/suite/random.h"

#include "harness/support/cleanup.h"
#include "harness/support/process.h"

static uint64_t instruction_limit;

GPtrArray *random_cases(uint64_t first_seed, uint64_t count, uint64_t limit, GError **error)
{
    g_autofree char *directory = scratch_directory(error);
    if (!directory)
        return NULL;
    GPtrArray *cases = g_ptr_array_new_with_free_func(case_free);
    instruction_limit = limit;
    for (uint64_t seed = first_seed; seed < first_seed + count; seed++) {
        char *name = g_strdup_printf(RANDOM_PREFIX "%" PRIu64, seed);
        LIST_ADD(&cases, struct test_case, name, g_strdup_printf("%s/%s.c", directory, name), 1,
                 g_array_new(false, false, 1), 0);
    }
    return cases;
}

/* The checksum would take most of the instructions, in one loop. */
static bool generate(const char *csmith, const char *seed, const char *path, const char *directory,
                     GError **error)
{
    g_autofree char *fresh = g_build_filename(directory, "random.c", NULL);
    const char *command[] = {csmith, "--seed", seed, "--no-checksum", "--output", fresh, NULL};
    return g_file_test(path, G_FILE_TEST_EXISTS) ||
           (run_tool(command, directory, STATUS_BROKEN_TOOLS, error) &&
            (rename(fresh, path) == 0 ||
             fail(error, STATUS_BROKEN_TOOLS, "can't write %s: %s", path, g_strerror(errno))));
}

char *random_record(const struct job *job, const struct guest_tools *tools, double timeout,
                    const char *directory, GError **error)
{
    const struct test_case *generated = job->test_case;
    const char *seed = generated->name + strlen(RANDOM_PREFIX);
    g_autofree char *include = g_shell_quote(tools_fact(tools->pinned, "csmith", NULL, "include"));
    g_autofree char *cflags = g_strconcat("-w -fno-inline -I", include, NULL);
    g_auto(head) head = {.has_seed = true, .seed = g_ascii_strtoll(seed, NULL, 10)};
    versions_set(&head.tools, "csmith", tools_fact(tools->pinned, "csmith", NULL, "version"));
    struct capture_request request = {
        .limit = instruction_limit, .timeout = timeout, .head = &head};
    return generate(tools_fact(tools->pinned, "csmith", NULL, "program"), seed, generated->path,
                    directory, error)
               ? job_record_with(job, tools, cflags, request, directory, error)
               : NULL;
}
