/* The options of every command that holds cells against baselines. */
#pragma once

#include "harness/results/expectations.h"

struct baseline_flags {
    char *directory;
    gboolean update, allow_fixes;
};

extern struct baseline_flags baseline_flags;
extern const GOptionEntry baseline_options[];

/* --module, for the commands that judge a user's code. Its patterns are NULL if it wasn't given. */
extern const GOptionEntry module_options[];
char *const *chosen_modules(void);

bool check_baseline_flags(GError **error);
/* The same where there is no baseline unless one is named. */
bool check_own_baseline_flags(GError **error);
/* Without --baseline, they are the suite's own. */
struct expectations *chosen_expectations(void);
/* Appends those that a printed command needs to reach the same status. */
void append_baseline_flags(GString *command);
