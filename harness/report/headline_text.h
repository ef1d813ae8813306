/* The words and the table of the headline, which every format shares. Text here is interned. */
#pragma once

#include "harness/report/table.h"
#include "harness/results/results.h"
#include "harness/suite/headline.h"

#define HEADLINE_TITLE "Exact, as a share of snapshots"
#define OWN_FAULT_CAPTION "In brackets: the share that is wrong by the unwinder's own fault."
#define OTHER_FAULTS_CAPTION \
    "The rest is blamed on the unwind tables, the method, the emulator or the program."

/* A share that rounds to nothing is told from none at all, which is "0". */
const char *share_text(uint64_t part, uint64_t whole);
/* "replayed", "partly replayed" or NULL, for an architecture's cells. */
const char *describe_source(const GPtrArray *cells);
/* Sentences that say where a share is not of all the cells. */
GPtrArray *summarise_headline(const struct headline *headline);

/* "98.70%", with a cross if a cell is unexpected. */
const char *exact_text(const struct standing *standing, bool by_instruction);
/* "(0.12%)", or nothing if nothing was judged. */
const char *own_fault_text(const struct standing *standing);
/* A row for each unwinder. Blame is counted in snapshots, so instructions have no own faults. */
struct table *headline_table(const struct results *results, bool by_instruction);
