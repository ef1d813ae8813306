/* The text of a baseline, and the entries that a cell has in one. */
#include "harness/results/baseline.h"

#include "harness/results/causes.h"
#include "tests/unit/suite.h"

#define HEADING "# case unwinder module function kind cause instructions\n@format 1\n"

/* In place of the catalogue. */
bool cause_exists(const char *cause)
{
    return g_str_has_prefix(cause, "no-");
}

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
     HEADING "@tool z '1 2'\na u m f k no-cfi 1\na u unjudged 7\nb u m f k no-cfi 2\n"},
    {"@format 1\na u \"m\" 'f#1' k no-cfi 1\n", HEADING "a u m 'f#1' k no-cfi 1\n"},
    {"@tool a\6 1\n@tool a; 2\n", HEADING "@tool a; 2\n@tool a? 1\n"},
    {"a u m f k no-cfi 1\n", "O2.txt: it has no @format line"},
    {"@format 2\n", "O2.txt:1: format 2, but this stepwind reads only up to 1"},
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

static json_t *mismatch(const char *function, const char *blame, const char *cause, int count)
{
    return json_pack("{ss ss ss ss ss si}", "module", "m", "function", function, "kind", "k",
                     "blame", blame, "cause", cause, "instructions", count);
}

static char *text_for(const json_t *cell)
{
    g_autoptr(baseline) baseline = baseline_new();
    g_tree_insert(baseline->cells, baseline_cell_key(cell), baseline_entries(cell));
    return baseline_format(baseline);
}

START_TEST(what_is_inherent_in_a_method_is_one_entry_for_each_cause)
{
    json_auto_t *cell =
        json_pack("{ss ss si s{si si} s[ooo]}", "case", "a", "unwinder", "u", "unjudged", 9,
                  "instructions_by_cause", "no-record", 6, "no-cfi", 2, "mismatches",
                  mismatch("f", "method", "no-record", 4), mismatch("g", "method", "no-record", 4),
                  mismatch("h", "no-tables", "no-cfi", 2));
    g_autofree char *text = text_for(cell);
    ck_assert_str_eq(text, HEADING "a u * * * no-record 6\na u m h k no-cfi 2\na u unjudged 9\n");
}

static const char *const names[] = {"",         "two words", "it's",     "\"\\",
                                    "#1",       "$(x)",      "a\nb",     "a\tb\r",
                                    "\xc2\x9b", "größe",     "unjudged", "@format"};

START_TEST(any_name_is_read_back_as_the_same_entry)
{
    json_auto_t *cell = json_pack("{ss ss s[o]}", "case", names[_i], "unwinder", names[_i],
                                  "mismatches", mismatch(names[_i], "no-tables", "no-cfi", 3));
    g_autofree char *text = text_for(cell), *cell_key = baseline_cell_key(cell);
    g_autofree char *key =
        baseline_entry_key(json_array_get(json_object_get(cell, "mismatches"), 0));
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
