/* The mismatches known for one architecture and profile. docs/formats.md describes the file. */
#pragma once

#include "harness/results/cell.h"

#define BASELINE_VERSION 2

struct baseline {
    uint64_t format;
    GTree *tools; /* from name to version */
    /* By "CASE UNWINDER", a GTree of counts by "MODULE FUNCTION KIND CAUSE" or "unjudged". */
    GTree *cells;
    GTree *causes;   /* each "UNWINDER CAUSE" that the text had */
    GTree *comments; /* whole lines, by the place of the entry that they stood before or beside */
};

#define FOR_EACH_NODE(node, tree) \
    for (GTreeNode *node = g_tree_node_first(tree); node; node = g_tree_node_next(node))

struct baseline *baseline_new(void);
void baseline_free(void *baseline);
AUTO_FREED(baseline, baseline_free)

/* `name` is what errors call the text. */
struct baseline *baseline_parse(const char *text, const char *name, GError **error);
char *baseline_format(const struct baseline *baseline);

/* A cell's key in a baseline, and the entries that describe it as it is. */
char *baseline_cell_key(const struct cell *cell);
GTree *baseline_entries(const struct cell *cell);
enum entry_sort {
    ENTRY_MISMATCH,
    ENTRY_FLAW,
    ENTRY_UNJUDGED,
};

/* What an entry's key says. */
struct entry_parts {
    const char *place; /* its module and function, interned */
    enum entry_sort sort;
    bool inherent;             /* in the method */
    const char *module, *kind; /* interned; these and the cause are set unless it is unjudged */
    enum cause cause;          /* CAUSE_COUNT if there is none of its name */
};

struct entry_parts baseline_entry_parts(const char *key);
/* Format 1 pins only mismatches, though it has entries for unjudged snapshots too. */
bool baseline_pins_entry(const struct baseline *baseline, const char *key);
/* Says that some case has an entry with this cause for the unwinder. */
bool baseline_has_cause(const struct baseline *baseline, const char *unwinder, enum cause cause);
/* The key of the entry that covers one of a cell's mismatches or flaws. */
char *baseline_entry_key(const struct mismatch *mismatch);
/* Says that its entry names no function. */
bool is_pervasive(const struct mismatch_key *key);
/* The entry's symbol, demangled and interned; NULL if it isn't mangled. */
const char *baseline_entry_name(const char *key);
