/*
 * The cache of rules. The key is the frame's place, which is odd for a return address and even for
 * an interrupted pc, so the two kinds of frame never share a rule. It starts small, to be cheap
 * when cold, and is emptied when it has filled its largest size.
 */
#pragma once

#include "unwind/cached/rule.h"

#include <stdbool.h>
#include <stddef.h>

#define RULE_TABLE_LIMIT (1 << 16) /* rules, in 4 MiB */

struct rule_entry {
    uint64_t place; /* 0 if the entry is free */
    struct compact_rule rule;
};

struct rule_table {
    struct rule_entry *entries;
    uint64_t mask; /* one less than their number */
    size_t used;
};

void rule_table_init(struct rule_table *table);
void rule_table_clear(struct rule_table *table);
/* The place is not 0, and not in the table yet. */
void rule_table_add(struct rule_table *table, uint64_t place, struct compact_rule rule);

/* Where a search starts. Most end there. */
static inline struct rule_entry *rule_table_home(const struct rule_table *table, uint64_t place)
{
    return &table->entries[place * UINT64_C(0x9e3779b97f4a7c15) >> 40 & table->mask];
}

/* The entry for a place, or the free one where it would go. */
static inline struct rule_entry *rule_table_find(const struct rule_table *table, uint64_t place)
{
    struct rule_entry *entry = rule_table_home(table, place);
    while (entry->place != place && entry->place)
        entry = &table->entries[(entry - table->entries + 1) & table->mask];
    return entry;
}
