#include "harness/suite/random.h"

#include "harness/suite/build.h"
#include "harness/suite/tools.h"
#include "harness/support/cleanup.h"
#include "harness/support/process.h"

#include <inttypes.h>
#include <stdio.h>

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
        struct test_case generated = {name, g_strdup_printf("%s/%s.c", directory, name), 1,
                                      g_array_new(false, false, 1)};
        g_ptr_array_add(cases, g_memdup2(&generated, sizeof(generated)));
    }
    return cases;
}

/*
 * The checksum would take most of the instructions, in one loop. Without it, globals must be
 * visible, or the compiler removes the program.
 */
static bool generate(const char *seed, const char *path, const char *directory, GError **error)
{
    g_autofree char *fresh = g_build_filename(directory, "random.c", NULL);
    const char *command[] = {
        tools_fact("csmith", NULL, "program"), "--seed",   seed,  "--no-checksum",
        "--no-force-globals-static",           "--output", fresh, NULL};
    return g_file_test(path, G_FILE_TEST_EXISTS) ||
           (run_tool(command, directory, STATUS_BROKEN_TOOLS, error) &&
            (rename(fresh, path) == 0 ||
             fail(error, STATUS_BROKEN_TOOLS, "can't write %s: %s", path, g_strerror(errno))));
}

char *random_record(const struct job *job, const struct job_tools *tools, double timeout,
                    const char *directory, GError **error)
{
    const struct test_case *generated = job->test_case;
    const char *seed = generated->name + strlen(RANDOM_PREFIX);
    g_autofree char *include = g_shell_quote(tools_fact("csmith", NULL, "include"));
    g_autofree char *cflags = g_strconcat("-w -fno-inline -I", include, NULL);
    struct recipe recipe = {job->arch,        job->profile,
                            generated->name,  (char *[]){generated->path, 0},
                            .cflags = cflags, .compiler = tools->compiler};
    g_autofree char *program = generate(seed, generated->path, directory, error)
                                   ? build_guest(&recipe, directory, error)
                                   : NULL;
    g_autofree char *qemu = profile_value(job->profile, "qemu", job->arch);
    g_autoptr(GPtrArray) options = arguments_new();
    if (!program || !arguments_add_text(options, qemu, error))
        return NULL;

    g_autofree char *sysroot = recipe_sysroot(&recipe, program);
    g_autofree char *recording = g_build_filename(directory, "recording.swr", NULL);
    json_auto_t *facts =
        json_pack("{ss ss sI so}", "case", generated->name, "profile", job->profile->name, "seed",
                  (json_int_t)g_ascii_strtoll(seed, NULL, 10), "tools", recipe_tools(&recipe));
    json_object_set_new(json_object_get(facts, "tools"), "csmith",
                        json_string(tools_fact("csmith", NULL, "version")));
    struct capture_request request = {
        .arch = job->arch,
        .emulator_options = (char **)options->pdata,
        .program = program,
        .directory = directory,
        .sysroot = tools->sysroot ? tools->sysroot : sysroot,
        .limit = instruction_limit,
        .timeout = timeout,
        .facts = facts,
        .recording = recording,
        .output = "/dev/null",
    };
    struct capture_result result;
    if (!request_emulator(&request, tools, error) || !capture(&request, &result, error))
        return NULL;
    g_autofree char *ending = process_ending(result.guest_status);
    return result.guest_status == 0 || fail(error, STATUS_UNEXPECTED, "the guest %s", ending)
               ? g_steal_pointer(&recording)
               : NULL;
}
