/*
 * A cache of rules by pc. It starts small, to be cheap when cold, and is emptied when it has filled
 * its largest size.
 */
#pragma once

#include "unwind/cached/rule.h"

#define RULE_TABLE_LIMIT (1 << 16) /* rules, in 4 MiB */

struct rule_entry {
    uint64_t pc; /* 0 if the entry is free, and its rule is then general */
    struct compact_rule rule;
    struct rule_entry *caller; /* a guess at the next frame's entry: the last one, or itself */
};

struct rule_table {
    struct rule_entry *entries;
    uint64_t mask; /* one less than their number */
    size_t used;
};

void rule_table_init(struct rule_table *table);
void rule_table_clear(struct rule_table *table);
/* The pc is not 0, and not in the table yet. Other entries may move. */
struct rule_entry *rule_table_add(struct rule_table *table, uint64_t pc, struct compact_rule rule);

/* The first place to look. With no hashing, the rules of one function lie together in memory. */
static inline struct rule_entry *rule_table_home(const struct rule_table *table, uint64_t pc)
{
    return &table->entries[pc >> 2 & table->mask];
}

/* The entry for a pc, or the free one where it would go. */
static inline struct rule_entry *rule_table_find(const struct rule_table *table, uint64_t pc)
{
    struct rule_entry *entry = rule_table_home(table, pc);
    while (__builtin_expect(entry->pc != pc, false) && entry->pc) {
        uint64_t stride = pc * UINT64_C(0x9e3779b97f4a7c15) >> 40 | 1;
        entry = &table->entries[(entry - table->entries + stride) & table->mask];
    }
    return entry;
}
