#include "harness/command/judging.h"

#include "harness/command/guest_flags.h"
#include "harness/import/import.h"
#include "harness/judge/vote.h"
#include "harness/support/process.h"
#include "harness/worker/pool.h"

#define MAX_JOBS 1024

struct judging_flags judging_flags = {.jobs = INT_MIN, .walk_timeout = DEFAULT_WALK_TIMEOUT};
static GPtrArray *chosen;

const GOptionEntry judging_entries[] = {
    {"unwinder", 'u', 0, G_OPTION_ARG_FILENAME_ARRAY, &judging_flags.columns,
     "Unwinders by name, all, or your own as ./FILE.so", "U,.."},
    {"stack-size", 0, 0, G_OPTION_ARG_INT64, &judging_flags.stack_size,
     "Give unwinders N bytes from sp upward, as perf does", "N"},
    {"libdw", 0, 0, G_OPTION_ARG_FILENAME, &judging_flags.libdw,
     "Test the libdw that is installed, or was built, in PREFIX", "PREFIX"},
    {"libunwind", 0, 0, G_OPTION_ARG_FILENAME, &judging_flags.libunwind,
     "Build and test the libunwind in this source tree", "DIR"},
    {"linux", 0, 0, G_OPTION_ARG_FILENAME, &judging_flags.linux_tree,
     "Build and test the perf in this source tree", "DIR"},
    {"perf-program", 0, 0, G_OPTION_ARG_FILENAME, &judging_flags.perf_program,
     "Test this ready perf, the host's or the target's", "PATH"},
    {"walk-timeout", 0, 0, G_OPTION_ARG_DOUBLE, &judging_flags.walk_timeout,
     "Processor time after which a walk has hung (2)", "SECONDS"},
    {"jobs", 'j', 0, G_OPTION_ARG_INT, &judging_flags.jobs, "Work on N cores (all)", "N"},
    {0},
};

static bool check_libunwind(const char *source, GError **error)
{
    g_autofree char *mark = g_build_filename(source, "include", "libunwind.h.in", NULL);
    return g_file_test(mark, G_FILE_TEST_EXISTS) ||
           fail(error, STATUS_BAD_INPUT, "--libunwind %s: not the top of libunwind's source tree",
                source);
}

static bool check_perf(const struct judging_flags *flags, GError **error)
{
    if (flags->linux_tree && flags->perf_program)
        return fail(error, STATUS_BAD_INPUT,
                    "--linux and --perf-program each name a perf; give one");
    g_autofree char *mark = g_build_filename(flags->linux_tree, "tools/perf/Makefile.perf", NULL);
    if (flags->linux_tree && !g_file_test(mark, G_FILE_TEST_EXISTS))
        return fail(error, STATUS_BAD_INPUT, "--linux %s: not the top of Linux's source tree",
                    flags->linux_tree);
    return !flags->perf_program ||
           (g_file_test(flags->perf_program, G_FILE_TEST_IS_REGULAR) &&
            g_file_test(flags->perf_program, G_FILE_TEST_IS_EXECUTABLE)) ||
           fail(error, STATUS_BAD_INPUT, "--perf-program %s: no such program", flags->perf_program);
}

static bool uses_perf(const struct column *column)
{
    return column->origin == ORIGIN_PERF;
}

static bool uses_libdw(const struct column *column)
{
    return column->description.traits & SW_USES_LIBDW;
}

static bool uses_libunwind(const struct column *column)
{
    return g_strcmp0(column_library(column)->library, "libunwind") == 0;
}

/* A library that doesn't load must end the command, and not look like a result of every cell. */
static bool load_own_libraries(const struct walk_options *options, GError **error)
{
    bool libdw = false, libunwind = false, perf = false;
    FOR_EACH (const struct column, column, chosen) {
        if (column->origin == ORIGIN_USER && !worker_try(column, options, error))
            return false;
        if (options->library_path && uses_libdw(column) &&
            !worker_try(column_library(column), options, error))
            return false;
        libdw |= uses_libdw(column);
        libunwind |= uses_libunwind(column);
        perf |= uses_perf(column);
    }
    if (!perf && (judging_flags.linux_tree || judging_flags.perf_program))
        return fail(error, STATUS_BAD_INPUT,
                    "none of these unwinders is perf, so --%s would have no effect",
                    judging_flags.linux_tree ? "linux" : "perf-program");
    const char *unused = judging_flags.libdw && !libdw           ? "libdw"
                         : judging_flags.libunwind && !libunwind ? "libunwind"
                                                                 : NULL;
    return !unused ||
           fail(error, STATUS_BAD_INPUT,
                "none of these unwinders uses %s, so --%s would have no effect", unused, unused);
}

bool judging_options(struct tools *tools, struct judge_options *options, GError **error)
{
    struct judging_flags *flags = &judging_flags;
    tools->jobs = MAX(flags->jobs, 0);
    tools->libunwind = flags->libunwind;
    tools->compiler = guest_flags.compiler;
    tools->linux_tree = flags->linux_tree;
    tools->perf_program = flags->perf_program;
    if (flags->jobs == INT_MIN)
        flags->jobs = (int)g_get_num_processors();
    else if (flags->jobs < 1 || flags->jobs > MAX_JOBS)
        return fail(error, STATUS_BAD_INPUT, "--jobs must be from 1 to %d", MAX_JOBS);
    if (flags->stack_size < 0 || flags->stack_size > INT32_MAX)
        return fail(error, STATUS_BAD_INPUT,
                    "--stack-size must be a number of bytes, such as 8192");
    if (!(flags->walk_timeout > 0))
        return fail(error, STATUS_BAD_INPUT, "--walk-timeout must be above 0");
    *options = (struct judge_options){
        .walk = {flags->stack_size, flags->walk_timeout, .tools = tools}, flags->jobs};
    return (!flags->libdw || find_own_libdw(flags->libdw, &options->walk.library_path, error)) &&
           (!flags->libunwind || check_libunwind(flags->libunwind, error)) &&
           check_perf(flags, error) &&
           (options->columns = chosen = columns_choose(flags->columns, error)) &&
           load_own_libraries(&options->walk, error);
}

void append_flag(GString *command, const char *name, const char *value)
{
    if (!value)
        return;
    g_autofree char *word = shell_word(value);
    g_string_append_printf(command, "%s%s %s", name[0] ? " " : "", name, word);
}

void append_judging_flags(GString *command, const char *name)
{
    const struct column *column = list_find(chosen, name);
    if (column)
        append_flag(command, "--unwinder", column->origin == ORIGIN_USER ? column->back_end : name);
    if (judging_flags.stack_size)
        g_string_append_printf(command, " --stack-size %" PRId64, judging_flags.stack_size);
    if (judging_flags.walk_timeout != DEFAULT_WALK_TIMEOUT)
        g_string_append_printf(command, " --walk-timeout %g", judging_flags.walk_timeout);
    if (!column || uses_libdw(column))
        append_flag(command, "--libdw", judging_flags.libdw);
    if (!column || uses_libunwind(column))
        append_flag(command, "--libunwind", judging_flags.libunwind);
    if (!column || uses_perf(column)) {
        append_flag(command, "--linux", judging_flags.linux_tree);
        append_flag(command, "--perf-program", judging_flags.perf_program);
    }
}

/* Paths differ between machines that do the same, so only the option itself counts. */
const char *settings_of(const char *name)
{
    const struct column *column = list_find(chosen, name);
    const struct guest_flags *flags = &guest_flags;
    g_autoptr(GString) words = g_string_new(NULL);
    append_flag(words, "", flags->compiler ? "--cc" : NULL);
    append_flag(words, "", flags->emulator ? "--qemu" : NULL);
    append_flag(words, "", flags->sysroot ? "--sysroot" : NULL);
    append_flag(words, "--cpu", flags->cpu);
    append_flag(words, "--capture", g_strcmp0(flags->capture, "plugin") ? flags->capture : NULL);
    append_flag(words, "", judging_flags.libdw && uses_libdw(column) ? "--libdw" : NULL);
    append_flag(words, "",
                judging_flags.libunwind && uses_libunwind(column) ? "--libunwind" : NULL);
    append_flag(words, "", judging_flags.linux_tree && uses_perf(column) ? "--linux" : NULL);
    append_flag(words, "",
                judging_flags.perf_program && uses_perf(column) ? "--perf-program" : NULL);
    return words->len ? intern_text(words->str + 1) : NULL;
}

static GPtrArray *those_set_up(struct tools *tools, const GPtrArray *columns,
                               const struct arch *arch)
{
    GPtrArray *usable = g_ptr_array_new();
    FOR_EACH (struct column, column, columns) {
        g_autofree char *back_end = column_back_end(tools, column, arch);
        if (back_end)
            g_ptr_array_add(usable, column);
    }
    return usable;
}

GPtrArray *usable_columns(const struct judge_options *options, const struct arch *arch, bool live,
                          GError **error)
{
    bool optional = !live && !judging_flags.columns && !judging_flags.libunwind &&
                    !judging_flags.linux_tree && !judging_flags.perf_program;
    if (!columns_set_up(options->walk.tools, options->columns, arch, optional ? NULL : error) &&
        !optional)
        return NULL;
    g_autoptr(GPtrArray) usable = those_set_up(options->walk.tools, options->columns, arch);
    const struct column *first = options->columns->pdata[0];
    return usable->len ? g_steal_pointer(&usable)
                       : fail_null(error, STATUS_BAD_INPUT, "%s: %s", first->name,
                                   column_skip_reason(options->walk.tools, first, arch));
}

bool column_counts(const struct column *column, const char *profile)
{
    if (judging_flags.columns || !uses_perf(column))
        return judging_flags.columns || column_reads_cfi(column);
    return judging_flags.linux_tree || judging_flags.perf_program ||
           (uses_libdw(column) && g_strcmp0(profile, PERF_DATA_PROFILE) == 0);
}

GPtrArray *choose_voters(const struct judge_options *options, const struct arch *arch)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (const struct column *column = builtin_columns; column->name; column++)
        if (column_votes(column) && !list_find(options->columns, column->name))
            g_ptr_array_add(others, (void *)column);
    columns_set_up(options->walk.tools, others, arch, NULL);
    return those_set_up(options->walk.tools, others, arch);
}
