/*
 * gdb runs the walk's test, and not a worker: that is one process with no watchdog, and `run`
 * starts it again. The test calls before_culprit() at the last frame that is right. A breakpoint
 * there sets another, in the library's function that takes a step.
 */
#include "harness/explain/debugger.h"

#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/process.h"

#define FLAGS_VARIABLE "STEPWIND_LIBUNWIND_CFLAGS"

struct debugging {
    const struct test *test;
    const struct column *column;
    struct tools *tools;
    const struct arch *arch;
    const char *directory;
    GString *script;
    GPtrArray *program; /* with its arguments */
};

void build_for_debugging(void)
{
    const char *flags = g_getenv(FLAGS_VARIABLE);
    bool informative = flags && g_regex_match_simple("(^|\\s)-g(gdb)?[23]?(\\s|$)", flags, 0, 0);
    g_autofree char *more = g_strconcat(flags && flags[0] ? flags : "-O0", " -g3", NULL);
    if (!informative)
        g_setenv(FLAGS_VARIABLE, more, true);
}

/* Appends a space and a word, as gdb's commands and a shell both read it. */
static void append_word(GString *script, const char *word)
{
    g_string_append_c(script, ' ');
    for (; *word; word++)
        g_string_append_printf(
            script, g_ascii_isalnum(*word) || strchr("/._-", *word) ? "%c" : "\\%c", *word);
}

/* A component is compiled in a copy of its tree. gdb must show the files that the user edits. */
static void show_sources(const struct debugging *debugging, const char *name,
                         const struct arch *arch)
{
    const char *copy = tools_fact(debugging->tools, name, arch, "source");
    const char *tree = tools_fact(debugging->tools, name, arch, "tree");
    if (!copy || !tree)
        return;
    g_string_append(debugging->script, "set substitute-path");
    append_word(debugging->script, copy);
    append_word(debugging->script, tree);
    g_string_append_c(debugging->script, '\n');
}

/* The pinned libdw has no sources and no variables, so another build of it takes its place. */
static bool choose_libdw(const struct debugging *debugging, GError **error)
{
    const char *path = debugging->test->options->library_path;
    g_autoptr(GPtrArray) components = arguments_new();
    components_add(components, "debug-elfutils", NULL);
    if (!(debugging->column->description.traits & SW_USES_LIBDW))
        return true;
    if (!path && (!tools_set_up(debugging->tools, components, error) ||
                  !find_own_libdw(tools_fact(debugging->tools, "debug-elfutils", NULL, "prefix"),
                                  &path, error)))
        return false;
    show_sources(debugging, "debug-elfutils", NULL);
    g_string_append_printf(debugging->script, "set environment LD_LIBRARY_PATH=%s\n", path);
    return true;
}

/* The function that the library is next called in, or NULL if that isn't known. */
static const char *step_function(const struct debugging *debugging)
{
    const struct attempt *attempt = debugging->test->attempt;
    bool mark = attempt->wrong && attempt->verdict.kind == KIND_WRONG_MARK;
    if (debugging->column->origin == ORIGIN_USER)
        return NULL;
    if (debugging->column->description.traits & SW_USES_LIBDW)
        return mark ? "dwfl_frame_pc" : "__libdwfl_frame_unwind";
    return intern_printf("_U%s_%s",
                         tools_fact(debugging->tools, "libunwind", debugging->arch, "name"),
                         mark ? "is_signal_frame" : "step");
}

static void stop_at_culprit(const struct debugging *debugging)
{
    const char *step = step_function(debugging);
    g_string_append(debugging->script, "break before_culprit\ncommands\n");
    if (step)
        g_string_append_printf(debugging->script, "silent\ntbreak %s\ncontinue\n", step);
    else
        g_string_append(debugging->script, "silent\nframe function report\nfinish\n");
    g_string_append(debugging->script, "end\n");
}

/* It is linked with the very adapter that the column is judged with. */
static bool prepare_library(const struct debugging *debugging, GError **error)
{
    g_autofree char *adapter =
        column_back_end(debugging->tools, debugging->column, debugging->arch);
    const char *compile[] = {"cc",         "-g",    "main.c",
                             "snapshot.c", adapter, "-Wl,--allow-shlib-undefined",
                             "-o",         "test",  NULL};
    g_ptr_array_add(debugging->program, g_build_filename(debugging->directory, "test", NULL));
    show_sources(debugging, debugging->column->back_end, debugging->arch);
    if (!run_tool(compile, debugging->directory, STATUS_BROKEN_TOOLS, error) ||
        !choose_libdw(debugging, error))
        return false;
    if (debugging->test->attempt->walk.depth)
        stop_at_culprit(debugging);
    else
        g_string_append(debugging->script, "break main\ncommands\nsilent\n"
                                           "tbreak *stepwind_unwinder.create\ncontinue\nend\n");
    g_string_append_printf(debugging->script, "handle SIGVTALRM stop print\nset cwd %s\nrun\n",
                           debugging->directory);
    return true;
}

static GPtrArray *find_gdb(const struct debugging *debugging, const char *command, GError **error)
{
    g_autoptr(GPtrArray) words = arguments_new(), components = arguments_new();
    g_autofree char *found = g_find_program_in_path("gdb");
    components_add(components, "core-readers", NULL);
    if (!arguments_add_text(words, command, error))
        return NULL;
    if (!words->len && !found && !tools_set_up(debugging->tools, components, error))
        return NULL;
    if (!words->len)
        g_ptr_array_add(
            words, found ? g_steal_pointer(&found)
                         : tools_program(debugging->tools, "core-readers", NULL, "gdb-multiarch"));
    return g_steal_pointer(&words);
}

/* The script goes first, so that the user's own -ex finds the program stopped. */
static bool run_gdb(const struct debugging *debugging, const char *command, GError **error)
{
    g_autoptr(GPtrArray) words = find_gdb(debugging, command, error);
    g_autofree char *script = g_build_filename(debugging->directory, "commands.gdb", NULL);
    if (!words || !write_text(script, debugging->script->str, error))
        return false;
    g_ptr_array_insert(words, 1, g_strconcat("--command=", script, NULL));
    arguments_add(words, "--quiet", "--args", NULL);
    arguments_add_all(words, (char **)debugging->program->pdata);

    struct process process;
    struct process_options options = {.input = "-", .output = "-", .foreground = true};
    cleanup_ignore_keyboard(true);
    bool started = process_start(&process, (const char **)words->pdata, &options, error);
    if (started) {
        process_wait(&process, 0);
        process_kill(&process);
    }
    cleanup_ignore_keyboard(false);
    g_autofree char *ending = process_ending(process.status);
    return started && (!process.status || fail(error, STATUS_BROKEN_TOOLS, "gdb %s", ending));
}

bool debug_walk(const struct test *test, const char *command, GError **error)
{
    g_autofree char *directory = scratch_directory(error);
    g_autoptr(GString) script = g_string_new("set filename-display absolute\n");
    g_autoptr(GPtrArray) program = arguments_new();
    struct debugging debugging = {test,
                                  test->attempt->column,
                                  test->options->tools,
                                  test->position->reader->arch,
                                  directory,
                                  script,
                                  program};
    return directory && write_test(test, directory, error) && prepare_library(&debugging, error) &&
           run_gdb(&debugging, command, error);
}
