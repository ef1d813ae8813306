#include "harness/results/corrections.h"

static bool names_a_step(enum cause cause)
{
    return cause < CAUSE_COUNT && cause_blame(cause) == BLAME_UNWINDER && cause != CAUSE_CRASH &&
           cause != CAUSE_HANG && cause != CAUSE_NO_FIRST_FRAME;
}

/* What the first release called `then` may be called `now`. */
static bool may_be_corrected(enum cause then, enum cause now)
{
    bool unreadable = now == CAUSE_MALFORMED_CFI || now == CAUSE_UNKNOWN_CFI_OPCODE;
    switch (then) {
    case CAUSE_STALE_CACHE:
    case CAUSE_ZERO_PC:
    case CAUSE_ZERO_FRAME_POINTER:
    case CAUSE_REGISTER_RULE:
    case CAUSE_RETURN_ADDRESS_LOOKUP:
    case CAUSE_RETURN_COLUMN:
    case CAUSE_CFI_EXPRESSION:
    case CAUSE_INTERRUPTED_FRAME_STEP:
    case CAUSE_WRONG_STEP:
        return (names_a_step(now) && now != CAUSE_STALE_CACHE) || now == CAUSE_WRONG_SIGNING_STATE;
    case CAUSE_NO_CFI:
        return unreadable || now == CAUSE_RARE_CFI_OPCODE || now == CAUSE_RARE_CFI_FORM;
    case CAUSE_RETURN_ADDRESS_UNDEFINED:
    case CAUSE_WRONG_CFA:
        return unreadable;
    case CAUSE_TRAMPOLINE_WITHOUT_CFI:
    case CAUSE_TRAMPOLINE_WITHOUT_RULES:
        return now == CAUSE_RESTORER_WITHOUT_CFI;
    default:
        return false;
    }
}

static bool is_correction(const struct change *fallen, const struct change *risen)
{
    struct entry_parts then = baseline_entry_parts(fallen->entry),
                       now = baseline_entry_parts(risen->entry);
    return fallen->found < fallen->expected && risen->found > risen->expected &&
           then.place == now.place && then.kind == now.kind &&
           may_be_corrected(then.cause, now.cause);
}

/*
 * Entries count distinct instructions, and one instruction may be in several. So where walks have
 * moved between entries, all that is sure is that no entry on one side exceeds the other's sum.
 */
static bool could_be_the_same_walks(const GPtrArray *changes)
{
    uint64_t expected = 0, found = 0, most_expected = 0, most_found = 0;
    FOR_EACH (const struct change, change, changes) {
        expected += change->expected;
        found += change->found;
        most_expected = MAX(most_expected, change->expected);
        most_found = MAX(most_found, change->found);
    }
    return most_expected <= found && most_found <= expected;
}

/*
 * A walk that now gets further may miss for another reason, at an instruction where some other walk
 * still misses for the old one. A count then rises, and none falls.
 */
void drop_moved_misses(struct cell *cell, const struct baseline *baseline)
{
    g_autofree char *key = baseline_cell_key(cell);
    GTree *entries = g_tree_lookup(baseline->cells, key);
    uint64_t pinned = 0;
    if (!entries)
        return;
    FOR_EACH_NODE (entry, entries)
        if (baseline_pins_entry(baseline, g_tree_node_key(entry)))
            pinned += GPOINTER_TO_SIZE(g_tree_node_value(entry));
    if (cell->scores.instructions - cell->scores.exact_instructions > pinned)
        return;
    for (unsigned i = list_length(cell->changes); i-- > 0;) {
        const struct change *change = cell->changes->pdata[i];
        if (change->found > change->expected && baseline_entry_parts(change->entry).inherent)
            g_free(g_ptr_array_remove_index(cell->changes, i));
    }
    if (!list_length(cell->changes))
        g_clear_pointer(&cell->changes, g_ptr_array_unref);
}

void drop_corrections(struct cell *cell)
{
    g_autoptr(groups) related = groups_new();
    FOR_EACH (const struct change, change, cell->changes) {
        struct entry_parts parts = baseline_entry_parts(change->entry);
        bool takes_part = false;
        FOR_EACH (const struct change, other, cell->changes)
            takes_part |= is_correction(change, other) || is_correction(other, change);
        if (takes_part)
            groups_add(related, intern_printf("%s %s", parts.place, parts.kind), change);
    }
    FOR_EACH (const struct group, group, related->all)
        FOR_EACH (struct change, change,
                  could_be_the_same_walks(group->items) ? group->items : NULL) {
            g_ptr_array_remove(cell->changes, change);
            g_free(change);
        }
    if (!list_length(cell->changes))
        g_clear_pointer(&cell->changes, g_ptr_array_unref);
}
