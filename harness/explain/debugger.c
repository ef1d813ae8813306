#include "harness/explain/debugger_parts.h"
#include "harness/support/cleanup.h"
#include "harness/support/files.h"

#define FLAGS_VARIABLE "STEPWIND_LIBUNWIND_CFLAGS"

/* Not -O0, at which libunwind's code for resuming on arm64 doesn't compile. */
void build_for_debugging(void)
{
    const char *flags = g_getenv(FLAGS_VARIABLE);
    g_autofree char *more = g_strconcat(flags && flags[0] ? flags : "-Og", " -g3", NULL);
    if (!flags || !g_regex_match_simple("(^|\\s)-g", flags, G_REGEX_RAW, 0))
        g_setenv(FLAGS_VARIABLE, more, true);
}

static GPtrArray *find_gdb(const struct debugging *debugging, const char *command, GError **error)
{
    g_autoptr(GPtrArray) words = arguments_new(), components = arguments_new();
    g_autofree char *found = g_find_program_in_path(debugging->target.id ? "gdb-multiarch" : "gdb");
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

static bool prepare(struct debugging *debugging, GError **error)
{
    if (debugging->column->origin == ORIGIN_PERF)
        return prepare_perf(debugging, error);
    return (debugging->column->in_process ? prepare_in_process : prepare_library)(debugging, error);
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
                                  .script = script,
                                  program};
    bool done = directory && write_test(test, directory, &debugging.earlier, error) &&
                prepare(&debugging, error) && run_gdb(&debugging, command, error);
    process_kill(&debugging.target);
    return done;
}
