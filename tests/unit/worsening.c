#include "harness/results/worsening.h"

#include "tests/unit/suite.h"

#define IN_F "m f truncated wrong-step"
#define IN_G "m g truncated no-cfi"
#define FLAW "m g wrong-sp wrong-cfa"

/* The first change is the one in question. */
static const struct {
    struct change changes[2];
    bool outer, worse;
} examples[] = {
    {{{IN_G, 1, .found = 2}}, true, true},
    {{{IN_G, 2, .found = 1}}, true, false},
    {{{IN_G, 0, .found = 2}, {"m g wrong-frame wrong-step", 2, .found = 0}}, false, false},
    {{{IN_G, 0, .found = 3}, {"m g wrong-frame wrong-step", 2, .found = 0}}, false, true},
    /* A fix in f may bring walks as far as g, but only if g is further out. */
    {{{IN_G, 0, .found = 2}, {IN_F, 5, .found = 0}}, true, false},
    {{{IN_G, 0, .found = 2}, {IN_F, 5, .found = 0}}, false, true},
    {{{IN_G, 0, .found = 6}, {IN_F, 5, .found = 0}}, true, true},
    {{{FLAW, 0, .found = 1}}, true, true},
    {{{"m g wrong-sp wrong-restore", 0, .found = 1}, {IN_F, 5, .found = 4}}, true, true},
    {{{"m g wrong-sp stale-cache", 0, .found = 1}, {IN_F, 5, .found = 4}}, true, false},
    {{{"* * * perf-crash", 0, .found = 5}, {"* * * perf-signed-address", 5, .found = 0}},
     true,
     true},
    {{{FLAW, 0, .found = 1}, {IN_F, 5, .found = 4}}, true, false},
    {{{IN_G, 0, .found = 1}, {FLAW, 1, .found = 0}}, true, true},
    {{{"unjudged", 1, .found = 2}, {IN_F, 5, .found = 0}}, true, true},
};

START_TEST(a_rise_is_worse_unless_a_fall_accounts_for_it)
{
    struct mismatch in_g = {{KIND_TRUNCATED, BLAME_NO_TABLES, CAUSE_NO_CFI, "m", "g", "g"},
                            .outer = examples[_i].outer};
    g_autoptr(GPtrArray) mismatches = g_ptr_array_new(), changes = g_ptr_array_new();
    g_ptr_array_add(mismatches, &in_g);
    for (int i = 0; i < 2 && examples[_i].changes[i].entry; i++)
        g_ptr_array_add(changes, (void *)&examples[_i].changes[i]);
    g_autoptr(baseline) baseline =
        baseline_parse("@format 2\nc u m f truncated stale-cache 1\n", "", NULL);
    struct cell cell = {.unwinder = "u", .mismatches = mismatches, .changes = changes};
    ck_assert_int_eq(change_is_worse(&cell, changes->pdata[0], baseline), examples[_i].worse);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("worsening");
    TCase *tests = tcase_create("changes");
    tcase_add_loop_test(tests, a_rise_is_worse_unless_a_fall_accounts_for_it, 0,
                        G_N_ELEMENTS(examples));
    suite_add_tcase(suite, tests);
    return suite;
}
