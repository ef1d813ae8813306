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
};

struct rule_table {
    struct rule_entry *entries;
    uint64_t mask; /* one less than their number */
    size_t used;
    unsigned shift; /* how many low bits of a pc are always zero */
};

void rule_table_init(struct rule_table *table, unsigned instruction_alignment);
void rule_table_clear(struct rule_table *table);
/* The pc is not 0, and not in the table yet. */
void rule_table_add(struct rule_table *table, uint64_t pc, struct compact_rule rule);

/*
 * The entry for a pc, or the free one where it would go. Each step waits for the first probe, so
 * that takes no hashing, and it keeps the rules of one function in a few lines of memory.
 */
static inline struct rule_entry *rule_table_find(const struct rule_table *table, uint64_t pc)
{
    uint64_t index = pc >> table->shift & table->mask;
    while (__builtin_expect(table->entries[index].pc != pc, false) && table->entries[index].pc)
        index = (index + (pc * UINT64_C(0x9e3779b97f4a7c15) >> 40 | 1)) & table->mask;
    return &table->entries[index];
}
