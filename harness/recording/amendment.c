#include "harness/recording/amendment.h"

/* A flag of the file alone. */
#define HAS_REGISTERS 32

void amendment_merge(struct amendment *into, const struct amendment *from)
{
    into->flags |= from->flags;
    into->unkept |= from->unkept;
    if (from->reason && !is_lost(into->reason)) {
        into->reason = from->reason;
        into->instruction = from->instruction;
    }
    if (from->replacement)
        into->replacement = from->replacement;
}

void put_amendment(GString *out, const struct amendment *amendment)
{
    put_number(out, amendment->id);
    put_number(out, amendment->flags | (amendment->unkept ? HAS_REGISTERS : 0));
    put_number(out, amendment->reason);
    put_number(out, amendment->instruction);
    put_number(out, amendment->replacement);
    if (amendment->unkept)
        put_number(out, amendment->unkept);
}

GHashTable *amendments_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

void amendments_read(GHashTable *amendments, struct cursor *cursor)
{
    while (cursor_more(cursor) && g_hash_table_size(amendments) <= MAX_AMENDMENTS) {
        struct amendment amendment = {.id = cursor_number(cursor)};
        amendment.flags = cursor_number(cursor);
        uint64_t reason = cursor_number(cursor);
        amendment.instruction = cursor_number(cursor);
        amendment.replacement = cursor_number(cursor);
        if (amendment.flags & HAS_REGISTERS) {
            amendment.flags &= ~HAS_REGISTERS;
            amendment.unkept = cursor_number(cursor);
        }
        if (!cursor_expect(cursor, reason < UNJUDGED_COUNT))
            return;
        amendment.reason = reason;
        struct amendment *known = g_hash_table_lookup(amendments, &amendment.id);
        if (known)
            amendment_merge(known, &amendment);
        else
            g_hash_table_add(amendments, g_memdup2(&amendment, sizeof(amendment)));
    }
}
