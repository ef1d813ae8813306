/* What `audit` finds, as text. */
#pragma once

#include "harness/audit/audit.h"
#include "harness/report/screen.h"

/* One fault, as `explain` shows one. `objdump` may be NULL. */
void render_fault(struct screen *screen, struct audit *audit, const struct fault *fault,
                  const char *objdump, bool whole);
/* A file's counts, its faults in brief, and what was left open. `cell` is the file's. */
void print_audited(const struct audited_file *file, const struct cell *cell);
/* One function's verdict in full, where it has no fault. Returns false if none has this name. */
bool print_open_function(const struct audited_file *file, const char *name);
void print_audit_totals(const GPtrArray *files);
