#include "harness/report/console.h"

#include "harness/report/headline_text.h"
#include "harness/report/screen.h"
#include "harness/report/summary.h"
#include "harness/suite/cell_facts.h"
#include "harness/suite/replayed.h"
#include "harness/support/files.h"
#include "harness/worker/columns.h"

/* Six architectures and the longest name then take 99 columns. */
#define MAX_NAME_WIDTH 15
#define EXACT_WIDTH 8
#define OWN_WIDTH 6
#define ARCH_WIDTH (EXACT_WIDTH + OWN_WIDTH)

static const char *fitted(const char *name, int width)
{
    g_autofree char *safe = printable(name);
    return shortened(intern_text(safe), width);
}

/* There is no room for the signs. */
static const char *percent(uint64_t part, uint64_t whole)
{
    const char *share = share_text(part, whole);
    return intern_printf("%.*s", (int)strcspn(share, "%"), share);
}

static void print_standing(const struct standing *standing)
{
    const struct scores *sum = &standing->scores;
    const char *exact =
        intern_printf("%s%s", standing->unexpected ? "!" : "", percent(sum->exact, sum->snapshots));
    enum colour colour =
        sum->snapshots && sum->exact == sum->snapshots ? COLOUR_GREEN : COLOUR_NONE;
    print_coloured(standing->unexpected ? COLOUR_RED : colour, "%*s", EXACT_WIDTH, exact);
    print_coloured(standing->own ? COLOUR_YELLOW : COLOUR_DIM, "%*s", OWN_WIDTH,
                   percent(standing->own, standing->blamable));
}

static void print_table(const struct results *results, const struct headline *headline)
{
    int width = 0;
    FOR_EACH (const struct group, unwinder, headline->unwinders->all)
        width = MAX(width, text_width(fitted(unwinder->name, MAX_NAME_WIDTH)));
    print_coloured(COLOUR_BOLD, HEADLINE_TITLE ", and wrong by the unwinder's own fault (%%)");
    printf("\n%*s", width, "");
    FOR_EACH (const struct group, arch, headline->arches->all) {
        const char *name = fitted(marked_arch(results, arch->name), ARCH_WIDTH - 1);
        print_coloured(COLOUR_BOLD, "%*s%s", ARCH_WIDTH - text_width(name), "", name);
    }
    printf("\n%*s", width, "");
    for (unsigned column = 0; column < headline->arches->all->len; column++)
        printf("%*s%*s", EXACT_WIDTH, "exact", OWN_WIDTH, "own");
    for (unsigned row = 0; row < headline->unwinders->all->len; row++) {
        const struct group *unwinder = headline->unwinders->all->pdata[row];
        const char *name = fitted(unwinder->name, MAX_NAME_WIDTH);
        printf("\n%s%*s", name, width - text_width(name), "");
        for (unsigned column = 0; column < headline->arches->all->len; column++)
            print_standing(standing_at(headline, row, column));
    }
    printf("\n");
}

static void print_replayed(const GPtrArray *cells)
{
    g_autoptr(groups) profiles = groups_new();
    FOR_EACH (const struct cell, cell, cells)
        if (cell->source == SOURCE_REPLAY && cell->status != CELL_SKIP)
            groups_add(profiles, cell->profile, cell);
    FOR_EACH (const struct group, profile, profiles->all) {
        g_autoptr(groups) arches = CELLS_BY(arch, profile->items);
        g_autofree char *names = groups_names(arches);
        print_line(COLOUR_NONE, "Not run live: %s (replayed), on %s.", profile->name, names);
    }
}

void print_headline(const struct results *results)
{
    g_auto(headline) headline = headline_of(results->cells);
    g_autoptr(GPtrArray) notes = summarise_headline(&headline);
    g_ptr_array_extend_and_steal(notes, summarise_ports(results));
    print_table(results, &headline);
    printf("\n" OTHER_FAULTS_CAPTION "\n");
    FOR_EACH (const char, note, notes)
        print_line(COLOUR_NONE, "%s", note);
    print_replayed(results->cells);
}

/* What `explain` needs to see the cell again, or NULL if that isn't known. */
static const char *arguments_of(const struct cell *cell)
{
    if (cell->arguments || !cell_is_of_suite(cell) || cell_is_freestanding(cell) ||
        !builtin_column(cell->unwinder))
        return cell->arguments;
    return intern_printf("%s/%s/%s --unwinder %s", cell->arch, cell->test_case, cell->profile,
                         cell->unwinder);
}

/* Any fault of an unwinder's own says more than the tables' do. */
static bool is_worse(const struct mismatch *one, const struct mismatch *other)
{
    bool own = is_own_fault(one->key.blame);
    return own != is_own_fault(other->key.blame) ? own : one->snapshots > other->snapshots;
}

static void suggest_worst_fault(const GPtrArray *cells)
{
    const struct cell *where = NULL;
    const struct mismatch *worst = NULL;
    FOR_EACH (const struct cell, cell, cells) {
        FOR_EACH (const struct mismatch, mismatch, cell->mismatches) {
            if ((!worst || is_worse(mismatch, worst)) && cell_counts(cell) && arguments_of(cell)) {
                worst = mismatch;
                where = cell;
            }
        }
    }
    if (!worst)
        return;
    print_line(COLOUR_NONE, "Next, see the largest known fault%s (%" PRIu64 " wrong walks):",
               is_own_fault(worst->key.blame) ? " of an unwinder's own" : "", worst->snapshots);
    print_line(COLOUR_NONE, "  %s explain --cause %s %s", own_command(),
               cause_names[worst->key.cause], arguments_of(where));
}

static void suggest_unexpected(const GPtrArray *cells)
{
    FOR_EACH (const struct cell, cell, cells) {
        const char *command = cell->inspect ? cell->inspect : cell->reproduce;
        if (cell_is_unexpected(cell) && command) {
            print_line(COLOUR_NONE, "Next, look into %s:", cell_title(cell));
            print_line(COLOUR_NONE, "  %s", command);
            break;
        }
    }
    FOR_EACH (const struct cell, cell, cells) {
        if (cell_is_unexpected(cell) && cell->changes && !cell->has_seed) {
            printf("Once a change is understood and accepted, --update-baseline pins it.\n");
            break;
        }
    }
}

void print_next_steps(const GPtrArray *cells)
{
    uint64_t unexpected = cells_total(cells).unexpected;
    if (unexpected) {
        print_line(COLOUR_RED, "%" PRIu64 " cell%s unexpected, marked ! and listed above.",
                   unexpected, unexpected == 1 ? " is" : "s are");
        return suggest_unexpected(cells);
    }
    print_line(COLOUR_GREEN, "Nothing is unexpected.");
    suggest_worst_fault(cells);
}
