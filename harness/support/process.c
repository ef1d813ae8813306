#include "harness/support/process.h"

#include "harness/support/cleanup.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A process that sleeps uses no processor time, but neither does one on a busy machine. */
#define WALL_CLOCK_FACTOR 15

static void arrange_files(posix_spawn_file_actions_t *actions,
                          const struct process_options *options)
{
    /* By way of high numbers, since one that is passed may itself be 3 or 4. */
    const int spare = 200, count = G_N_ELEMENTS(options->passed);
    int passed = 0;
    for (; passed < count && options->passed[passed]; passed++)
        posix_spawn_file_actions_adddup2(actions, options->passed[passed], spare + passed);
    if (g_strcmp0(options->input, "-") != 0)
        posix_spawn_file_actions_addopen(
            actions, STDIN_FILENO, options->input ? options->input : "/dev/null", O_RDONLY, 0);
    if (!options->output)
        posix_spawn_file_actions_adddup2(actions, STDERR_FILENO, STDOUT_FILENO);
    else if (!g_str_equal(options->output, "-"))
        posix_spawn_file_actions_addopen(actions, STDOUT_FILENO, options->output,
                                         O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
    if (options->errors)
        posix_spawn_file_actions_addopen(actions, STDERR_FILENO, options->errors,
                                         O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (options->errors_to_output)
        posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, STDERR_FILENO);
    for (int i = 0; i < passed; i++)
        posix_spawn_file_actions_adddup2(actions, spare + i, FIRST_PASSED_FD + i);
    posix_spawn_file_actions_addclosefrom_np(actions, FIRST_PASSED_FD + passed);
    if (options->directory)
        posix_spawn_file_actions_addchdir_np(actions, options->directory);
}

static pid_t group_of(const struct process *process)
{
    return process->foreground ? process->id : -process->id;
}

bool process_start(struct process *process, const char *const *arguments,
                   const struct process_options *options, GError **error)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, defaults;
    sigemptyset(&none);
    sigfillset(&defaults);
    sigdelset(&defaults, SIGXFSZ);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              (options->foreground ? 0 : POSIX_SPAWN_SETPGROUP));
    posix_spawn_file_actions_init(&actions);
    arrange_files(&actions, options);

    *process = (struct process){.foreground = options->foreground};
    cleanup_hold();
    int failure =
        posix_spawnp(&process->id, arguments[0], &actions, &attributes, (char *const *)arguments,
                     options->environment ? options->environment : environ);
    if (failure)
        process->id = 0;
    else
        cleanup_add_process(group_of(process));
    cleanup_release();
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return !failure ||
           fail(error, STATUS_BROKEN_TOOLS, "can't run %s: %s", arguments[0], g_strerror(failure));
}

/* The leader is reaped last, so that its group's number can't be another's when that is killed. */
void process_kill(struct process *process)
{
    if (!process->id)
        return;
    cleanup_hold();
    kill(group_of(process), SIGKILL);
    waitpid(process->id, &process->status, 0);
    cleanup_remove_process(group_of(process));
    cleanup_release();
    process->id = 0;
}

bool process_wait(struct process *process, double seconds)
{
    siginfo_t unused;
    struct pollfd ended = {seconds > 0 ? pidfd_open(process->id, 0) : -1, POLLIN, 0};
    if (ended.fd >= 0) {
        int ready = poll(&ended, 1, (int)MIN(seconds * 1000, INT_MAX));
        close(ended.fd);
        if (ready == 0)
            return false;
    }
    waitid(P_PID, process->id, &unused, WEXITED | WNOWAIT);
    return true;
}

static double seconds_on(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

bool watchdog_expired(struct watchdog *watchdog, const struct process *process, uint64_t progress,
                      double timeout)
{
    clockid_t clock = CLOCK_MONOTONIC;
    clock_getcpuclockid(process->id, &clock);
    double processor = seconds_on(clock), wall = seconds_on(CLOCK_MONOTONIC);
    if (!watchdog->started || watchdog->progress != progress)
        *watchdog = (struct watchdog){true, progress, processor, wall};
    return processor - watchdog->processor_start > timeout ||
           wall - watchdog->wall_start > WALL_CLOCK_FACTOR * MAX(timeout, 1);
}

char *process_ending(int status)
{
    if (WIFEXITED(status))
        return g_strdup_printf("exited with status %d", WEXITSTATUS(status));
    const char *name = sigabbrev_np(WTERMSIG(status));
    return name ? g_strdup_printf("was killed by SIG%s", name)
                : g_strdup_printf("was killed by signal %d", WTERMSIG(status));
}

bool run_tool(const char *const *arguments, const char *directory, enum status status,
              GError **error)
{
    g_autofree char *scratch = scratch_directory(error);
    if (!scratch)
        return false;
    g_autofree char *log = g_build_filename(scratch, "log", NULL), *printed = NULL;
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", scratch, true);
    struct process_options options = {directory, environment, .output = log,
                                      .errors_to_output = true};
    struct process process;
    if (!process_start(&process, arguments, &options, error))
        return false;
    process_wait(&process, 0);
    process_kill(&process);
    g_file_get_contents(log, &printed, NULL, NULL);
    remove_tree(scratch);
    if (process.status == 0)
        return true;

    g_autofree char *ending = process_ending(process.status);
    g_autofree char *text = g_utf8_make_valid(printed ? g_strchomp(printed) : "", -1);
    g_autofree char *name = g_path_get_basename(arguments[0]);
    /* A tool that can't even say why, or that lacks room, hasn't judged its input. */
    if (!text[0] || strstr(text, g_strerror(ENOSPC)) || strstr(text, g_strerror(EFBIG)))
        status = STATUS_BROKEN_TOOLS;
    return fail(error, status, "%s %s%s%s", name, ending,
                text[0] ? ":\n" : " and printed nothing; is the disk full?", text);
}

GPtrArray *arguments_new(void)
{
    return g_ptr_array_new_null_terminated(16, g_free, true);
}

void arguments_add(GPtrArray *arguments, ...)
{
    va_list words;
    va_start(words, arguments);
    for (const char *word; (word = va_arg(words, const char *));)
        g_ptr_array_add(arguments, g_strdup(word));
    va_end(words);
}

void arguments_add_all(GPtrArray *arguments, char *const *words)
{
    for (; words && *words; words++)
        g_ptr_array_add(arguments, g_strdup(*words));
}

bool arguments_add_text(GPtrArray *arguments, const char *text, GError **error)
{
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) cause = NULL;
    if (text && !g_shell_parse_argv(text, NULL, &words, &cause) &&
        cause->code != G_SHELL_ERROR_EMPTY_STRING)
        return fail(error, STATUS_BAD_INPUT, "%s", cause->message);
    arguments_add_all(arguments, words);
    return true;
}

char *shell_word(const char *word)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_+-=.,:/@%";
    return word[0] && !word[strspn(word, plain)] ? g_strdup(word) : g_shell_quote(word);
}
