#include "harness/worker/perf_script.h"

#include "harness/support/cleanup.h"
#include "harness/support/list.h"
#include "harness/support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#define WATCH_MILLISECONDS 20
/* To start, perhaps under QEMU, and to read the symbols of large binaries. */
#define START_SECONDS 30.0
#define MAX_COMPLAINT 1000

struct perf_program perf_program_of(struct tools *tools, const struct arch *arch)
{
    return (struct perf_program){tools_fact(tools, "perf", arch, "program"),
                                 tools_fact(tools, "perf", arch, "emulator"),
                                 tools_fact(tools, "perf", arch, "sysroot"),
                                 tools_fact(tools, "perf", arch, "chooses-path"),
                                 tools_fact(tools, "perf", arch, "big-endian"),
                                 tools_fact(tools, "perf", arch, "never-steps"),
                                 tools_fact(tools, "perf", arch, "narrow-flags")};
}

/* "  7f32c01a (/lib/libc.so.6)". Returns false for anything else. */
static bool parse_frame(struct perf_output *output, char *line)
{
    char *end, *last = line + strlen(line) - 1;
    struct printed_frame frame = {g_ascii_strtoull(line, &end, 16), end + strlen(" (")};
    if (end == line || !g_str_has_prefix(end, " (") || *last != ')')
        return false;
    *last = '\0';
    g_array_append_val(output->frames, frame);
    return true;
}

/* " 1.000041: ". Returns what follows, or NULL for any other line. */
static char *parse_time(char *line, uint64_t *number)
{
    char *point, *end;
    uint64_t seconds = g_ascii_strtoull(line, &point, 10);
    if (!seconds || *point != '.')
        return NULL;
    *number = (seconds - 1) * G_USEC_PER_SEC + g_ascii_strtoull(point + 1, &end, 10);
    return *end == ':' ? end + 1 : NULL;
}

/*
 * It takes the text. A sample is its time, a line for each frame, and an empty line. Where perf has
 * given up on the chain, the sample's own address follows its time, and that line is all.
 */
static struct perf_output *perf_output_parse(GString *text)
{
    struct perf_output *output =
        NEW(struct perf_output, g_array_new(false, false, sizeof(struct printed_sample)),
            g_array_new(false, false, sizeof(struct printed_frame)), .text = text);
    struct printed_sample sample;
    bool open = false;
    for (char *line = text->str, *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        char *rest = line[0] == '\t' ? NULL : parse_time(line, &sample.number);
        if (rest) {
            sample.first = output->frames->len;
            open = true;
        }
        bool framed = open && line[0] && parse_frame(output, rest ? rest : line);
        if (open && (!line[0] || (rest && framed))) {
            sample.depth = output->frames->len - sample.first;
            g_array_append_val(output->samples, sample);
            open = false;
        }
    }
    return output;
}

void perf_output_free(struct perf_output *output)
{
    g_array_unref(output->samples);
    g_array_unref(output->frames);
    g_string_free(output->text, true);
    g_free(output->ending);
    g_free(output);
}

GPtrArray *perf_command(const struct perf_request *request)
{
    const struct perf_program *program = &request->program;
    GPtrArray *words = arguments_new();
    if (program->emulator)
        arguments_add(words, program->emulator, "-L", program->sysroot, NULL);
    arguments_add(words, program->path, "--no-pager", "script", "--input", PERF_DATA_FILE,
                  "--symfs", PERF_ROOT, "--fields", "time,ip,dso", "--no-inline", "--max-stack",
                  intern_printf("%u", request->max_stack ? request->max_stack : PERF_MAX_STACK),
                  NULL);
    if (program->chooses_path)
        arguments_add(words, "--unwind-style", request->style, NULL);
    return words;
}

/* Neither the user's settings nor a server of debug files may sway a verdict. */
static char **environment_of(const struct perf_request *request)
{
    char **environment = g_environ_unsetenv(g_get_environ(), "DEBUGINFOD_URLS");
    environment = g_environ_setenv(environment, "PERF_CONFIG", "/dev/null", true);
    environment = g_environ_setenv(environment, "HOME", request->directory, true);
    environment = g_environ_setenv(environment, "LC_ALL", "C", true);
    return request->library_path && !request->program.emulator
               ? g_environ_setenv(environment, "LD_LIBRARY_PATH", request->library_path, true)
               : environment;
}

/* Where perf prints: a terminal, or a file that is read as it grows. */
struct channel {
    int reading;
    int held; /* perf's side of a terminal, which must outlast perf's last words; or -1 */
    char path[PATH_MAX];
};

static void channel_clear(struct channel *channel)
{
    close(channel->reading);
    close(channel->held);
}

AUTO_CLEARED(channel, channel_clear)

static bool open_terminal(struct channel *channel)
{
    struct termios modes;
    channel->reading = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
    if (channel->reading < 0 || unlockpt(channel->reading) ||
        ptsname_r(channel->reading, channel->path, sizeof(channel->path)) ||
        (channel->held = open(channel->path, O_RDWR | O_NOCTTY | O_CLOEXEC)) < 0 ||
        tcgetattr(channel->held, &modes))
        return false;
    cfmakeraw(&modes);
    return tcsetattr(channel->held, TCSANOW, &modes) == 0;
}

static bool channel_open(struct channel *channel, const struct perf_request *request,
                         GError **error)
{
    g_snprintf(channel->path, sizeof(channel->path), "%s/printed", request->directory);
    bool opened = request->on_terminal
                      ? open_terminal(channel)
                      : (channel->reading = open(
                             channel->path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)) >= 0;
    return opened || fail(error, STATUS_BROKEN_TOOLS, "can't open a %s for perf to print to: %s",
                          request->on_terminal ? "terminal" : "file", g_strerror(errno));
}

static void drain(const struct channel *channel, GString *text)
{
    char block[1 << 16];
    for (ssize_t size; (size = read(channel->reading, block, sizeof(block))) > 0;)
        g_string_append_len(text, block, size);
}

/* Returns false if perf is stuck. */
static bool follow(struct process *process, const struct channel *channel,
                   const struct perf_request *request, GString *text)
{
    struct watchdog watchdog = {0};
    for (bool ended = false; !ended;) {
        /* A terminal holds little, and perf waits while it is full. */
        bool ready = request->on_terminal &&
                     poll(&(struct pollfd){channel->reading, POLLIN, 0}, 1, WATCH_MILLISECONDS) > 0;
        ended =
            !ready && process_wait(process, request->on_terminal ? 1e-6 : WATCH_MILLISECONDS / 1e3);
        drain(channel, text);
        double timeout = text->len || !request->on_terminal ? request->timeout
                                                            : MAX(request->timeout, START_SECONDS);
        if (was_interrupted() ||
            (!ended && watchdog_expired(&watchdog, process, text->len, timeout)))
            return false;
    }
    return true;
}

static char *describe_ending(const struct process *process, bool stuck, const char *log)
{
    g_autofree char *said = NULL,
                    *ending = stuck ? g_strdup("hung") : process_ending(process->status);
    g_file_get_contents(log, &said, NULL, NULL);
    g_autofree char *start = g_strndup(said ? said : "", MAX_COMPLAINT);
    g_autofree char *valid = g_strchomp(g_utf8_make_valid(start, -1));
    return g_strconcat(ending, valid[0] ? ":\n" : "", valid, NULL);
}

struct perf_output *perf_script(const struct perf_request *request, GError **error)
{
    g_auto(channel) channel = {-1, .held = -1};
    g_autoptr(GPtrArray) command = perf_command(request);
    g_auto(GStrv) environment = environment_of(request);
    g_autofree char *log = g_build_filename(request->directory, "errors", NULL);
    struct process_options options = {request->directory, environment, .output = channel.path,
                                      .errors = log};
    struct process process;
    if (!channel_open(&channel, request, error) ||
        !process_start(&process, (const char **)command->pdata, &options, error))
        return NULL;
    prlimit(process.id, RLIMIT_CORE, &(struct rlimit){0, 0}, NULL);
    GString *text = g_string_new(NULL);
    bool stuck = !follow(&process, &channel, request, text);
    process_kill(&process);
    g_autoptr(perf_output) output = perf_output_parse(text);
    output->end = stuck ? WALK_HANG : process.status ? WALK_CRASH : WALK_OUTERMOST;
    output->ending = describe_ending(&process, stuck, log);
    return check_not_interrupted(error) ? g_steal_pointer(&output) : NULL;
}
