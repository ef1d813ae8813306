/* One fault in depth: a path that reaches it, where the caller really is, and what would mend it.
 */
#pragma once

#include "harness/audit/audit.h"

/* Instructions that run one after the other, by the addresses of the first and the last. */
struct leg {
    uint64_t first, last;
};

struct account {
    struct proof *proof;
    const struct finding *finding;
    struct claim *claim;   /* NULL if the FDE is malformed, and then the finding has no layout */
    GArray *path;          /* struct leg, from the entry */
    GPtrArray *directives; /* interned; none if no row could be right */
};

/* NULL if the instruction wasn't found wrong. */
struct account *account_new(struct audit *audit, uint64_t address);
void account_free(struct account *account);
AUTO_FREED(account, account_free)

/* Says whether a register's rule must change, even once the CFA is right. There must be a claim. */
bool account_mends(const struct account *account, const struct arch *arch, int index);
