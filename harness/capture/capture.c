#include "harness/capture/capture.h"

#include "harness/capture/cpu.h"
#include "harness/capture/gdb/source.h"
#include "harness/capture/limits.h"
#include "harness/capture/qemu/command_line.h"
#include "harness/capture/qemu/server.h"
#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/process.h"
#include "harness/support/sysroot.h"
#include "harness/support/terminal.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRESS_INTERVAL 0.25
#define LISTEN_INTERVAL 0.005
#define DYING_SECONDS 5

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
    settings->runs_on = request->as_test;
    settings->follow_child = request->follow_child;
    settings->extended = choose_cpu(request).extended;
}

static gint64 deadline_of(const struct capture_request *request)
{
    double microseconds = MIN(request->timeout, G_MAXINT) * G_USEC_PER_SEC;
    return request->timeout > 0 ? g_get_monotonic_time() + (gint64)microseconds : 0;
}

/* A forked child that is followed may outlive its parent. */
static bool await_guest(const struct capture_request *request, struct process *process,
                        const struct server *server)
{
    const volatile struct capture_outcome *outcome = &server->end.channel->outcome;
    gint64 deadline = deadline_of(request);
    struct progress progress =
        progress_start("capturing", request->limit, request->limit ? "instructions" : "snapshots");
    for (;;) {
        if (process_wait(process, PROGRESS_INTERVAL)) {
            if (!server_records_child(server))
                return true;
            g_usleep(G_USEC_PER_SEC / 100);
        }
        if (deadline && g_get_monotonic_time() > deadline)
            return false;
        if (request->show_progress)
            progress_show_done(&progress,
                               request->limit ? outcome->instructions : outcome->snapshots);
    }
}

static bool check_outcome(const struct capture_request *request,
                          const struct capture_outcome *outcome, const struct guest_ending *guest,
                          int status, GError **error)
{
    g_autofree char *ending = process_ending(status);
    if (outcome->status)
        return fail(error, outcome->status, "%s", outcome->message);
    if (!outcome->finished && !(guest->end_missing && outcome->snapshots))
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

/* With no recording to tell of the guest's execs, the error does. */
static bool finish_recording(const struct capture_request *request, struct writer *writer,
                             const struct capture_outcome *outcome, struct guest_ending *guest,
                             int status, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (outcome->limited && request->as_test)
        guest->limit = request->limit;
    else if (outcome->limited)
        guest_ending_set_limit(guest, request->limit);
    if (check_outcome(request, outcome, guest, status, &cause))
        return writer_finish(writer, outcome->finished ? outcome->ending : ENDING_EXIT, guest,
                             error);
    g_auto(GStrv) lines = guest_ending_lines(&(struct guest_ending){.execs = guest->execs});
    g_autofree char *execs = g_strjoinv(". It ", lines);
    return fail(error, error_status(cause), "%s%s%s", cause->message, execs[0] ? ". It " : "",
                execs);
}

static bool fail_out_of_time(const struct capture_request *request, GError **error)
{
    return fail(error, STATUS_BAD_INPUT,
                "the guest did not end within %g seconds. --max-instructions N judges its "
                "start, and --timeout SECONDS waits longer",
                request->timeout);
}

static bool start_emulator(const struct capture_request *request, const char *option,
                           const char *value, int passed, struct process *process, GError **error)
{
    g_autofree char *name = g_path_get_basename(request->program);
    g_autofree char *program = request->directory ? g_build_filename(".", name, NULL)
                               : request->program[0] == '-'
                                   ? g_build_filename(".", request->program, NULL)
                                   : g_strdup(request->program);
    g_autoptr(GPtrArray) command =
        qemu_command(request, program, request->as_test ? program : name, option, value);
    g_auto(GStrv) environment = qemu_environment(request);
    struct process_options options = {
        .directory = request->directory,
        .environment = environment,
        .input = request->input,
        .output = request->output,
        .errors_to_output = g_strcmp0(request->output, "-") != 0,
        .passed = {passed},
    };
    return process_start(process, (const char **)command->pdata, &options, error);
}

static bool create_recording(const struct capture_request *request, const char *source,
                             bool emulated, GError **error)
{
    g_autofree char *name = g_path_get_basename(request->program);
    struct head head = *request->head;
    head.program = name;
    head.stride = MAX(request->stride, 1);
    head.capture = source;
    head.emulated = emulated;
    if (!request->remote) {
        const char *model = choose_cpu(request).model;
        head.cpu = model ? model : DEFAULT_CPU;
    }
    return recording_create(request->recording, request->arch, &head, error);
}

static bool capture_by_plugin(const struct capture_request *request, struct capture_result *result,
                              GError **error)
{
    g_auto(server) server = {0};
    g_auto(guest_ending) guest = {0};
    struct capture_settings settings = {0};
    struct process process;
    if (!create_recording(request, "plugin", true, error))
        return false;
    fill_settings(&settings, request);
    if (!server_open(&server, request, &settings, error))
        return false;
    g_autofree char *plugin = server_plugin_option(&server, 0);
    if (!start_emulator(request, "-plugin", plugin, 0, &process, error))
        return false;
    bool ended = await_guest(request, &process, &server);
    process_kill(&process);
    server_close(&server, process.status, &guest);
    result->guest_status = process.status;
    return ended ? finish_recording(request, server.store.writer, &server.end.channel->outcome,
                                    &guest, process.status, error)
                 : fail_out_of_time(request, error);
}

static bool create_stub_recording(const struct capture_request *request, struct remote *remote)
{
    g_autofree char *release = remote_kernel_release(remote);
    versions_set(&request->head->tools, "linux", release);
    return !remote_failed(remote) &&
           create_recording(request, "gdb", remote->is_qemu, &remote->connection.error);
}

/* Its stub has closed the connection, which is no failure if SIGKILL did that. */
static bool await_emulator(const struct capture_request *request, struct process *emulator,
                           struct guest_ending *guest, GError **cause)
{
    bool ended = process_wait(emulator, *cause ? DYING_SECONDS : request->timeout);
    process_kill(emulator);
    guest_ending_set_status(guest, emulator->status);
    if (ended && is_sigkill(emulator->status))
        g_clear_error(cause);
    g_prefix_error(cause, "the guest may have closed the stub's descriptor, or run another program "
                          "in its place, even the host's: ");
    return ended || *cause;
}

/* Takes over the descriptor. `emulator` is NULL for a stub that the user started. */
static bool record_from_stub(const struct capture_request *request, int fd, gint64 deadline,
                             struct process *emulator, struct capture_result *result,
                             GError **error)
{
    g_auto(file_store) store = {0};
    g_auto(guest_ending) guest = {0};
    struct capture_settings settings = {0};
    struct capture_outcome outcome = {0};
    struct remote remote;
    int status = 0;
    if (remote_open(&remote, fd, request->arch, deadline, request->follow_child) &&
        create_stub_recording(request, &remote)) {
        fill_settings(&settings, request);
        file_store_init(&store, request->arch, &settings);
        status =
            stub_capture_run(&remote, &settings, &store.store, &outcome, request->show_progress);
    }
    bool in_time = !remote.connection.timed_out, closed = remote.connection.closed;
    g_autoptr(GError) cause = g_steal_pointer(&remote.connection.error);
    if (remote.stop.kind == STOP_EXITED || remote.stop.kind == STOP_KILLED)
        guest_ending_set_status(&guest, status);
    if (emulator && !closed)
        process_kill(emulator);
    remote_clear(&remote);
    if (emulator && closed) {
        in_time = await_emulator(request, emulator, &guest, &cause);
        status = emulator->status;
    }
    if (outcome.replaced ||
        (remote.is_qemu && closed && !cause && !outcome.limited && !is_sigkill(status))) {
        guest.end = END_EXEC;
        guest_ending_add_exec(&guest, NULL, EXEC_UNFOLLOWED);
    }
    guest.unfollowed_threads = outcome.unfollowed_threads;
    result->guest_status = status;
    if (!in_time)
        return fail_out_of_time(request, error);
    return cause ? pass_on(error, g_steal_pointer(&cause))
                 : finish_recording(request, store.writer, &outcome, &guest, status, error);
}

static int await_stub(const struct capture_request *request, struct process *process, int directory,
                      gint64 deadline, GError **error)
{
    g_autofree char *address = g_strdup_printf("/proc/self/fd/%d/stub", directory);
    while (!process_wait(process, LISTEN_INTERVAL)) {
        int fd = connect_to_address(address, NULL);
        if (fd >= 0 || (deadline && g_get_monotonic_time() > deadline &&
                        !fail(error, STATUS_BROKEN_TOOLS, "%s opened no gdb stub within %g seconds",
                              request->emulator, request->timeout)))
            return fd;
    }
    process_kill(process);
    g_autofree char *ending = process_ending(process->status);
    g_autofree char *printed = NULL;
    if (request->output)
        g_file_get_contents(request->output, &printed, NULL, NULL);
    g_set_error(error, STEPWIND_ERROR, STATUS_BROKEN_TOOLS,
                "%s %s before its gdb stub opened%s%.500s", request->emulator, ending,
                printed && printed[0] ? ": " : "", printed ? g_strchomp(printed) : "");
    return -1;
}

/* The socket is named by way of a descriptor, since its path may be too long or hold a comma. */
static bool capture_by_stub(const struct capture_request *request, struct capture_result *result,
                            GError **error)
{
    g_autofree char *scratch = scratch_directory(error);
    int directory = scratch ? open(scratch, O_PATH | O_CLOEXEC) : -1;
    if (directory < 0)
        return scratch && fail(error, STATUS_BROKEN_TOOLS, "%s: %s", scratch, g_strerror(errno));
    gint64 deadline = deadline_of(request);
    struct process process;
    bool captured = false;
    if (start_emulator(request, "-g", "/proc/self/fd/" G_STRINGIFY(FIRST_PASSED_FD) "/stub",
                       directory, &process, error)) {
        pin_guest_limits(process.id);
        int fd = await_stub(request, &process, directory, deadline, error);
        captured = fd >= 0 && record_from_stub(request, fd, deadline, &process, result, error);
        process_kill(&process);
    }
    close(directory);
    remove_tree(scratch);
    return captured;
}

bool capture(const struct capture_request *request, struct capture_result *result, GError **error)
{
    if (request->remote) {
        int fd = connect_to_address(request->remote, error);
        return fd >= 0 && record_from_stub(request, fd, deadline_of(request), NULL, result, error);
    }
    g_autofree char *root = request->sysroot ? sysroot_complete(request->sysroot, error) : NULL;
    struct capture_request rooted = *request;
    rooted.emulator_root = root;
    return (root || !request->sysroot) &&
           (request->source == CAPTURE_GDB ? capture_by_stub : capture_by_plugin)(&rooted, result,
                                                                                  error);
}
