/*
 * How gdb gets to the step that goes wrong.
 *
 * It runs the walk's test, and not a worker: that is one process with no watchdog, and `run` starts
 * it again. The test calls before_culprit() at the last frame that is right. A breakpoint there
 * sets another, in the library's function that takes a step.
 */
#include "harness/explain/debugger_parts.h"
#include "harness/worker/perf_script.h"

#include <unistd.h>

#define GDB_SOCKET "gdb.socket"
#define WATCH_SECONDS 0.02

/* Appends a space and a word, as gdb's commands read it. */
static void append_word(GString *script, const char *word)
{
    g_string_append_c(script, ' ');
    for (; *word; word++)
        g_string_append_printf(
            script, g_ascii_isalnum(*word) || strchr("/._-", *word) ? "%c" : "\\%c", *word);
}

/* A component is compiled in a copy of its tree. gdb must show the files that the user edits. */
static void show_sources(const struct debugging *debugging, const char *copy, const char *tree)
{
    if (!copy || !tree)
        return;
    g_string_append(debugging->script, "set substitute-path");
    append_word(debugging->script, copy);
    append_word(debugging->script, tree);
    g_string_append_c(debugging->script, '\n');
}

static const char *fact_of(const struct debugging *debugging, const char *name, const char *key)
{
    return tools_fact(debugging->tools, name, debugging->arch, key);
}

/* The pinned libdw has no sources and no variables, so another build of it takes its place. */
static bool choose_libdw(const struct debugging *debugging, GError **error)
{
    struct tools *tools = debugging->tools;
    const char *path = debugging->test->options->library_path, *name = "debug-elfutils";
    g_autoptr(GPtrArray) components = arguments_new();
    components_add(components, name, NULL);
    if (!path && (!tools_set_up(tools, components, error) ||
                  !find_own_libdw(tools_fact(tools, name, NULL, "prefix"), &path, error)))
        return false;
    show_sources(debugging, tools_fact(tools, name, NULL, "source"),
                 tools_fact(tools, name, NULL, "tree"));
    g_string_append_printf(debugging->script, "set environment LD_LIBRARY_PATH=%s\n", path);
    return true;
}

static bool choose_library(const struct debugging *debugging, GError **error)
{
    show_sources(debugging, fact_of(debugging, "libunwind", "source"),
                 fact_of(debugging, "libunwind", "tree"));
    return !(debugging->column->description.traits & SW_USES_LIBDW) ||
           choose_libdw(debugging, error);
}

static bool concerns_mark(const struct debugging *debugging)
{
    const struct attempt *attempt = debugging->test->attempt;
    return attempt->wrong && attempt->verdict.kind == KIND_WRONG_MARK;
}

/* The function that the library is next called in, or NULL if that isn't known. */
static const char *step_function(const struct debugging *debugging)
{
    bool mark = concerns_mark(debugging);
    if (debugging->column->origin == ORIGIN_USER)
        return NULL;
    if (debugging->column->description.traits & SW_USES_LIBDW)
        return mark ? "dwfl_frame_pc" : "__libdwfl_frame_unwind";
    return intern_printf("_U%s_%s", fact_of(debugging, "libunwind", "name"),
                         mark ? "is_signal_frame" : "step");
}

static void stop_at_culprit(const struct debugging *debugging)
{
    const char *step = step_function(debugging);
    GString *script = debugging->script;
    if (!debugging->test->attempt->walk.depth)
        g_string_append(
            script, "break main\ncommands\nsilent\ntbreak *stepwind_unwinder.create\ncontinue\n");
    else if (step)
        g_string_append_printf(
            script, "break before_culprit\ncommands\nsilent\ntbreak %s\ncontinue\n", step);
    else
        g_string_append(script,
                        "break before_culprit\ncommands\nsilent\nframe function report\nfinish\n");
    g_string_append(script, "end\n");
}

/* It is linked with the very adapter that the column is judged with. */
bool prepare_library(struct debugging *debugging, GError **error)
{
    g_autofree char *adapter =
        column_back_end(debugging->tools, debugging->column, debugging->arch);
    const char *compile[] = {"cc",         "-g",    "main.c",
                             "snapshot.c", adapter, "-Wl,--allow-shlib-undefined",
                             "-o",         "test",  NULL};
    g_ptr_array_add(debugging->program, g_build_filename(debugging->directory, "test", NULL));
    if (!run_tool(compile, debugging->directory, STATUS_BROKEN_TOOLS, error) ||
        !choose_library(debugging, error))
        return false;
    stop_at_culprit(debugging);
    g_string_append_printf(debugging->script, "handle SIGVTALRM stop print\nset cwd %s\nrun\n",
                           debugging->directory);
    return true;
}

/* The fault may be perf's own, before any step, so it stops as perf begins the sample. */
bool prepare_perf(struct debugging *debugging, GError **error)
{
    struct perf_request request = {perf_program_of(debugging->tools, debugging->arch),
                                   .style = debugging->column->back_end};
    if (request.program.emulator)
        return fail(error, STATUS_BAD_INPUT,
                    "only a perf for the host can be debugged; `export --test` takes this one");
    g_autoptr(GPtrArray) command = perf_command(&request);
    arguments_add_all(debugging->program, (char **)command->pdata);
    show_sources(debugging, fact_of(debugging, "perf", "copy"),
                 fact_of(debugging, "perf", "source"));
    if (!choose_library(debugging, error))
        return false;
    g_string_append_printf(
        debugging->script,
        "set environment PERF_CONFIG=/dev/null\nunset environment DEBUGINFOD_URLS\n"
        "set cwd %s\nbreak main\ncommands\nsilent\n"
        "tbreak %s__get_entries\nignore $bpnum %u\ncontinue\nend\nrun\n",
        debugging->directory, request.program.chooses_path ? request.style : "unwind",
        debugging->earlier);
    return true;
}

/* The test starts the column's own replayer under QEMU, which waits for gdb. */
static bool start_replayer(struct debugging *debugging, const char *socket, GError **error)
{
    const char *name = debugging->column->back_end, *directory = debugging->directory;
    const char *compile[] = {"cc", "-D_GNU_SOURCE", "main.c", "snapshot.c", "saved.c", "adapter.c",
                             "-o", "test",          NULL};
    const char *link[] = {"ln", "-s", fact_of(debugging, name, "adapter"), "replayer", NULL};
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "GDB_SOCKET", GDB_SOCKET, true);
    environment = g_environ_setenv(environment, "QEMU", fact_of(debugging, name, "emulator"), true);
    struct process_options options = {directory, environment, .output = "-"};
    if (!run_tool(compile, directory, STATUS_BROKEN_TOOLS, error) ||
        !run_tool(link, directory, STATUS_BROKEN_TOOLS, error) ||
        !process_start(&debugging->target, (const char *[]){"./test", NULL}, &options, error))
        return false;
    while (access(socket, F_OK) != 0)
        if (process_wait(&debugging->target, WATCH_SECONDS))
            return fail(error, STATUS_BROKEN_TOOLS, "QEMU ended before gdb could attach");
    return true;
}

/* A pattern, since libunwind's names have the target's in them. */
static const char *next_in_process(const struct debugging *debugging)
{
    if (debugging->test->attempt->walk.fast_path)
        return "^_UL.*_tdep_trace$";
    if (g_str_equal(debugging->column->library, "libunwind"))
        return concerns_mark(debugging) ? "^_UL.*_is_signal_frame$" : "^_UL[a-z0-9]*_step$";
    return g_str_equal(debugging->column->library, "libgcc") ? "^uw_update_context" : "^__unw_step";
}

/* The replayer calls library_walk() for each walk, and report_frame() for each frame. */
bool prepare_in_process(struct debugging *debugging, GError **error)
{
    const char *name = debugging->column->back_end;
    const struct walk *walk = &debugging->test->attempt->walk;
    GString *script = debugging->script;
    g_autofree char *socket = g_build_filename(debugging->directory, GDB_SOCKET, NULL);
    arguments_add(debugging->program, fact_of(debugging, name, "adapter"), NULL);
    show_sources(debugging, fact_of(debugging, name, "source"), fact_of(debugging, name, "tree"));
    g_string_append_printf(script,
                           "handle SIGUSR1 SIGILL nostop noprint pass\ntarget remote %s\n"
                           "tbreak library_walk\nignore $bpnum %u\ncontinue\n",
                           socket, debugging->earlier);
    if (walk->depth && !walk->fast_path)
        g_string_append_printf(script, "tbreak report_frame\nignore $bpnum %zu\ncontinue\n",
                               MIN(test_culprit(debugging->test), walk->depth - 1));
    if (walk->depth || walk->fast_path)
        g_string_append_printf(script, "rbreak %s\ncontinue\ndelete\n", next_in_process(debugging));
    return start_replayer(debugging, socket, error);
}
