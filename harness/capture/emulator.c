#include "harness/capture/emulator.h"

#include "harness/recording/writer.h"
#include "harness/support/files.h"
#include "harness/support/process.h"
#include "harness/support/terminal.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRESS_INTERVAL 0.25

static void set_path(char *setting, const char *path)
{
    g_autofree char *resolved = path ? realpath(path, NULL) : NULL;
    g_strlcpy(setting, resolved ? resolved : "", PATH_MAX);
}

static void fill_settings(struct capture_settings *settings, const struct capture_request *request)
{
    set_path(settings->recording, request->recording);
    set_path(settings->program, request->program);
    set_path(settings->sysroot, request->sysroot);
    set_path(settings->debug_directory, request->debug_directory);
    g_strlcpy(settings->from, request->from ? request->from : "", sizeof(settings->from));
    settings->stride = MAX(request->stride, 1);
    settings->limit = request->limit;
    settings->follow_child = request->follow_child;
}

static char *plugin_option(void)
{
    g_autofree char *plugin = library_path("capture.so");
    GString *option = g_string_new(plugin);
    g_string_replace(option, ",", ",,", 0);
    g_string_prepend(option, "file=");
    g_string_append_printf(option, ",control=%d", FIRST_PASSED_FD);
    return g_string_free(option, false);
}

/* Nothing of the host reaches the guest: not its environment, its limits or its random addresses.
 */
static GPtrArray *emulator_command(const struct capture_request *request)
{
    GPtrArray *command = arguments_new();
    g_autofree char *name = g_path_get_basename(request->program), *plugin = plugin_option();
    g_autofree char *program = request->directory ? g_build_filename(".", name, NULL)
                               : request->program[0] == '-'
                                   ? g_build_filename(".", request->program, NULL)
                                   : g_strdup(request->program);
    arguments_add(command, request->emulator, "-seed", "1", "-s", "8M", "-0", name, NULL);
    if (request->arch->word_size == 8)
        arguments_add(command, "-R", "64G", NULL);
    if (request->sysroot)
        arguments_add(command, "-L", request->sysroot, NULL);
    arguments_add_all(command, request->emulator_options);
    arguments_add(command, "-plugin", plugin, program, NULL);
    arguments_add_all(command, request->arguments);
    return command;
}

/* A forked child that is followed may outlive its parent. */
static bool await_guest(const struct capture_request *request, struct process *process,
                        const volatile struct capture_outcome *outcome)
{
    gint64 deadline = g_get_monotonic_time() + (gint64)(request->timeout * G_USEC_PER_SEC);
    for (;;) {
        if (process_wait(process, PROGRESS_INTERVAL)) {
            if (!request->follow_child || outcome->finished)
                return true;
            g_usleep(G_USEC_PER_SEC / 100);
        }
        if (request->timeout > 0 && g_get_monotonic_time() > deadline)
            return false;
        if (request->show_progress)
            progress_show("capturing: %" PRIu64 " snapshots", outcome->snapshots);
    }
}

static bool judge_outcome(const struct capture_request *request,
                          const struct capture_outcome *outcome, int status, GError **error)
{
    g_autofree char *ending = process_ending(status);
    if (outcome->status)
        return fail(error, outcome->status, "%s", outcome->message);
    if (!outcome->finished)
        return fail(error, STATUS_BROKEN_TOOLS, "%s %s before the recording was complete",
                    request->emulator, ending);
    if (outcome->snapshots)
        return true;
    if (request->from && !outcome->function_found && WIFEXITED(status))
        return fail(error, STATUS_BAD_INPUT,
                    "no function named '%s' is in the program, or in a library that it ran",
                    request->from);
    return fail(error, STATUS_BAD_INPUT, "the window is empty: the guest %s before it reached %s",
                ending, request->from ? request->from : "main");
}

static bool run_guest(const struct capture_request *request, int fd,
                      struct capture_control *control, struct capture_result *result,
                      GError **error)
{
    g_autoptr(GPtrArray) command = emulator_command(request);
    struct process_options options = {
        .directory = request->directory,
        .environment = request->environment ? request->environment : (char *[]){NULL},
        .input = request->input,
        .output = request->output,
        .errors_to_output = true,
        .passed = {fd},
    };
    struct process process;
    g_strlcpy(control->arch, request->arch->name, sizeof(control->arch));
    fill_settings(&control->settings, request);
    if (!process_start(&process, (const char **)command->pdata, &options, error))
        return false;
    bool ended = await_guest(request, &process, &control->outcome);
    process_kill(&process);
    *result = (struct capture_result){control->outcome.snapshots, control->outcome.limited,
                                      process.status};
    if (!ended)
        return fail(error, STATUS_BAD_INPUT,
                    "the guest did not end within %g seconds. --max-instructions N judges its "
                    "start, and --timeout SECONDS waits longer",
                    request->timeout);
    return judge_outcome(request, &control->outcome, process.status, error);
}

bool capture(const struct capture_request *request, struct capture_result *result, GError **error)
{
    g_autofree char *base = g_path_get_basename(request->program);
    g_autofree char *name = g_utf8_make_valid(base, -1);
    json_auto_t *facts =
        json_pack("{ss sI ss sb}", "program", name, "stride", (json_int_t)MAX(request->stride, 1),
                  "capture", "plugin", "emulated", true);
    json_object_update(facts, request->facts);
    if (!recording_create(request->recording, request->arch, facts, error))
        return false;

    int fd = memfd_create("control", MFD_CLOEXEC);
    struct capture_control *control =
        ftruncate(fd, sizeof(*control)) != 0
            ? MAP_FAILED
            : mmap(NULL, sizeof(*control), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    bool captured = control == MAP_FAILED ? fail(error, STATUS_BROKEN_TOOLS, "no shared memory: %s",
                                                 g_strerror(errno))
                                          : run_guest(request, fd, control, result, error);
    munmap(control, sizeof(*control));
    close(fd);
    return captured;
}
