/* The screen that `stepwind explain` prints. */
#pragma once

#include "harness/explain/choice.h"
#include "harness/recording/position.h"

struct explanation {
    const struct position *position;
    const struct choice *choice; /* how the snapshot was chosen, or NULL if the user named it */
    const GPtrArray *columns;
    const GPtrArray *voters; /* those that only vote; NULL where there is truth */
    struct walk_options walk;
    bool whole_function;
    /* Returns the command that saves a reproducer for this unwinder. */
    char *(*export_command)(const void *data, const struct column *column, uint64_t snapshot);
    const void *data;
};

/* Damage elsewhere in the recording is a failure, after all has been printed. */
bool print_explanation(const struct explanation *explanation, GError **error);
