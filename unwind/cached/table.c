#include "unwind/cached/table.h"

enum {
    FIRST_SIZE = 64,
    SPARSENESS = 2,
};

static void allocate(struct rule_table *table, size_t size)
{
    *table = (struct rule_table){g_new0(struct rule_entry, size), size - 1, 0};
}

void rule_table_init(struct rule_table *table)
{
    allocate(table, FIRST_SIZE);
}

void rule_table_clear(struct rule_table *table)
{
    g_clear_pointer(&table->entries, g_free);
}

static struct rule_entry *insert(struct rule_table *table, struct rule_entry entry)
{
    entry.caller = rule_table_find(table, entry.pc);
    *entry.caller = entry;
    table->used++;
    return entry.caller;
}

static void make_room(struct rule_table *table)
{
    struct rule_table old = *table;
    bool grows = old.used < RULE_TABLE_LIMIT;
    allocate(table, (old.mask + 1) * (grows ? 2 : 1));
    for (size_t i = 0; grows && i <= old.mask; i++)
        if (old.entries[i].pc)
            insert(table, old.entries[i]);
    rule_table_clear(&old);
}

struct rule_entry *rule_table_add(struct rule_table *table, uint64_t pc, struct compact_rule rule)
{
    if (table->used * SPARSENESS > table->mask)
        make_room(table);
    return insert(table, (struct rule_entry){pc, .rule = rule});
}
