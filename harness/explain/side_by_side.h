/* Two callchains side by side. */
#pragma once

#include "harness/worker/walks.h"

#define NO_LEVEL SIZE_MAX

/* A walk, or the true chain where `walk` is NULL. */
struct chain_text {
    const char *title;
    const struct walk *walk;
};

/* `right` may be NULL. Of long chains it keeps the start, the culprit and where they part. */
void print_columns(const struct replay *replay, const struct chain_text *left,
                   const struct chain_text *right, size_t culprit);
