#include "harness/results/drift.h"

#define COMPILERS "gcc clang clang-22"
#define LINKERS "binutils lld mold"

struct comparison {
    const struct cell *cell;
    const struct baseline *baseline;
    const struct tools_used *tools;
};

/* A tool reports its package's version, or the part of it that is upstream's, and then a remark. */
static bool is_version_of(const char *package_version, const char *tool_version)
{
    const char *epoch_end = strchr(package_version, ':');
    const char *version = epoch_end ? epoch_end + 1 : package_version;
    size_t length = strcspn(tool_version, " ");
    return strncmp(version, tool_version, length) == 0 && strchr("-+~", version[length]);
}

static bool is_substituted(const struct comparison *comparison, const char *tool)
{
    const char *then = g_tree_lookup(comparison->baseline->tools, tool);
    const char *now = versions_get(tools_on(comparison->tools, comparison->cell->arch), tool);
    if (!then || !now || g_str_equal(then, now))
        return false;
    FOR_EACH (const struct substitution, substitution, comparison->tools->substituted)
        if (is_version_of(substitution->locked, then) && is_version_of(substitution->taken, now))
            return true;
    return false;
}

/* The first of some tools that is among those used, and is a substitute; or NULL. */
static const char *substitute_among(const struct comparison *comparison, const char *candidates,
                                    const char *used)
{
    g_auto(GStrv) names = g_strsplit(candidates ? candidates : "", " ", -1);
    g_auto(GStrv) allowed = g_strsplit(used ? used : "", " ", -1);
    for (char **name = names; *name; name++)
        if (g_strv_contains((const char *const *)allowed, *name) &&
            is_substituted(comparison, *name))
            return intern_text(*name);
    return NULL;
}

/* The tools that have a hand in an entry's code and tables. That of a method or of perf has no
 * module. */
static const char *makers_of(const struct entry_parts *entry, const struct cell *cell)
{
    const char *module = entry->module;
    if (!module || g_str_equal(module, "*"))
        return COMPILERS " " LINKERS " glibc qemu";
    if (g_str_equal(module, "[vdso]") || g_str_equal(module, "[anonymous]"))
        return "qemu";
    if (g_str_has_prefix(module, "libgcc_s.") || g_str_has_prefix(module, "libstdc++."))
        return "gcc";
    if (g_pattern_match_simple("ld*.so.*", module) || g_pattern_match_simple("lib?.so.*", module))
        return "glibc";
    /* Every program has glibc's start-up code, and a static one has all of glibc. */
    return g_str_equal(module, cell->test_case) ? COMPILERS " " LINKERS " glibc"
                                                : COMPILERS " " LINKERS;
}

static const char *drifting_tool(const struct comparison *comparison, const struct change *change)
{
    const struct cell *cell = comparison->cell;
    struct entry_parts entry = baseline_entry_parts(change->entry);
    enum blame blame = entry.cause < CAUSE_COUNT ? cause_blame(entry.cause) : BLAME_UNKNOWN;
    bool walker = blame == BLAME_UNWINDER || blame == BLAME_PERF;
    if (walker || blame == BLAME_NO_TABLES || entry.inherent) {
        const char *library = substitute_among(
            comparison, blame == BLAME_PERF ? "perf-script" : cell->walked_with, cell->walked_with);
        if (library)
            return library;
    }
    bool is_known =
        change->expected || (!cause_is_vague(entry.cause) && entry.cause < CAUSE_COUNT &&
                             baseline_has_cause(comparison->baseline, cell->unwinder, entry.cause));
    return !walker || is_known
               ? substitute_among(comparison, makers_of(&entry, cell), cell->recorded_with)
               : NULL;
}

void separate_drift(struct cell *cell, const struct baseline *baseline,
                    const struct tools_used *tools)
{
    struct comparison comparison = {cell, baseline, tools};
    g_autoptr(GPtrArray) all = tools->substituted ? g_steal_pointer(&cell->changes) : NULL;
    FOR_EACH (struct change, change, all) {
        change->tool = drifting_tool(&comparison, change);
        list_add(change->tool ? &cell->drift : &cell->changes, change);
    }
}
