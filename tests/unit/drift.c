/* Which changes from a baseline are drift, and which are only a corrected cause. */
#include "harness/results/drift.h"

#include "harness/results/corrections.h"
#include "harness/results/results.h"
#include "tests/unit/suite.h"

#define BASELINE                                                                                 \
    "@format 2\n@tool gcc 14.2.0-19cross1\n@tool clang 19.1.7-3\n@tool glibc 2.41-11cross1\n"    \
    "@tool qemu 10.0.13\n@tool libunwind 1.8.1\n"                                                \
    "other libunwind other f truncated zero-pc 1\nother libunwind other f truncated wrong-step " \
    "1\n"
#define GLIBC "glibc", "2.41-12cross1", "libc6-arm64-cross 2.41-11cross1 2.41-12cross1"
#define GCC "gcc", "14.3.0-1cross1", "gcc-14-cross 14.2.0-19cross1 14.3.0-1cross1"
#define QEMU "qemu", "10.0.14", "src:qemu 1:10.0.13+ds-0+deb13u1 1:10.0.14+ds-1"
#define LIBUNWIND "libunwind", "1.8.3", "src:libunwind 1.8.1-0.1 1.8.3-1"

static const struct {
    const char *tool, *version, *substituted;
    const char *entry;
    uint64_t expected;
    bool drift;
} examples[] = {
    {GLIBC, "libc.so.6 f truncated wrong-cfa", 0, true},
    {GLIBC, "ld-linux-aarch64.so.1 f truncated no-cfi", 5, true},
    {GLIBC, "* * * no-frame-record", 0, true},
    {GLIBC, "libgcc_s.so.1 f truncated wrong-cfa", 0, false},
    {GLIBC, "[vdso] f truncated emulator-vdso-cfi", 0, false},
    {GCC, "own f truncated wrong-cfa", 0, true},
    {GCC, "libc.so.6 f truncated wrong-cfa", 0, false},
    {QEMU, "[vdso] f truncated emulator-vdso-cfi", 0, true},
    {QEMU, "own f truncated wrong-cfa", 0, false},
    {LIBUNWIND, "own f crash crash", 0, true},
    {LIBUNWIND, "own f truncated wrong-cfa", 0, false},
    /* New code may meet a known fault of an unwinder. It is no excuse for another. */
    {GCC, "own f truncated zero-pc", 0, true},
    {GCC, "own f truncated wrong-step", 1, true},
    {GCC, "own f truncated wrong-step", 0, false},
    {GCC, "own f truncated cfi-expression", 0, false},
    {QEMU, "* * * perf-wrong-input", 0, false},
    {QEMU, "* * * perf-signed-address", 5, true},
    {LIBUNWIND, "* * * perf-wrong-input", 0, false},
    /* The cell wasn't built with this one. */
    {"clang", "19.1.8-1", "clang-19 1:19.1.7-3 1:19.1.8-1", "own f truncated wrong-cfa", 0, false},
    /* The user's own build, another package, and a baseline that wasn't made with the locked one.
     */
    {"libunwind", "1.9-pre", "src:libunwind 1.8.1-0.1 1.8.3-1", "own f crash crash", 0, false},
    {"libunwind", "1.8.3", "libc6 2.41-12 2.41-13", "own f crash crash", 0, false},
    {"libunwind", "1.8.3", "src:libunwind 1.8.10-1 1.8.3-1", "own f crash crash", 0, false},
    {"libunwind", "1.8.1", "src:libunwind 1.8.1-0.1 1.8.1-1", "own f crash crash", 0, false},
};

static struct cell *add_cell(struct results *results)
{
    return LIST_ADD(&results->cells, struct cell, "arm64", "own", "O2", "libunwind",
                    .recorded_with = "binutils gcc glibc qemu ", .walked_with = "libunwind");
}

START_TEST(a_change_is_drift_only_if_its_culprit_is_a_substitute)
{
    g_autoptr(baseline) baseline = baseline_parse(BASELINE, "baseline", NULL);
    g_autoptr(results) results = results_new();
    struct cell *cell = add_cell(results);
    versions_set(arch_versions_of(&results->tools.by_arch, "arm64"), examples[_i].tool,
                 examples[_i].version);
    substitutions_parse(&results->tools.substituted, examples[_i].substituted);
    struct change *change = LIST_ADD(&cell->changes, struct change, examples[_i].entry,
                                     examples[_i].expected, .found = 3);
    separate_drift(cell, baseline, &results->tools);
    ck_assert_uint_eq(list_length(cell->drift), examples[_i].drift);
    ck_assert_uint_eq(list_length(cell->changes), !examples[_i].drift);
    ck_assert_pstr_eq(change->tool, examples[_i].drift ? examples[_i].tool : NULL);
}

#define IN_F(cause) "m f truncated " cause

static const struct {
    struct change changes[2];
    bool corrected;
} renamings[] = {
    {{{IN_F("stale-cache"), 4, .found = 0}, {IN_F("wrong-step"), 0, .found = 4}}, true},
    {{{IN_F("zero-frame-pointer"), 4, .found = 1}, {IN_F("wrong-step"), 2, .found = 5}}, true},
    {{{IN_F("wrong-step"), 4, .found = 0}, {IN_F("wrong-signing-state"), 0, .found = 4}}, true},
    {{{IN_F("no-cfi"), 4, .found = 0}, {IN_F("rare-cfi-opcode"), 0, .found = 4}}, true},
    {{{IN_F("stale-cache"), 4, .found = 0}, {IN_F("wrong-step"), 0, .found = 5}}, false},
    {{{IN_F("stale-cache"), 4, .found = 0}, {IN_F("wrong-step"), 0, .found = 3}}, false},
    {{{IN_F("stale-cache"), 4, .found = 0}, {"m g truncated wrong-step", 0, .found = 4}}, false},
    {{{IN_F("stale-cache"), 4, .found = 0}, {"m f wrong-frame wrong-step", 0, .found = 4}}, false},
    {{{IN_F("wrong-step"), 4, .found = 0}, {IN_F("stale-cache"), 0, .found = 4}}, false},
    {{{IN_F("wrong-cfa"), 4, .found = 0}, {IN_F("wrong-step"), 0, .found = 4}}, false},
};

START_TEST(the_same_walks_under_a_corrected_cause_are_no_change)
{
    g_autoptr(results) results = results_new();
    struct cell *cell = add_cell(results);
    for (int i = 0; i < 2; i++)
        list_add(&cell->changes, g_memdup2(&renamings[_i].changes[i], sizeof(struct change)));
    drop_corrections(cell);
    ck_assert_uint_eq(list_length(cell->changes), renamings[_i].corrected ? 0 : 2);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("drift");
    TCase *tests = tcase_create("changes");
    tcase_add_loop_test(tests, a_change_is_drift_only_if_its_culprit_is_a_substitute, 0,
                        G_N_ELEMENTS(examples));
    tcase_add_loop_test(tests, the_same_walks_under_a_corrected_cause_are_no_change, 0,
                        G_N_ELEMENTS(renamings));
    suite_add_tcase(suite, tests);
    return suite;
}
