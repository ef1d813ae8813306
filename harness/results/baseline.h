/* The mismatches known for one architecture and profile. docs/formats.md describes the file. */
#pragma once

#include "unwind/error.h"

#include <jansson.h>

#define BASELINE_VERSION 1

struct baseline {
    GTree *tools; /* from name to version */
    /* From "CASE UNWINDER" to a GTree from "MODULE FUNCTION KIND CAUSE" or "unjudged" to a count.
     */
    GTree *cells;
};

struct baseline *baseline_new(void);
void baseline_free(void *baseline);
typedef struct baseline baseline;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(baseline, baseline_free)

/* `name` is what errors call the text. */
struct baseline *baseline_parse(const char *text, const char *name, GError **error);
char *baseline_format(const struct baseline *baseline);

/* A cell's key in a baseline, and the entries that describe it as it is. */
char *baseline_cell_key(const json_t *cell);
GTree *baseline_entries(const json_t *cell);
/* The key of the entry that covers one of a cell's mismatches. */
char *baseline_entry_key(const json_t *mismatch);
