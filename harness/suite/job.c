#include "harness/suite/job.h"

#include "harness/capture/qemu/qemu.h"
#include "harness/support/files.h"
#include "harness/support/process.h"
#include "harness/toolchain/build.h"
#include "harness/toolchain/tools.h"

bool request_emulator(struct capture_request *request, const struct job_tools *tools,
                      GError **error)
{
    const char *version = tools_fact("qemu", request->arch, "version");
    request->emulator = tools_fact("qemu", request->arch, "program");
    request->source = tools->source;
    if (tools->remote)
        return fail(error, STATUS_BAD_INPUT,
                    "--remote takes the ELF file that the stub is running, not a source or a case");
    if (tools->emulator) {
        const struct qemu *qemu = qemu_examine(tools->emulator, request->arch, error);
        if (!qemu)
            return false;
        if (qemu->refusal && tools->source == CAPTURE_PLUGIN)
            return fail(error, STATUS_BAD_INPUT,
                        "%s can't load stepwind's plugin (%s); --capture gdb uses its gdb stub",
                        tools->emulator, qemu->refusal);
        request->emulator = tools->emulator;
        request->source = qemu->refusal ? CAPTURE_GDB : tools->source;
        version = qemu->version;
    }
    versions_set(&request->head->tools, "qemu", version);
    request->cpu = tools->cpu;
    return !tools->cpu || qemu_check_cpu(request->emulator, tools->cpu, error);
}

/* A case checks itself, so any other ending means that it didn't do what it is about. */
static bool check_guest(const struct capture_request *request, const struct capture_result *result,
                        GError **error)
{
    if (result->guest_status == 0)
        return true;
    g_autofree char *ending = process_ending(result->guest_status);
    g_autofree char *printed = NULL;
    g_file_get_contents(request->output, &printed, NULL, NULL);
    return fail(error, STATUS_UNEXPECTED, "the guest %s%s%.500s", ending,
                printed && printed[0] ? ": " : "", printed ? g_strchomp(printed) : "");
}

char *job_record_with(const struct job *job, const struct job_tools *tools,
                      const struct job_extras *extras, const char *directory, GError **error)
{
    const struct test_case *test_case = job->test_case;
    g_auto(GStrv) libraries = case_words(test_case, "library", job->arch);
    struct recipe recipe = {
        job->arch, job->profile,   test_case->name, (char *[]){test_case->path, 0},
        libraries, extras->cflags, tools->compiler, extras->reusable};
    g_autofree char *program = build_guest(&recipe, directory, error);
    g_autofree char *profile_options = profile_value(job->profile, "qemu", job->arch);
    g_autofree char *case_options = case_value(test_case, "qemu", job->arch);
    g_autoptr(GPtrArray) options = arguments_new();
    if (!program || !arguments_add_text(options, case_options, error) ||
        !arguments_add_text(options, profile_options, error))
        return NULL;

    g_autofree char *home = g_path_get_dirname(program),
                    *sysroot = recipe_sysroot(&recipe, program);
    g_autofree char *recording = g_build_filename(directory, "recording.swr", NULL);
    g_autofree char *output = g_build_filename(directory, "guest.log", NULL);
    g_autofree char *from = case_value(test_case, "from", job->arch);
    g_auto(head) head = {.test_case = test_case->name,
                         .profile = job->profile->name,
                         .tools = recipe_tools(&recipe),
                         .has_seed = extras->head.has_seed,
                         .seed = extras->head.seed};
    versions_set_all(&head.tools, &extras->head.tools);
    struct capture_request request = {
        .arch = job->arch,
        .emulator_options = (char **)options->pdata,
        .program = program,
        .directory = home,
        .sysroot = tools->sysroot ? tools->sysroot : sysroot,
        .from = from,
        .stride = test_case->stride,
        .limit = extras->limit,
        .timeout = extras->timeout,
        .head = &head,
        .recording = recording,
        .output = output,
    };
    struct capture_result result;
    return request_emulator(&request, tools, error) && capture(&request, &result, error) &&
                   check_guest(&request, &result, error)
               ? g_steal_pointer(&recording)
               : NULL;
}

char *job_record(const struct job *job, const struct job_tools *tools, double timeout,
                 const char *directory, GError **error)
{
    g_autofree char *cflags = case_value(job->test_case, "cflags", job->arch);
    struct job_extras extras = {cflags, .timeout = timeout, .reusable = true};
    return job_record_with(job, tools, &extras, directory, error);
}
