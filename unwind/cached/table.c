#include "unwind/cached/table.h"

enum {
    FIRST_SIZE = 64,
    SPARSENESS = 4, /* a second probe costs a mispredicted branch, which is more than a step does */
};

static void allocate(struct rule_table *table, size_t size)
{
    *table = (struct rule_table){g_new0(struct rule_entry, size), size - 1, 0, table->shift};
}

void rule_table_init(struct rule_table *table, unsigned instruction_alignment)
{
    table->shift = __builtin_ctz(instruction_alignment);
    allocate(table, FIRST_SIZE);
}

void rule_table_clear(struct rule_table *table)
{
    g_clear_pointer(&table->entries, g_free);
}

static void insert(struct rule_table *table, struct rule_entry entry)
{
    *rule_table_find(table, entry.pc) = entry;
    table->used++;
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

void rule_table_add(struct rule_table *table, uint64_t pc, struct compact_rule rule)
{
    if (table->used * SPARSENESS > table->mask)
        make_room(table);
    insert(table, (struct rule_entry){pc, rule});
}
