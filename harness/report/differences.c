#include "harness/report/differences.h"

#include "harness/report/loading.h"
#include "harness/results/summary.h"

#include <inttypes.h>

/*
 * A cell's wrong instructions, by place and then by sort. As in a baseline, what is inherent in a
 * method has neither place nor kind, since those depend on the junk that a walk meets.
 */
static json_t *wrong_by_place(const json_t *cell)
{
    json_t *places = json_object();
    const json_t *by_cause = json_object_get(cell, "instructions_by_cause"), *mismatch;
    uint64_t unlisted = number_of(cell, "snapshots") - number_of(cell, "exact");
    size_t i;
    json_array_foreach (json_object_get(cell, "mismatches"), i, mismatch) {
        const char *cause = text_of(mismatch, "cause");
        const char *unit = json_object_get(mismatch, "instructions") ? "instructions" : "snapshots";
        g_autofree char *place =
            g_strdup_printf("%s (%s)", text_of(mismatch, "function"), text_of(mismatch, "module"));
        g_autofree char *sort = g_strjoin(", ", text_of(mismatch, "kind"), cause, NULL);
        if (g_str_equal(text_of(mismatch, "blame"), "method") && json_object_get(by_cause, cause))
            json_object_set(member_of(places, "anywhere"), cause, json_object_get(by_cause, cause));
        else
            add_count(member_of(places, place), sort, number_of(mismatch, unit));
        unlisted -= MIN(unlisted, number_of(mismatch, "snapshots"));
    }
    if (unlisted)
        add_count(member_of(places, "anywhere"), "snapshots with no cause", unlisted);
    return places;
}

static void note(json_t *differences, const char *list, const char *title, json_t *text)
{
    json_array_append_new(json_object_get(differences, list),
                          json_pack("{ss so}", "cell", title, "text", text));
}

/* Those of the sorts that the others lack. */
static GString *sorts_beyond(json_t *sorts, const json_t *others)
{
    GString *list = g_string_new(NULL);
    const char *sort;
    const json_t *unused;
    json_object_foreach (sorts, sort, unused)
        if (!json_object_get(others, sort))
            g_string_append_printf(list, "%s%s: %" PRIu64, list->len ? "; " : "", sort,
                                   number_of(sorts, sort));
    return list;
}

static void compare_place(json_t *differences, const char *title, const char *place, json_t *old,
                          json_t *new)
{
    g_autoptr(GString) gone = sorts_beyond(old, new), come = sorts_beyond(new, old);
    bool changed = gone->len && come->len;
    json_auto_t *sorts = json_copy(old);
    const char *sort;
    const json_t *unused;
    if (changed)
        note(differences, "changed", title,
             json_sprintf("%s: was %s, and is %s", place, gone->str, come->str));
    json_object_update(sorts, new);
    json_object_foreach (sorts, sort, unused) {
        uint64_t before = number_of(old, sort), now = number_of(new, sort);
        if (before != now && (!changed || (before && now)))
            note(differences, now > before ? "broke" : "fixed", title,
                 json_sprintf("%s: %s: %" PRIu64 " -> %" PRIu64, place, sort, before, now));
    }
}

static void compare_judged(json_t *differences, const char *title, const json_t *old,
                           const json_t *new)
{
    json_auto_t *before = wrong_by_place(old), *now = wrong_by_place(new);
    const char *place;
    json_t *sorts;
    if (json_equal(before, now) && cell_is_unexpected(old) != cell_is_unexpected(new) &&
        number_of(old, "unjudged") == number_of(new, "unjudged"))
        note(differences, "status", title,
             json_sprintf("%s -> %s", text_of(old, "status"), text_of(new, "status")));
    json_object_foreach (now, place, sorts)
        member_of(before, place);
    json_object_foreach (before, place, sorts)
        compare_place(differences, title, place, sorts, member_of(now, place));
    if (number_of(old, "unjudged") != number_of(new, "unjudged"))
        note(differences, "changed", title,
             json_sprintf("unjudged snapshots: %" PRIu64 " -> %" PRIu64, number_of(old, "unjudged"),
                          number_of(new, "unjudged")));
}

static json_t *describe(const json_t *cell)
{
    g_autofree char *headline = cell_headline(cell);
    return json_sprintf("%s: %s", text_of(cell, "status"), headline);
}

/* Either cell may be NULL. One that is skipped is as good as absent. */
static void compare_cells(json_t *differences, const char *title, const json_t *old,
                          const json_t *new)
{
    bool was_run = old && !cell_is_skipped(old);
    bool is_run = new && !cell_is_skipped(new);
    add_count(differences, "compared", old && new);
    if (was_run && is_run && cell_is_judged(old) && cell_is_judged(new))
        compare_judged(differences, title, old, new);
    else if (was_run && is_run && cell_is_judged(old) != cell_is_judged(new))
        note(differences, cell_is_judged(old) ? "broke" : "fixed", title, describe(new));
    else if (was_run != is_run)
        note(differences, was_run ? "removed" : "added", title, describe(new ? new : old));
}

json_t *results_differences(const json_t *old, const json_t *new)
{
    json_t *differences =
        json_pack("{si si s[] s[] s[] s[] s[] s[]}", "format", RESULTS_VERSION, "compared", 0,
                  "broke", "changed", "fixed", "status", "removed", "added");
    json_auto_t *pairs = json_object();
    const char *title;
    json_t *item;
    size_t i;
    for (int side = 0; side < 2; side++) {
        json_array_foreach (results_cells(side ? new : old), i, item) {
            g_autofree char *name = cell_title(item);
            json_object_set(member_of(pairs, name), side ? "new" : "old", item);
        }
    }
    json_object_foreach (pairs, title, item)
        compare_cells(differences, title, json_object_get(item, "old"),
                      json_object_get(item, "new"));
    return differences;
}
