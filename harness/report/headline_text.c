#include "harness/report/headline_text.h"

#include "harness/report/summary.h"

const char *share_text(uint64_t part, uint64_t whole)
{
    g_autofree char *share = percentage(part, whole);
    return part || !whole ? intern_text(share) : "0";
}

const char *describe_source(const GPtrArray *cells)
{
    struct totals totals = cells_total(cells);
    if (!totals.replayed)
        return NULL;
    return totals.replayed < totals.cells - totals.statuses[CELL_SKIP] ? "partly replayed"
                                                                       : "replayed";
}

/* Says that it has a share there, but of fewer cells than another unwinder was given. */
static bool has_fewer_cells(const struct headline *headline, unsigned unwinder, unsigned arch)
{
    const struct standing *own = standing_at(headline, unwinder, arch);
    for (unsigned other = 0; own->judged && other < headline->unwinders->all->len; other++)
        if (standing_at(headline, other, arch)->judged > own->judged + own->left_out)
            return true;
    return false;
}

static bool has_cells_left_out(const struct headline *headline, unsigned unwinder, unsigned arch)
{
    return standing_at(headline, unwinder, arch)->left_out;
}

/* The note starts with the unwinders of which the test holds on some architecture, if any. */
static void add_note(GPtrArray *notes, const struct headline *headline, const char *text,
                     bool test(const struct headline *headline, unsigned unwinder, unsigned arch))
{
    g_autoptr(groups) found = groups_new();
    for (unsigned i = 0; i < headline->unwinders->all->len; i++) {
        const struct group *unwinder = headline->unwinders->all->pdata[i];
        for (unsigned arch = 0; arch < headline->arches->all->len; arch++)
            if (test(headline, i, arch))
                groups_add(found, unwinder->name, unwinder);
    }
    g_autofree char *names = groups_names(found);
    if (found->all->len)
        g_ptr_array_add(notes, (char *)intern_printf("%s: %s", names, text));
}

GPtrArray *summarise_headline(const struct headline *headline)
{
    GPtrArray *notes = g_ptr_array_new();
    add_note(notes, headline,
             "only programs built with frame pointers count. Their libc may still have none.",
             has_cells_left_out);
    add_note(notes, headline, "judged on fewer cells, so not comparable.", has_fewer_cells);
    return notes;
}

const char *exact_text(const struct standing *standing, bool by_instruction)
{
    const struct scores *sum = &standing->scores;
    g_autofree char *share = by_instruction ? percentage(sum->exact_instructions, sum->instructions)
                                            : percentage(sum->exact, sum->snapshots);
    return intern_printf("%s%s", standing->unexpected ? "✗ " : "", share);
}

const char *own_fault_text(const struct standing *standing)
{
    return standing->judged ? intern_printf("(%s)", share_text(standing->own, standing->blamable))
                            : "";
}

struct table *headline_table(const struct results *results, bool by_instruction)
{
    g_auto(headline) headline = headline_of(results->cells);
    struct table *table = table_headed(1, "Unwinder", NULL);
    table->columns += headline.arches->all->len;
    FOR_EACH (const struct group, arch, headline.arches->all) {
        const char *source = describe_source(arch->items);
        table_add(table, "%s%s", marked_arch(results, arch->name),
                  source ? intern_printf(" (%s)", source) : "");
    }
    for (unsigned row = 0; row < headline.unwinders->all->len; row++) {
        table_add(table, "%s", ((struct group *)headline.unwinders->all->pdata[row])->name);
        for (unsigned column = 0; column < headline.arches->all->len; column++) {
            const struct standing *standing = standing_at(&headline, row, column);
            const char *own = by_instruction ? "" : own_fault_text(standing);
            table_add(table, "%s%s%s", exact_text(standing, by_instruction), *own ? " " : "", own);
        }
    }
    return table;
}
