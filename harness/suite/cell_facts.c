#include "harness/suite/cell_facts.h"

#include "harness/suite/replayed.h"

static const struct catalogue *suite(void)
{
    static const struct catalogue *catalogue, empty;
    if (!catalogue && !(catalogue = catalogue_load(NULL, NULL)))
        catalogue = &empty;
    return catalogue;
}

/* `check` names a cell after the user's file, and gives it no command that runs it again. */
static const struct test_case *case_of(const struct cell *cell)
{
    return cell->checked ? NULL : list_find(suite()->cases, cell->test_case);
}

bool cell_concerns_signals(const struct cell *cell)
{
    const struct profile *profile = list_find(suite()->profiles, cell->profile);
    if (profile && profile->replayed)
        return false;
    FOR_EACH (const struct mismatch, mismatch, cell->mismatches)
        if (cause_concerns_signals(mismatch->key.cause))
            return true;
    const struct test_case *test_case = cell_is_judged(cell) ? case_of(cell) : NULL;
    g_auto(GStrv) tags = test_case ? case_words(test_case, "tags", NULL) : NULL;
    return tags && (g_strv_contains((const char **)tags, "signal") ||
                    g_strv_contains((const char **)tags, "vdso"));
}

char *cell_purpose(const struct cell *cell)
{
    const struct test_case *test_case = case_of(cell);
    return test_case ? case_value(test_case, "purpose", NULL) : NULL;
}

bool cell_is_of_suite(const struct cell *cell)
{
    const struct profile *profile = list_find(suite()->profiles, cell->profile);
    if (!profile)
        return cell_is_freestanding(cell);
    return case_of(cell) && profile->replayed == (cell->source == SOURCE_REPLAY);
}

bool cell_walks_frame_pointers(const struct cell *cell)
{
    const struct column *column = builtin_column(cell->unwinder);
    return column && !column_reads_cfi(column);
}

/* A fixture's cell, or one of the first release, doesn't say. The suite's own profile does. */
bool cell_lacks_frame_pointers(const struct cell *cell)
{
    if (cell->has_frame_pointers)
        return !cell->frame_pointers;
    const struct profile *profile = list_find(
        suite()->profiles, cell_is_freestanding(cell) ? REPLAYED_FROM_PROFILE : cell->profile);
    const struct arch *arch = arch_by_name(cell->arch);
    return !cell->checked && profile && arch && !profile_keeps_frame_pointers(profile, arch);
}

/* Each list is of structs that start with their name. Other names come last, alphabetically. */
static int compare_names(const GPtrArray *known, const char *left, const char *right)
{
    FOR_EACH (const char *, name, left == right ? NULL : known)
        if (g_str_equal(*name, left) || g_str_equal(*name, right))
            return g_str_equal(*name, left) ? -1 : 1;
    return strcmp(left, right);
}

static int in_run_order(const void *left, const void *right, void *lists)
{
    const struct cell *a = *(void *const *)left, *b = *(void *const *)right;
    GPtrArray *arches = ((GPtrArray **)lists)[0], *columns = ((GPtrArray **)lists)[1];
    int order = compare_names(arches, a->arch, b->arch);
    order = order ? order : compare_names(suite()->profiles, a->profile, b->profile);
    order = order ? order : strcmp(a->test_case, b->test_case);
    return order ? order : compare_names(columns, a->unwinder, b->unwinder);
}

void cells_sort(GPtrArray *cells)
{
    g_autoptr(GPtrArray) arches = choose_architectures(NULL, NULL), columns = g_ptr_array_new();
    for (const struct column *column = builtin_columns; column->name; column++)
        g_ptr_array_add(columns, (void *)column);
    if (cells)
        g_ptr_array_sort_with_data(cells, in_run_order, (GPtrArray *[]){arches, columns});
}

static int builtin_first(const void *left, const void *right)
{
    const struct column *a = builtin_column((*(struct group *const *)left)->name);
    const struct column *b = builtin_column((*(struct group *const *)right)->name);
    return a && b ? (int)(a - b) : !a - !b;
}

struct groups *cells_by_column(const GPtrArray *cells)
{
    struct groups *columns = CELLS_BY(unwinder, cells);
    g_ptr_array_sort(columns->all, builtin_first);
    return columns;
}
