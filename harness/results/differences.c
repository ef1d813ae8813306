#include "harness/results/differences.h"

#include "harness/names/demangle.h"
#include "harness/results/naming.h"

#define BEFORE 0
#define AFTER 1

/* The wrong instructions of one kind and cause in one function, in the old cell and the new. */
struct entry {
    const char *sort, *place;
    uint64_t counts[2];
    const char *title;                 /* the place, with its symbol demangled */
    const struct mismatch *unnamed[2]; /* where it has no symbol; or NULL */
};

static void note(struct differences *differences, enum difference_kind kind,
                 const struct cell *cell, const char *text)
{
    LIST_ADD(&differences->lists[kind], struct difference, cell_title(cell), text);
}

static struct entry *entry_of(GPtrArray *entries, const char *place, const char *sort)
{
    FOR_EACH (struct entry, entry, entries)
        if (g_str_equal(entry->place, place) && g_str_equal(entry->sort, sort))
            return entry;
    return LIST_ADD(&entries, struct entry, sort, place, .title = place);
}

/* Only symbols tell places apart, since a name that is an address changes with every build. */
static void count_in_function(GPtrArray *entries, const char *prefix,
                              const struct mismatch *mismatch, uint64_t count, int side)
{
    const struct mismatch_key *key = &mismatch->key;
    const char *name = demangled(key->function);
    struct entry *entry =
        entry_of(entries, intern_printf("%s%s (%s)", prefix, key->function, key->module),
                 intern_printf("%s, %s", kind_names[key->kind], cause_names[key->cause]));
    entry->counts[side] += count;
    entry->title = intern_printf("%s%s (%s)", prefix, name, key->module);
    entry->unnamed[side] = name == key->function ? mismatch : NULL;
}

/* The functions with no symbol in which one side differs from the other. */
static const char *functions_of(const struct entry *entry, int side)
{
    const char *names =
        entry->unnamed[side] ? hidden_names(entry->unnamed[side], entry->unnamed[!side]) : NULL;
    return names ? intern_printf(", in %s", names) : "";
}

/* As in a baseline, what is inherent in a method has neither place nor kind. */
static void count_wrong(GPtrArray *entries, const struct cell *cell, int side)
{
    uint64_t unlisted = cell->scores.snapshots - cell->scores.exact;
    FOR_EACH (const struct mismatch, mismatch, cell->mismatches) {
        const struct mismatch_key *key = &mismatch->key;
        const char *cause = cause_names[key->cause];
        if (key->blame == BLAME_METHOD && cell_instructions_of(cell, key->cause))
            entry_of(entries, "anywhere", cause)->counts[side] =
                cell_instructions_of(cell, key->cause);
        else
            count_in_function(entries, "", mismatch,
                              mismatch->instructions ? mismatch->instructions : mismatch->snapshots,
                              side);
        unlisted -= MIN(unlisted, mismatch->snapshots);
    }
    if (unlisted)
        entry_of(entries, "anywhere", "snapshots with no cause")->counts[side] = unlisted;
}

/* They have places of their own, so that a flaw is never taken for a mismatch of another kind. */
static void count_flaws(GPtrArray *entries, const struct cell *cell, int side)
{
    FOR_EACH (const struct mismatch, flaw, cell->flaws) {
        const struct mismatch_key *key = &flaw->key;
        const char *cause = cause_names[key->cause];
        if (key->blame == BLAME_METHOD)
            entry_of(entries, "flaws anywhere", cause)->counts[side] = 1;
        else
            count_in_function(entries, "flaws in ", flaw, flaw->instructions, side);
    }
}

static GString *sorts_only_in(const GPtrArray *entries, int side)
{
    GString *list = g_string_new(NULL);
    FOR_EACH (const struct entry, entry, entries)
        if (!entry->counts[!side])
            g_string_append_printf(list, "%s%s: %" PRIu64 "%s", list->len ? "; " : "", entry->sort,
                                   entry->counts[side], functions_of(entry, side));
    return list;
}

static void compare_place(struct differences *differences, const struct cell *cell,
                          const struct group *place)
{
    g_autoptr(GString) gone = sorts_only_in(place->items, BEFORE),
                       come = sorts_only_in(place->items, AFTER);
    const char *title = ((struct entry *)place->items->pdata[0])->title;
    bool changed = gone->len && come->len;
    if (changed)
        note(differences, DIFFERENCE_CHANGED, cell,
             intern_printf("%s: was %s, and is %s", title, gone->str, come->str));
    FOR_EACH (const struct entry, entry, place->items) {
        uint64_t before = entry->counts[BEFORE], now = entry->counts[AFTER];
        if (before != now && (!changed || (before && now)))
            note(differences, now > before ? DIFFERENCE_BROKE : DIFFERENCE_FIXED, cell,
                 intern_printf("%s: %s: %" PRIu64 " -> %" PRIu64 "%s", title, entry->sort, before,
                               now, functions_of(entry, now > before ? AFTER : BEFORE)));
    }
}

static void compare_count(struct differences *differences, const struct cell *cell,
                          const char *what, uint64_t before, uint64_t now)
{
    if (!before != !now)
        note(differences, now ? DIFFERENCE_BROKE : DIFFERENCE_FIXED, cell,
             intern_printf("%s: %" PRIu64 " -> %" PRIu64, what, before, now));
}

/*
 * Results of the first release have no flaws, only counts. Those vary with the threads, so what can
 * be told is that a fault has come or gone altogether.
 */
static void compare_scores(struct differences *differences, const struct cell *old,
                           const struct cell *new)
{
    const struct scores *before = &old->scores, *now = &new->scores;
    if (old->has_scores && new->has_scores)
        compare_count(differences, new, "walks that don't end cleanly",
                      before->snapshots - before->endings[ENDING_CLEAN],
                      now->snapshots - now->endings[ENDING_CLEAN]);
    if (!old->has_frames || !new->has_frames)
        return;
    compare_count(differences, new, "frames with a wrong sp", before->frames - before->right_sp,
                  now->frames - now->right_sp);
    compare_count(differences, new, "frames with a wrong register",
                  before->frames - before->right_registers, now->frames - now->right_registers);
}

static void compare_judged(struct differences *differences, const struct cell *old,
                           const struct cell *new)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    count_wrong(entries, old, BEFORE);
    count_wrong(entries, new, AFTER);
    if (old->has_flaws && new->has_flaws) {
        count_flaws(entries, old, BEFORE);
        count_flaws(entries, new, AFTER);
    } else {
        compare_scores(differences, old, new);
    }
    bool same = old->scores.unjudged == new->scores.unjudged;
    FOR_EACH (const struct entry, entry, entries)
        same &= entry->counts[BEFORE] == entry->counts[AFTER];
    if (same && cell_is_unexpected(old) != cell_is_unexpected(new))
        note(differences, DIFFERENCE_STATUS, new,
             intern_printf("%s -> %s", status_names[old->status], status_names[new->status]));
    g_autoptr(groups) places = group_by(entries, offsetof(struct entry, place));
    FOR_EACH (const struct group, place, places->all)
        compare_place(differences, new, place);
    if (old->scores.unjudged != new->scores.unjudged)
        note(differences, DIFFERENCE_CHANGED, new,
             intern_printf("unjudged snapshots: %" PRIu64 " -> %" PRIu64, old->scores.unjudged,
                           new->scores.unjudged));
}

static void note_cell(struct differences *differences, enum difference_kind kind,
                      const struct cell *cell)
{
    g_autofree char *headline = cell_headline(cell);
    note(differences, kind, cell, intern_printf("%s: %s", status_names[cell->status], headline));
}

/* Either cell may be NULL. One that is skipped is as good as absent. */
static void compare_cells(struct differences *differences, const struct cell *old,
                          const struct cell *new)
{
    bool was_run = old && old->status != CELL_SKIP;
    bool is_run = new &&new->status != CELL_SKIP;
    differences->compared += old && new;
    if (was_run && is_run && cell_is_judged(old) && cell_is_judged(new))
        compare_judged(differences, old, new);
    else if (was_run && is_run && cell_is_judged(old) != cell_is_judged(new))
        note_cell(differences, cell_is_judged(old) ? DIFFERENCE_BROKE : DIFFERENCE_FIXED, new);
    else if (was_run != is_run)
        note_cell(differences, was_run ? DIFFERENCE_REMOVED : DIFFERENCE_ADDED, new ? new : old);
}

struct differences results_differences(const struct results *old, const struct results *new)
{
    struct differences differences = {.format = RESULTS_VERSION};
    g_autoptr(GHashTable) unmatched = g_hash_table_new(NULL, NULL);
    FOR_EACH (struct cell, cell, new->cells)
        g_hash_table_insert(unmatched, (char *)cell_title(cell), cell);
    FOR_EACH (const struct cell, cell, old->cells) {
        void *match = NULL;
        g_hash_table_steal_extended(unmatched, cell_title(cell), NULL, &match);
        compare_cells(&differences, cell, match);
    }
    FOR_EACH (const struct cell, cell, new->cells)
        if (g_hash_table_contains(unmatched, cell_title(cell)))
            compare_cells(&differences, NULL, cell);
    return differences;
}

static const struct field difference_fields[] = {
    {"cell", TEXT_AT(struct difference, cell)},
    {"text", TEXT_AT(struct difference, text)},
    {0},
};

#define LIST_OF(kind) LIST_AT(struct differences, lists[kind], struct difference, difference_fields)

static const struct field fields[] = {
    {"format", COUNT_AT(struct differences, format)},
    {"compared", COUNT_AT(struct differences, compared)},
    {"broke", LIST_OF(DIFFERENCE_BROKE)},
    {"changed", LIST_OF(DIFFERENCE_CHANGED)},
    {"fixed", LIST_OF(DIFFERENCE_FIXED)},
    {"status", LIST_OF(DIFFERENCE_STATUS)},
    {"removed", LIST_OF(DIFFERENCE_REMOVED)},
    {"added", LIST_OF(DIFFERENCE_ADDED)},
    {0},
};

bool differences_write(const struct differences *differences, const char *path, GError **error)
{
    return fields_write(differences, fields, path, error);
}

void differences_clear(struct differences *differences)
{
    fields_clear(differences, fields);
}
