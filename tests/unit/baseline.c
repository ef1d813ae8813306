/* The text of a baseline, and the entries that a cell has in one. */
#include "harness/results/baseline.h"

#include "tests/unit/suite.h"

#define COLUMNS "# case unwinder module function kind cause instructions\n"
#define HEADING COLUMNS "@format 2\n"

static char *rewritten(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(baseline) baseline = baseline_parse(text, "O2.txt", &error);
    return baseline ? baseline_format(baseline) : g_strdup(error->message);
}

static const char *const examples[][2] = {
    {"", HEADING},
    {"b u m f k no-cfi 2\n\n  a\tu  unjudged 07 # why\n@tool z '1 2'\n@format 1\na u m f k no-cfi "
     "1",
     COLUMNS
     "@format 1\n@tool z '1 2'\na u m f k no-cfi 1\n# why\na u unjudged 7\nb u m f k no-cfi 2\n"},
    {"@format 2\na u \"m\" 'f#1' k no-cfi 1\n", HEADING "a u m 'f#1' k no-cfi 1\n"},
    {"@tool a\6 1\n@tool a; 2\n", HEADING "@tool a; 2\n@tool a? 1\n"},
    {"a u m f k no-cfi 1\n", "O2.txt: it has no @format line"},
    {"@format 3\n", "O2.txt:1: format 3, but this stepwind reads only up to 2"},
    {"@format 1\na u m f k 1\n", "O2.txt:2: the entry has no cause, or lacks another column"},
    {"@format 1\na u m f k luck 1\n", "O2.txt:2: the cause 'luck' is not in results/causes.ini"},
    {"@format 1\na u m 'f k no-cfi 1\n", "O2.txt:2: a quotation isn't closed"},
    {"@format 1\na u m f k no-cfi 1\na u 'm' f k no-cfi 2\n", "O2.txt:3: the entry is there twice"},
};

START_TEST(text_is_put_in_order_or_refused)
{
    g_autofree char *text = rewritten(examples[_i][0]);
    ck_assert_str_eq(text, examples[_i][1]);
}

static const char *const bad_counts[] = {"0", "-1", "1.5", "0x10", "1,000", "99999999999999999999"};

START_TEST(a_count_is_a_number_above_zero)
{
    g_autofree char *given = g_strconcat("@format 1\na u m f k no-cfi ", bad_counts[_i], NULL);
    g_autofree char *text = rewritten(given);
    ck_assert_msg(g_str_has_prefix(text, "O2.txt:2: expected "), "%s", text);
}

static struct mismatch mismatch(const char *function, enum cause cause, uint64_t instructions)
{
    return (struct mismatch){{KIND_TRUNCATED, cause_blame(cause), cause, "m", function, function},
                             .instructions = instructions};
}

static char *text_for(const struct cell *cell)
{
    g_autoptr(baseline) baseline = baseline_new();
    g_tree_insert(baseline->cells, baseline_cell_key(cell), baseline_entries(cell));
    return baseline_format(baseline);
}

START_TEST(what_is_inherent_in_a_method_is_one_entry_for_each_cause)
{
    struct mismatch all[] = {mismatch("f", CAUSE_NO_FRAME_RECORD, 4),
                             mismatch("g", CAUSE_NO_FRAME_RECORD, 4),
                             mismatch("h", CAUSE_NO_CFI, 2)};
    struct named_count records = {"no-frame-record", 6};
    struct cell cell = {.test_case = "a",
                        .unwinder = "u",
                        .scores.unjudged = 9,
                        .mismatches = &(GPtrArray){(void *[]){&all[0], &all[1], &all[2]}, 3},
                        .instructions_by_cause = &(GPtrArray){(void *[]){&records}, 1}};
    g_autofree char *text = text_for(&cell);
    ck_assert_str_eq(text, HEADING
                     "a u * * * no-frame-record 6\na u m h truncated no-cfi 2\na u unjudged 9\n");
}

static const char *const names[] = {"",         "two words", "it's",     "\"\\",
                                    "#1",       "$(x)",      "a\nb",     "a\tb\r",
                                    "\xc2\x9b", "größe",     "unjudged", "@format"};

START_TEST(any_name_is_read_back_as_the_same_entry)
{
    struct mismatch one = mismatch(names[_i], CAUSE_NO_CFI, 3);
    struct cell cell = {.test_case = names[_i],
                        .unwinder = names[_i],
                        .mismatches = &(GPtrArray){(void *[]){&one}, 1}};
    g_autofree char *text = text_for(&cell), *cell_key = baseline_cell_key(&cell);
    g_autofree char *key = baseline_entry_key(&one);
    g_autoptr(baseline) baseline = baseline_parse(text, "O2.txt", NULL);
    ck_assert_msg(baseline && g_tree_lookup(baseline->cells, cell_key), "%s", text);
    ck_assert_uint_eq(
        GPOINTER_TO_SIZE(g_tree_lookup(g_tree_lookup(baseline->cells, cell_key), key)), 3);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("baseline");
    TCase *tests = tcase_create("text");
    tcase_add_loop_test(tests, text_is_put_in_order_or_refused, 0, G_N_ELEMENTS(examples));
    tcase_add_loop_test(tests, a_count_is_a_number_above_zero, 0, G_N_ELEMENTS(bad_counts));
    tcase_add_test(tests, what_is_inherent_in_a_method_is_one_entry_for_each_cause);
    tcase_add_loop_test(tests, any_name_is_read_back_as_the_same_entry, 0, G_N_ELEMENTS(names));
    suite_add_tcase(suite, tests);
    return suite;
}
