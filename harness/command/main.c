#include "harness/command/command.h"
#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/names.h"
#include "harness/support/terminal.h"
#include "harness/worker/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <unistd.h>

#define VERSION "0.1"

extern const struct command run_command, check_command, audit_command, show_command,
    explain_command, debug_command, export_command, bench_command, report_command, diff_command,
    list_command, setup_command, sysroot_command;

static const struct command *const commands[] = {
    &run_command,   &check_command,  &audit_command,   &show_command,   &explain_command,
    &debug_command, &export_command, &bench_command,   &report_command, &diff_command,
    &list_command,  &setup_command,  &sysroot_command,
};

static void print_usage(FILE *stream)
{
    (void)fprintf(stream, "Usage: stepwind COMMAND [OPTION...]\n\n"
                          "Judges stack unwinders at every instruction, across architectures.\n\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        (void)fprintf(stream, "  %-8s %.*s\n", commands[i]->name,
                      (int)strcspn(commands[i]->summary, "\n"), commands[i]->summary);
    (void)fprintf(stream,
                  "\nExamples:\n"
                  "  stepwind run --arch riscv64\n"
                  "  stepwind check mine.c --arch arm64 --cflags -Os\n"
                  "  stepwind COMMAND --help\n\n"
                  "Exit status: 0 as expected, 1 an unexpected result, 2 bad usage or input,\n"
                  "3 broken tools or a full disk.\n");
}

static enum status dispatch(char **arguments, GError **error)
{
    const char *names[G_N_ELEMENTS(commands) + 1] = {0};
    g_auto(tools) tools = {0};
    struct invocation invocation = {.guest_arguments = arguments + 1, .tools = &tools};
    while (*invocation.guest_arguments && !g_str_equal(*invocation.guest_arguments, "--"))
        invocation.guest_arguments++;
    if (*invocation.guest_arguments)
        *invocation.guest_arguments++ = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        names[i] = commands[i]->name;
        if (g_str_equal(arguments[0], names[i])) {
            invocation.command = commands[i];
            invocation.arguments = g_strdupv(arguments);
            enum status status = commands[i]->run(&invocation, error);
            g_strfreev(invocation.arguments);
            return status;
        }
    }
    fail_unknown_name("command", arguments[0], names, error);
    return STATUS_BAD_INPUT;
}

/* A reader that has seen enough, as `head` does, is no failure. */
static bool output_was_written(void)
{
    const char *cause = fflush(stdout) != 0 ? g_strerror(errno) : "a write failed";
    struct pollfd output = {.fd = STDOUT_FILENO};
    if (!ferror(stdout) || (poll(&output, 1, 0) == 1 && output.revents & (POLLERR | POLLHUP)))
        return true;
    say("can't write to standard output: %s", cause);
    return false;
}

/* Otherwise the next file to be opened would take the number, and get all that is printed. */
static void fill_closed_streams(void)
{
    int fd = open("/dev/null", O_RDWR);
    while (fd >= 0 && fd <= STDERR_FILENO)
        fd = dup(fd);
    if (fd >= 0)
        close(fd);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    enum status status = STATUS_EXPECTED;
    fill_closed_streams();
    (void)setlocale(LC_CTYPE, "");
    set_own_command(argv[0]);
    cleanup_install();
    if (argc < 2) {
        print_usage(stderr);
        return STATUS_BAD_INPUT;
    }
    if (g_str_equal(argv[1], "--version"))
        printf("stepwind " VERSION "\n");
    else if (g_str_equal(argv[1], "help") && argc > 2)
        status = dispatch((char *[]){argv[2], "--help", NULL}, &error);
    else if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1]))
        print_usage(stdout);
    else
        status = dispatch(argv + 1, &error);

    workers_dismiss();
    progress_clear();
    if (error)
        say("%s", error->message);
    if (error || !output_was_written())
        status = error ? error_status(error) : STATUS_BROKEN_TOOLS;
    cleanup_obey_interruption();
    return status;
}
