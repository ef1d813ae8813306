#include "harness/worker/columns.h"

#include "harness/support/files.h"
#include "harness/support/list.h"
#include "harness/support/names.h"
#include "harness/support/process.h"

#define ALL_TABLES (SW_READS_EH_FRAME | SW_READS_DEBUG_FRAME)
#define ON_TARGET (SW_READS_EH_FRAME | SW_KNOWS_TRAMPOLINES | SW_KEEPS_REGISTERS)

const struct column builtin_columns[] = {
    {"perf-libdw", "Linux's perf script, through libdw", "perf-script", ORIGIN_PERF, "libdw",
     .description.traits = ALL_TABLES | SW_USES_LIBDW, .since = 2},
    {"perf-libunwind", "Linux's perf script, through libunwind", "perf-script", ORIGIN_PERF,
     "libunwind", .description.traits = SW_READS_EH_FRAME, .since = 2},
    {"libdw", "elfutils' libdw, attached as perf attaches it", "libdw", ORIGIN_LIBRARY,
     "unwinder-libdw.so", .description.traits = ALL_TABLES | SW_USES_LIBDW | SW_KEEPS_REGISTERS},
    {"libunwind", "libunwind's remote API, with its global cache", "libunwind", ORIGIN_SET_UP,
     "libunwind",
     .description.traits =
         SW_READS_EH_FRAME | SW_NEEDS_EH_FRAME_HDR | SW_KNOWS_TRAMPOLINES | SW_KEEPS_REGISTERS},
    {"fp", "The kernel's frame-pointer walk", .back_end = "fp"},
    {"libdw+", "libdw, helped over stubs, signal frames and code with no CFI", "libdw",
     ORIGIN_LIBRARY, "unwinder-libdw.so",
     .description.traits = ALL_TABLES | SW_USES_LIBDW | SW_KEEPS_REGISTERS, .assisted = true,
     .improved_in = 2},
    {"libunwind+", "libunwind with the same help, and with .debug_frame", "libunwind",
     ORIGIN_SET_UP, "libunwind", .description.traits = ALL_TABLES | SW_KEEPS_REGISTERS,
     .assisted = true, .improved_in = 2},
    {"fp+", "The frame-pointer walk, with perf's corrections for the link register",
     .back_end = "fp", .assisted = true, .improved_in = 2},
    {"cached", "Stepwind's own: each row of CFI is reduced once to a rule, and kept",
     .back_end = "cached", .borrows_assist = true, .description.traits = ALL_TABLES,
     .improved_in = 2},
    {"libgcc", "GCC's _Unwind_Backtrace, on the target", "libgcc", ORIGIN_SET_UP, "libgcc",
     .description.traits = ON_TARGET, .in_process = true, .looks_ahead = true, .since = 2},
    {"libunwind-local", "libunwind's unw_step and unw_backtrace, on the target", "libunwind",
     ORIGIN_SET_UP, "libunwind-local", .description.traits = ON_TARGET, .in_process = true,
     .since = 2},
    {"llvm-libunwind", "LLVM's _Unwind_Backtrace, on the target", "llvm-libunwind", ORIGIN_SET_UP,
     "llvm-libunwind", .description.traits = ON_TARGET, .in_process = true, .looks_ahead = true,
     .since = 2},
    {"cfi", "No unwinder: each row that execution meets, held against the truth", NULL,
     ORIGIN_JUDGE, "cfi", .description.traits = ALL_TABLES, .since = 2},
    {0},
};

const struct column *builtin_column(const char *name)
{
    for (const struct column *column = builtin_columns; column->name; column++)
        if (g_ascii_strcasecmp(name, column->name) == 0)
            return column;
    return NULL;
}

static const struct column *users_column(const char *path, GError **error)
{
    static GPtrArray *all;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return fail_null(error, STATUS_BAD_INPUT, "%s: no such shared object", path);
    g_autofree char *name = g_path_get_basename(path);
    return LIST_ADD(&all, struct column, intern_text(name), .library = intern_text(name),
                    ORIGIN_USER, g_canonicalize_filename(path, NULL),
                    .description.traits = ALL_TABLES);
}

static const struct column *find_column(const char *name, GError **error)
{
    if (strchr(name, '/') || g_str_has_suffix(name, ".so"))
        return users_column(name, error);
    const char *names[G_N_ELEMENTS(builtin_columns)] = {0};
    for (size_t i = 0; builtin_columns[i].name; i++)
        names[i] = builtin_columns[i].name;
    if (!builtin_column(name))
        fail_unknown_name("unwinder", name, names, error);
    return builtin_column(name);
}

bool lists_have_all(char *const *lists)
{
    g_auto(GStrv) names = split_lists(lists);
    return g_strv_contains((const char *const *)names, "all");
}

GPtrArray *columns_choose(char *const *lists, GError **error)
{
    g_auto(GStrv) names = split_lists(lists);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    bool all = lists_have_all(lists);
    for (const struct column *column = builtin_columns; column->name; column++)
        if (all || (!names[0] && !column->in_process && column->origin != ORIGIN_JUDGE))
            g_ptr_array_add(chosen, (void *)column);
    for (char **name = names; *name; name++) {
        if (g_str_equal(*name, "all"))
            continue;
        const struct column *column = find_column(*name, error);
        if (!column)
            return NULL;
        if (list_find(chosen, column->name))
            return fail_null(error, STATUS_BAD_INPUT, "two unwinders are named %s", column->name);
        g_ptr_array_add(chosen, (void *)column);
    }
    return g_steal_pointer(&chosen);
}

const struct column *column_library(const struct column *column)
{
    return column->origin == ORIGIN_PERF ? builtin_column(column->back_end) : column;
}

static const char *component_of(const struct column *column)
{
    return column->origin == ORIGIN_PERF     ? "perf"
           : column->origin == ORIGIN_SET_UP ? column->back_end
                                             : NULL;
}

void columns_add_components(const GPtrArray *columns, const struct arch *arch,
                            GPtrArray *components)
{
    FOR_EACH (const struct column, column, columns) {
        if (component_of(column))
            components_add(components, component_of(column), arch);
        if (component_of(column_library(column)))
            components_add(components, component_of(column_library(column)), arch);
    }
}

bool columns_set_up(struct tools *tools, const GPtrArray *columns, const struct arch *arch,
                    GError **error)
{
    g_autoptr(GPtrArray) components = arguments_new();
    columns_add_components(columns, arch, components);
    return tools_set_up(tools, components, error);
}

const char *column_skip_reason(struct tools *tools, const struct column *column,
                               const struct arch *arch)
{
    const char *component = component_of(column);
    const char *reason = component ? tools_fact(tools, component, arch, "skip") : NULL;
    return reason || !component
               ? reason
               : tools_fact(tools, component, arch, intern_printf("skip-%s", column->name));
}

char *column_back_end(struct tools *tools, const struct column *column, const struct arch *arch)
{
    if (column_skip_reason(tools, column, arch))
        return NULL;
    if (column->origin == ORIGIN_PERF)
        return g_strdup(tools_fact(tools, "perf", arch, "program"));
    if (column->origin == ORIGIN_SET_UP)
        return g_strdup(tools_fact(tools, column->back_end, arch, "adapter"));
    return column->origin == ORIGIN_LIBRARY ? library_path(column->back_end)
                                            : g_strdup(column->back_end);
}
