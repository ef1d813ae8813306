#include "harness/command/judging.h"

#include "harness/command/own_libdw.h"
#include "harness/support/process.h"
#include "harness/toolchain/tools.h"
#include "harness/worker/pool.h"

#include <inttypes.h>

#define MAX_JOBS 1024

struct judging_flags judging_flags = {.jobs = INT_MIN, .walk_timeout = DEFAULT_WALK_TIMEOUT};
static GPtrArray *chosen;

const GOptionEntry judging_entries[] = {
    {"unwinder", 'u', 0, G_OPTION_ARG_FILENAME_ARRAY, &judging_flags.columns,
     "Unwinders by name, or your own as ./FILE.so", "U,.."},
    {"stack-size", 0, 0, G_OPTION_ARG_INT64, &judging_flags.stack_size,
     "Give unwinders N bytes from sp upward, as perf does", "N"},
    {"libdw", 0, 0, G_OPTION_ARG_FILENAME, &judging_flags.libdw,
     "Test the libdw that is installed, or was built, in PREFIX", "PREFIX"},
    {"libunwind", 0, 0, G_OPTION_ARG_FILENAME, &judging_flags.libunwind,
     "Build and test the libunwind in this source tree", "DIR"},
    {"walk-timeout", 0, 0, G_OPTION_ARG_DOUBLE, &judging_flags.walk_timeout,
     "Processor time after which a walk has hung (2)", "SECONDS"},
    {"jobs", 'j', 0, G_OPTION_ARG_INT, &judging_flags.jobs, "Work on N cores (all)", "N"},
    {0},
};

static bool use_libunwind(const char *source, GError **error)
{
    g_autofree char *mark = g_build_filename(source, "include", "libunwind.h.in", NULL);
    if (!g_file_test(mark, G_FILE_TEST_EXISTS))
        return fail(error, STATUS_BAD_INPUT,
                    "--libunwind %s: not the top of libunwind's source tree", source);
    return g_setenv("STEPWIND_LIBUNWIND", source, true);
}

/* A library that doesn't load must end the command, and not look like a result of every cell. */
static bool load_own_libraries(GError **error)
{
    for (unsigned i = 0; i < chosen->len; i++) {
        const struct column *column = chosen->pdata[i];
        if (!column->outside && (!judging_flags.libdw || column->component))
            continue;
        struct worker_process *worker = worker_acquire(column, architectures[0], error);
        if (!worker)
            return false;
        worker_destroy(worker);
    }
    return true;
}

bool judging_options(struct judge_options *options, GError **error)
{
    struct judging_flags *flags = &judging_flags;
    if (flags->jobs == INT_MIN)
        flags->jobs = (int)g_get_num_processors();
    else if (flags->jobs < 1 || flags->jobs > MAX_JOBS)
        return fail(error, STATUS_BAD_INPUT, "--jobs must be from 1 to %d", MAX_JOBS);
    if (flags->stack_size < 0 || flags->stack_size > INT32_MAX)
        return fail(error, STATUS_BAD_INPUT,
                    "--stack-size must be a number of bytes, such as 8192");
    if (!(flags->walk_timeout > 0))
        return fail(error, STATUS_BAD_INPUT, "--walk-timeout must be above 0");
    if ((flags->libdw && !use_own_libdw(flags->libdw, error)) ||
        (flags->libunwind && !use_libunwind(flags->libunwind, error)))
        return false;
    g_autofree char *jobs = g_strdup_printf("%d", flags->jobs);
    g_setenv("STEPWIND_JOBS", jobs, false);
    chosen = columns_choose(flags->columns, error);
    *options = (struct judge_options){
        chosen, {flags->stack_size, flags->walk_timeout, NULL}, flags->jobs, false};
    return chosen && load_own_libraries(error);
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
    for (unsigned i = 0; i < chosen->len; i++) {
        const struct column *column = chosen->pdata[i];
        if (g_str_equal(column->name, name))
            append_flag(command, "--unwinder", column->outside ? column->back_end : name);
    }
    if (judging_flags.stack_size)
        g_string_append_printf(command, " --stack-size %" PRId64, judging_flags.stack_size);
    append_flag(command, "--libdw", judging_flags.libdw);
    append_flag(command, "--libunwind", judging_flags.libunwind);
}

bool set_up_unwinders(const GPtrArray *columns, const struct arch *arch, GError **error)
{
    g_autoptr(GPtrArray) components = arguments_new();
    columns_add_components(columns, arch, components);
    return tools_set_up(components, error);
}

GPtrArray *choose_witnesses(const GPtrArray *asked, const struct arch *arch)
{
    g_autoptr(GPtrArray) all = columns_choose(NULL, NULL);
    GPtrArray *voters = g_ptr_array_new();
    unsigned votes = 0;
    for (unsigned i = 0; i < asked->len; i++)
        votes += !!(((const struct column *)asked->pdata[i])->traits & USES_DWARF);
    if (votes >= 2)
        return voters;
    set_up_unwinders(all, arch, NULL);
    for (unsigned i = 0; i < all->len; i++) {
        const struct column *column = all->pdata[i];
        g_autofree char *back_end = column_back_end(column, arch);
        if (back_end && column->traits & USES_DWARF &&
            !g_ptr_array_find((GPtrArray *)asked, column, NULL))
            g_ptr_array_add(voters, all->pdata[i]);
    }
    return voters;
}
