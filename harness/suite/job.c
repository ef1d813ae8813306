#include "harness/suite/job.h"

#include "harness/suite/replayed.h"
#include "harness/support/files.h"
#include "harness/support/process.h"

char *job_record_with(const struct job *job, const struct guest_tools *tools, const char *cflags,
                      struct capture_request request, const char *directory, GError **error)
{
    const struct test_case *test_case = job->test_case;
    g_auto(GStrv) libraries = case_words(test_case, "library", job->arch);
    g_autofree char *profile_options = profile_value(job->profile, "qemu", job->arch);
    g_autofree char *case_options = case_value(test_case, "qemu", job->arch);
    g_autofree char *from = case_value(test_case, "from", job->arch);
    g_autoptr(GPtrArray) options = arguments_new();
    if (!arguments_add_text(options, case_options, error) ||
        !arguments_add_text(options, profile_options, error))
        return NULL;
    struct recipe recipe = {tools->pinned,
                            job->arch,
                            job->profile,
                            test_case->name,
                            (char *[]){test_case->path, 0},
                            libraries,
                            cflags,
                            tools->compiler,
                            .reusable = !request.head->has_seed};
    request.head->test_case = test_case->name;
    request.emulator_options = (char **)options->pdata;
    request.from = from;
    request.stride = test_case->stride;
    return record_recipe(&recipe, tools, request, directory, error);
}

static char *case_flags(const struct job *job)
{
    g_autofree char *flags = case_value(job->test_case, "cflags", job->arch);
    g_autofree char *script = case_value(job->test_case, "script", job->arch);
    if (!script)
        return g_steal_pointer(&flags);
    g_autofree char *include = data_path("targets/include");
    g_autofree char *quoted = g_shell_quote(include);
    return g_strconcat("-T ", quoted, "/", script, " ", flags, NULL);
}

char *job_record(const struct job *job, const struct guest_tools *tools, double timeout,
                 const char *directory, GError **error)
{
    if (job->profile->replayed)
        return replayed_recording(job, error);
    g_autofree char *cflags = case_flags(job);
    struct capture_request request = {.timeout = timeout, .head = &(struct head){0}};
    return job_record_with(job, tools, cflags, request, directory, error);
}
