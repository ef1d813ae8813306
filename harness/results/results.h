/* What `run`, `check` and `report` produce. docs/formats.md describes the file. */
#pragma once

#include "harness/results/cell.h"
#include "harness/results/tools_used.h"

#define RESULTS_VERSION 1

struct shard {
    uint64_t index, count; /* from 1 */
    const char *selection; /* a digest of the cells that all the shards run */
};

struct results {
    uint64_t format;
    bool has_cells; /* false only for a file that holds a benchmark alone */
    GPtrArray *cells;
    GPtrArray *files; /* struct audited_file, from `audit`; each also has a cell */
    struct tools_used tools;
    GPtrArray *baseline_tools; /* struct arch_versions: the baseline's, of those that differ */
    struct shard *shard;       /* these two may be NULL */
    struct benchmark *bench;
};

struct results *results_new(void);
void results_free(struct results *results);
AUTO_FREED(results, results_free)

/* Takes another's cells, and adds its tools. */
void results_append(struct results *results, struct results *more);
void results_drop_cells(struct results *results);
/* It is true of results with no cells too. */
bool results_are_all_skipped(const struct results *results);
/* Says whether any cell is `fail`, `xpass` or `error`. */
enum status results_status(const struct results *results);

/* Reads results or a benchmark, and refuses what stepwind would not have written. */
struct results *results_load(const char *path, GError **error);
char *results_json(const struct results *results);
bool results_write(const struct results *results, const char *path, GError **error);
/*
 * Returns the cells of all the files, with any benchmark as `bench`.
 * Fails unless every shard is there once, all are of one selection, and no cell comes twice.
 */
struct results *results_merge(char *const *paths, GError **error);
