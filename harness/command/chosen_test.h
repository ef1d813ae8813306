/* The one walk that `export --test` and `debug` are about. */
#pragma once

#include "harness/command/inspection.h"
#include "harness/export/test.h"

/*
 * Narrows the inspection to the columns that have a test, and follows `choice_flags`. It fails if
 * they name no snapshot and no walk is wrong.
 */
bool choose_for_test(struct inspection *inspection, struct choice *choice, GError **error);

/* Start from zeros. */
struct chosen_test {
    struct test test;
    struct position *position;
    GPtrArray *attempts;
};

/* The column is the choice's, or else the first whose walk has a fault, or else the first. */
bool chosen_test_open(struct chosen_test *chosen, const struct inspection *inspection,
                      const struct choice *choice, GError **error);
void chosen_test_clear(struct chosen_test *chosen);
AUTO_CLEARED(chosen_test, chosen_test_clear)
