/* The options of every command that holds cells against baselines. */
#pragma once

#include "harness/results/expectations.h"

struct baseline_flags {
    char *directory;
    gboolean update, allow_fixes;
};

extern struct baseline_flags baseline_flags;
extern const GOptionEntry baseline_options[];

bool check_baseline_flags(GError **error);
/* Without --baseline, they are the suite's own. */
struct expectations *chosen_expectations(void);
/* Appends those that a printed command needs to reach the same status. */
void append_baseline_flags(GString *command);
