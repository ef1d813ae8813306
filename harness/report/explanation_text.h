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
