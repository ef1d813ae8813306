/* A test that needs no stepwind: sources or data, and a run.sh that shows one unwinder's walk. */
#pragma once

#include "harness/judge/attempt.h"
#include "harness/recording/position.h"

struct test {
    const struct position *position;
    const struct attempt *attempt; /* of that snapshot; its `verdict` is the fault to show */
    const struct walk_options *options;
};

/* Only a column that is all someone else's code has one. */
bool column_has_test(const struct column *column);

/* What it shows, in a sentence or two. */
char *test_summary(const struct test *test);

/* Finds out, before any work, whether export_test() could write here and would lose nothing. */
bool check_test_directory(const char *path, GError **error);
/* The directory takes its name only once it is complete. */
bool export_test(const struct test *test, const char *path, GError **error);
/*
 * Fills an empty directory. If the snapshot has no truth, the test expects nothing. `earlier` gets
 * how many walks come first, to fill the unwinder's caches.
 */
bool write_test(const struct test *test, const char *directory, unsigned *earlier, GError **error);
/* The level of the frame whose step, or mark, went wrong. */
size_t test_culprit(const struct test *test);
