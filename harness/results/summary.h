/* What the reports say about results, whatever their format. */
#pragma once

#include "harness/results/results.h"

#define SIGNAL_NOTE                                                                              \
    "Under QEMU the vDSO is QEMU's and not the kernel's, so results in signals and in the vDSO " \
    "can differ on real hardware."

/* The object under a key, which is added if need be. JSON objects keep their order. */
json_t *member_of(json_t *object, const char *key);
void add_count(json_t *sums, const char *key, uint64_t amount);

/* A key that sorts cells as `run` orders them. */
char *cell_order(const json_t *cell);
bool cell_is_skipped(const json_t *cell);
bool cell_is_replayed(const json_t *cell);
bool cell_concerns_signals(const json_t *cell);
/* What the cell's case is about, or NULL if it is none of the suite's. */
char *cell_purpose(const json_t *cell);
/* Says that `run` gives the cell again from its names alone. */
bool cell_is_of_suite(const json_t *cell);
/* Says that one of an architecture's tools is stepwind's own port. With no tool, any. */
bool uses_port(const json_t *results, const char *arch, const char *tool);
/* An architecture's name, with a dagger if it rests on ports. */
char *marked_arch(const json_t *results, const char *arch);
/* The same, and whether the cells in its row of the matrix are replayed. */
char *arch_label(const json_t *results, const json_t *row, const char *arch);

/* One line, such as "98.70% exact (298 of 310 snapshots)". */
char *cell_headline(const json_t *cell);
/* One line for an item of a cell's `changes`. */
char *describe_change(const json_t *change);
/* Lines of plain text: what changed, the worst mismatches, the caveats and the commands. */
GPtrArray *cell_lines(const json_t *results, const json_t *cell);

/* Counts `cells`, each status, `unexpected`, `replayed`, and the scores under a cell's own keys. */
void add_cell_to_sums(json_t *sums, const json_t *cell);
/* The unwinders as keys, the built-in ones first. */
json_t *summarise_columns(const json_t *results);
/* Such sums in `rows`, by architecture and then unwinder, and in `totals`; and the `columns`. */
json_t *summarise_matrix(const json_t *results);
/* "12 cells: 9 pass, 3 xfail", from such sums. */
char *describe_totals(const json_t *sums);
/* A sentence for each dagger. */
json_t *summarise_ports(const json_t *results);
/* Those, and the other sentences that a reader needs in order to trust the numbers. */
json_t *summarise_notes(const json_t *results);
/* `walks` and `costs`: the rows of "Frame pointers against DWARF". */
json_t *summarise_frame_pointers(const json_t *results);
