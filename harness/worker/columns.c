#include "harness/worker/columns.h"

#include "harness/support/files.h"
#include "harness/support/names.h"
#include "harness/toolchain/tools.h"

const struct column builtin_columns[] = {
    {"libdw", "elfutils' libdw, attached as perf attaches it", "libdw", "unwinder-libdw.so",
     .traits = USES_DWARF | READS_DEBUG_FRAME},
    {"libunwind", "libunwind's remote API, with its global cache", "libunwind",
     .component = "libunwind", .traits = USES_DWARF | NEEDS_EH_FRAME_HDR | KNOWS_TRAMPOLINES},
    {"fp", "The kernel's frame-pointer walk", .back_end = "fp"},
    {"libdw+", "libdw, helped over stubs, signal frames and code with no CFI", "libdw",
     "unwinder-libdw.so", .traits = USES_DWARF | READS_DEBUG_FRAME, .assisted = true},
    {"libunwind+", "libunwind with the same help, and with .debug_frame", "libunwind",
     .component = "libunwind", .traits = USES_DWARF | READS_DEBUG_FRAME, .assisted = true},
    {"fp+", "The frame-pointer walk, with perf's corrections for the link register",
     .back_end = "fp", .assisted = true},
    {"cached", "Stepwind's own: each row of CFI is reduced once to a rule, and kept",
     .back_end = "cached", .traits = USES_DWARF | READS_DEBUG_FRAME},
    {0},
};

static const struct column *outside_unwinder(const char *path, GError **error)
{
    static GSList *all;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_set_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT, "%s: no such shared object", path);
        return NULL;
    }
    g_autofree char *name = g_path_get_basename(path);
    struct column column = {g_utf8_make_valid(name, -1),
                            .back_end = g_canonicalize_filename(path, NULL),
                            .traits = USES_DWARF | READS_DEBUG_FRAME, .outside = true};
    column.library = column.name;
    all = g_slist_prepend(all, g_memdup2(&column, sizeof(column)));
    return all->data;
}

static const struct column *find_unwinder(const char *name, GError **error)
{
    if (strchr(name, '/') || g_str_has_suffix(name, ".so"))
        return outside_unwinder(name, error);
    const char *names[G_N_ELEMENTS(builtin_columns)] = {0};
    for (size_t i = 0; builtin_columns[i].name; i++) {
        names[i] = builtin_columns[i].name;
        if (g_ascii_strcasecmp(name, names[i]) == 0)
            return &builtin_columns[i];
    }
    fail_unknown_name("unwinder", name, names, error);
    return NULL;
}

static gboolean same_name(const void *left, const void *right)
{
    return g_str_equal(((const struct column *)left)->name, ((const struct column *)right)->name);
}

GPtrArray *columns_choose(char *const *lists, GError **error)
{
    g_auto(GStrv) names = split_lists(lists);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (const struct column *column = builtin_columns; !names[0] && column->name; column++)
        g_ptr_array_add(chosen, (void *)column);
    for (char **name = names; *name; name++) {
        const struct column *column = find_unwinder(*name, error);
        if (!column)
            return NULL;
        if (g_ptr_array_find_with_equal_func(chosen, column, same_name, NULL)) {
            g_set_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT, "two unwinders are named %s",
                        column->name);
            return NULL;
        }
        g_ptr_array_add(chosen, (void *)column);
    }
    return g_steal_pointer(&chosen);
}

void columns_add_components(const GPtrArray *columns, const struct arch *arch,
                            GPtrArray *components)
{
    for (unsigned i = 0; i < columns->len; i++) {
        const struct column *column = columns->pdata[i];
        if (column->component)
            components_add(components, column->component, arch);
    }
}

char *column_back_end(const struct column *column, const struct arch *arch)
{
    if (column->component)
        return g_strdup(tools_fact(column->component, arch, "adapter"));
    if (!column->outside && g_str_has_suffix(column->back_end, ".so"))
        return library_path(column->back_end);
    return g_strdup(column->back_end);
}
