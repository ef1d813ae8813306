#include "harness/command/guest_flags.h"

#include "harness/capture/qemu/command_line.h"
#include "harness/command/judging.h"
#include "harness/support/process.h"

#include <unistd.h>

struct guest_flags guest_flags = {.timeout = DEFAULT_GUEST_TIMEOUT, .stride = 1};

const GOptionEntry guest_entries[] = {
    {"arch", 'a', 0, G_OPTION_ARG_FILENAME_ARRAY, &guest_flags.architectures,
     "riscv64, arm64, ppc64, ppc64le, loongarch64 or csky", "A,.."},
    {"cc", 0, 0, G_OPTION_ARG_FILENAME, &guest_flags.compiler, "Compile with this command",
     "COMMAND"},
    {"qemu", 0, 0, G_OPTION_ARG_FILENAME, &guest_flags.emulator, "Run under this qemu-user",
     "PATH"},
    {"cpu", 0, 0, G_OPTION_ARG_FILENAME, &guest_flags.cpu,
     "Run on this CPU, as QEMU's -cpu names it", "MODEL"},
    {"capture", 0, 0, G_OPTION_ARG_FILENAME, &guest_flags.capture,
     "Capture by QEMU's plugin, or by its gdb stub", "plugin|gdb"},
    {"sysroot", 0, 0, G_OPTION_ARG_FILENAME, &guest_flags.sysroot,
     "Where the guest's loader and libraries are", "DIR"},
    {"profiles", 0, 0, G_OPTION_ARG_FILENAME, &guest_flags.profiles,
     "Add the profiles in this file", "FILE"},
    {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &guest_flags.timeout,
     "Give up on a guest after this long (120; 0 for never)", "SECONDS"},
    {0},
};

const GOptionEntry program_entries[] = {
    {"cflags", 0, 0, G_OPTION_ARG_FILENAME, &guest_flags.cflags,
     "Flags after those of the O2 profile", "FLAGS"},
    {"from", 0, 0, G_OPTION_ARG_FILENAME, &guest_flags.from,
     "Open the window at this function, not at main", "FUNC"},
    {"every", 0, 0, G_OPTION_ARG_INT64, &guest_flags.stride, "Keep one instruction in N", "N"},
    {"max-instructions", 0, 0, G_OPTION_ARG_INT64, &guest_flags.limit,
     "Stop the guest after N instructions of the window", "N"},
    {"env", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &guest_flags.environment,
     "Add to the guest's environment, which starts empty", "NAME=VALUE"},
    {"stdin", 0, 0, G_OPTION_ARG_FILENAME, &guest_flags.input,
     "The guest's standard input; - for stepwind's own", "FILE"},
    {"debug-dir", 0, 0, G_OPTION_ARG_FILENAME, &guest_flags.debug_directory,
     "Look for separate debug files here too", "DIR"},
    {"follow-child", 0, 0, G_OPTION_ARG_NONE, &guest_flags.follow_child,
     "Follow the child of a fork, not the parent", NULL},
    {"remote", 0, 0, G_OPTION_ARG_FILENAME, &guest_flags.remote,
     "Capture from the gdb stub that is running the ELF file", "PATH|HOST:PORT"},
    {0},
};

static bool check_directory(const char *flag, const char *path, GError **error)
{
    return !path || g_file_test(path, G_FILE_TEST_IS_DIR) ||
           fail(error, STATUS_BAD_INPUT, "%s %s: no such directory", flag, path);
}

/* Guests run in other directories, so a relative path won't do. */
static bool resolve(const char *flag, char **path, bool program, GError **error)
{
    g_autofree char *found = !*path    ? NULL
                             : program ? g_find_program_in_path(*path)
                                       : g_strdup(*path);
    if (*path && !found)
        return fail(error, STATUS_BAD_INPUT, "%s %s: no such program", flag, *path);
    g_free(*path);
    *path = found ? g_canonicalize_filename(found, NULL) : NULL;
    return true;
}

static bool check_compiler(GError **error)
{
    g_autoptr(GPtrArray) words = arguments_new();
    if (!arguments_add_text(words, guest_flags.compiler, error))
        return fail_in(error, "--cc: ");
    g_autofree char *found = words->len ? g_find_program_in_path(words->pdata[0]) : NULL;
    return found || !guest_flags.compiler ||
           fail(error, STATUS_BAD_INPUT, "--cc %s: no such program", guest_flags.compiler);
}

/* A stub that the user started has its guest set up already. */
static bool check_capture(GError **error)
{
    const struct guest_flags *flags = &guest_flags;
    bool plugin = g_strcmp0(flags->capture, "plugin") == 0;
    const char *clash = flags->emulator      ? "--qemu"
                        : flags->cpu         ? "--cpu"
                        : flags->environment ? "--env"
                        : flags->input       ? "--stdin"
                        : plugin             ? "--capture plugin"
                                             : NULL;
    if (flags->capture && !plugin && !g_str_equal(flags->capture, "gdb"))
        return fail(error, STATUS_BAD_INPUT, "--capture %s: expected plugin or gdb",
                    flags->capture);
    return !flags->remote || !clash ||
           fail(error, STATUS_BAD_INPUT, "%s can't be used with --remote", clash);
}

bool check_guest_flags(GError **error)
{
    struct guest_flags *flags = &guest_flags;
    if (flags->stride < 1 || flags->limit < 0 || !(flags->timeout >= 0))
        return fail(error, STATUS_BAD_INPUT, "%s",
                    flags->stride < 1  ? "--every must be 1 or more"
                    : flags->limit < 0 ? "--max-instructions can't be negative"
                                       : "--timeout can't be negative");
    for (char **setting = flags->environment; setting && *setting; setting++) {
        if (!strchr(*setting, '=') || **setting == '=')
            return fail(error, STATUS_BAD_INPUT, "--env %s: expected NAME=VALUE", *setting);
        if (strchr(*setting, ',') && acts_on_emulator(*setting))
            return fail(error, STATUS_BAD_INPUT,
                        "--env %s: with a comma in it, this would act on the emulator too",
                        *setting);
    }
    if (flags->input && !g_str_equal(flags->input, "-") && access(flags->input, R_OK) != 0)
        return fail(error, STATUS_BAD_INPUT, "--stdin %s: %s", flags->input, g_strerror(errno));
    if (flags->input && g_file_test(flags->input, G_FILE_TEST_IS_DIR))
        return fail(error, STATUS_BAD_INPUT, "--stdin %s: %s", flags->input, g_strerror(EISDIR));
    return check_capture(error) && check_directory("--sysroot", flags->sysroot, error) &&
           check_directory("--debug-dir", flags->debug_directory, error) && check_compiler(error) &&
           resolve("--sysroot", &flags->sysroot, false, error) &&
           resolve("--qemu", &flags->emulator, true, error);
}

bool check_flags_apply(enum input_kind kind, const char *name, char *const *arguments,
                       GError **error)
{
    const struct guest_flags *flags = &guest_flags;
    const unsigned own = INPUT_SOURCE | INPUT_PROGRAM, run = own | INPUT_CELL;
    const struct {
        const char *option;
        bool given;
        unsigned kinds;
    } uses[] = {
        {"--cc", flags->compiler, run}, /* for a program, it tells the sysroot */
        {"--cflags", flags->cflags, INPUT_SOURCE},
        {"--profiles", flags->profiles, INPUT_SOURCE | INPUT_CELL},
        {"--qemu", flags->emulator, run},
        {"--cpu", flags->cpu, run},
        {"--capture", flags->capture, run},
        {"--remote", flags->remote, run},
        {"--timeout", flags->timeout != DEFAULT_GUEST_TIMEOUT, run},
        {"--sysroot", flags->sysroot, run | INPUT_IMPORTED},
        {"--debug-dir", flags->debug_directory, own | INPUT_IMPORTED},
        {"--from", flags->from, own},
        {"--every", flags->stride > 1, own},
        {"--max-instructions", flags->limit, own},
        {"--env", flags->environment, own},
        {"--stdin", flags->input, own},
        {"--follow-child", flags->follow_child, own},
        {"an argument after --", arguments && *arguments, own},
    };
    const char *what = kind == INPUT_PROGRAM ? "is built already"
                       : kind == INPUT_CELL  ? "declares how it is built and run"
                                             : "has run already";
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++)
        if (uses[i].given && !(uses[i].kinds & kind))
            return fail(error, STATUS_BAD_INPUT, "%s %s, so %s would have no effect", name, what,
                        uses[i].option);
    return true;
}

struct guest_tools chosen_guest_tools(struct tools *pinned)
{
    const struct guest_flags *flags = &guest_flags;
    enum capture_source source = !flags->capture                      ? CAPTURE_UNCHOSEN
                                 : g_str_equal(flags->capture, "gdb") ? CAPTURE_GDB
                                                                      : CAPTURE_PLUGIN;
    return (struct guest_tools){pinned, flags->compiler, flags->emulator, flags->sysroot,
                                source, flags->remote,   flags->cpu};
}

void append_guest_flags(GString *command)
{
    const struct guest_flags *flags = &guest_flags;
    append_flag(command, "--cc", flags->compiler);
    append_flag(command, "--qemu", flags->emulator);
    append_flag(command, "--cpu", flags->cpu);
    append_flag(command, "--capture", flags->capture);
    append_flag(command, "--remote", flags->remote);
    append_flag(command, "--sysroot", flags->sysroot);
    append_flag(command, "--profiles", flags->profiles);
    append_flag(command, "--cflags", flags->cflags);
    append_flag(command, "--from", flags->from);
    append_flag(command, "--stdin", flags->input);
    append_flag(command, "--debug-dir", flags->debug_directory);
    for (char **setting = flags->environment; setting && *setting; setting++)
        append_flag(command, "--env", *setting);
    if (flags->stride > 1)
        g_string_append_printf(command, " --every %" PRId64, flags->stride);
    if (flags->limit)
        g_string_append_printf(command, " --max-instructions %" PRId64, flags->limit);
    if (flags->follow_child)
        g_string_append(command, " --follow-child");
}
