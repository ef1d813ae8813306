/* An explanation as text: for the terminal, and for the excerpts in JSON and on the HTML page. */
#pragma once

#include "harness/explain/explanation.h"
#include "harness/report/screen.h"

/* All up to the blame. A long function is cut to the part near the culprit, unless it is `whole`.
 */
void render_explanation(struct screen *screen, const struct explanation *explanation, bool whole);
/* What follows a blame: the cause's advice, and the command that saves a reproducer. */
void render_advice(struct screen *screen, const struct explanation *explanation,
                   const char *export_command);

/* The parts of render_explanation(). */
void render_chains(struct screen *screen, const struct explanation *explanation);
void render_evidence(struct screen *screen, const struct evidence *evidence);
void render_code(struct screen *screen, const struct explanation *explanation, bool whole);

/* What the marks beside some code stand for. */
struct mark_words {
    const char *title, *right;
    const char *absent; /* what it means that a line has no mark; NULL if none has one */
};

void render_disassembly(struct screen *screen, const struct disassembly *code,
                        struct mark_words words, bool whole);
/* Says why the instructions have no text, if `objdump` is NULL or has failed. */
void render_lack_of_text(struct screen *screen, const struct arch *arch, const char *objdump,
                         const GError *failure);

#define MAX_LANES 4

/* The margin in which lines lead from branches to their targets. */
struct arrows {
    GArray *all; /* for the caller to free */
    int lanes;
    bool unicode;
};

/* Draws the branches that have an end on a shown line, shortest first, while there is room. */
void arrows_init(struct arrows *arrows, const struct disassembly *code, const bool *shown,
                 bool unicode);

/* The margin of a line, or of the space that follows it. All have one width. */
char *arrows_margin(const struct arrows *arrows, size_t index, bool after);
/* perf annotate's sign: up or down for a branch, right to call, left to return. */
const char *arrows_sign(const struct arrows *arrows, const struct instruction *instruction);
