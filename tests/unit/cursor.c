/* The cursor that all foreign bytes are read through, and the writers that match it. */
#include "harness/support/cursor.h"

#include "tests/unit/suite.h"

#define CURSOR(text) ((struct cursor){.bytes = (const uint8_t *)(text), .size = sizeof(text) - 1})

START_TEST(integers_are_read_in_either_byte_order)
{
    struct cursor cursor = CURSOR("\x01\x02\x03\x04\x05\x06");
    ck_assert_uint_eq(cursor_integer(&cursor, 2), 0x0201);
    cursor.big_endian = true;
    ck_assert_uint_eq(cursor_integer(&cursor, 4), 0x03040506);
    ck_assert(!cursor.failed && !cursor_more(&cursor));
}

START_TEST(numbers_are_leb128)
{
    struct cursor cursor = CURSOR("\x7f\x80\x01\xb9\x64\x03\x04");
    ck_assert_uint_eq(cursor_number(&cursor), 127);
    ck_assert_uint_eq(cursor_number(&cursor), 128);
    ck_assert_uint_eq(cursor_number(&cursor), 12857);
    ck_assert_int_eq(cursor_difference(&cursor), -2);
    ck_assert_int_eq(cursor_difference(&cursor), 2);
}

START_TEST(a_failure_lasts_and_keeps_its_offset)
{
    struct cursor cursor = CURSOR("abcde");
    cursor_bytes(&cursor, 2);
    ck_assert_uint_eq(cursor_integer(&cursor, 4), 0);
    ck_assert_ptr_null(cursor_bytes(&cursor, 1));
    ck_assert_uint_eq(cursor_number(&cursor), 0);
    ck_assert(cursor.failed && !cursor_expect(&cursor, true));
    ck_assert_uint_eq(cursor.offset, 2);
}

START_TEST(sizes_that_wrap_and_numbers_that_do_not_end_fail)
{
    struct cursor wraps = CURSOR("abc"), cut = CURSOR("\x80\x80"), nothing = {0};
    struct cursor endless = CURSOR("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01");
    cursor_bytes(&wraps, 2);
    ck_assert_ptr_null(cursor_bytes(&wraps, UINT64_MAX));
    ck_assert(cursor_number(&cut) == 0 && cut.failed);
    ck_assert(cursor_number(&endless) == 0 && endless.failed);
    ck_assert(cursor_integer(&nothing, 1) == 0 && nothing.failed);
}

START_TEST(what_is_written_is_read_back)
{
    uint64_t power = UINT64_C(1) << _i;
    const uint64_t values[] = {power - 1, power, -power, ~power};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        g_autoptr(GString) out = g_string_new(NULL);
        put_number(out, values[i]);
        put_difference(out, values[i]);
        put_integer(out, values[i], 8);
        struct cursor cursor = {.bytes = (uint8_t *)out->str, .size = out->len};
        ck_assert_uint_eq(cursor_number(&cursor), values[i]);
        ck_assert_uint_eq(cursor_difference(&cursor), values[i]);
        ck_assert_uint_eq(cursor_integer(&cursor, 8), values[i]);
        ck_assert_uint_eq(cursor.offset, out->len);
    }
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("cursor");
    TCase *tests = tcase_create("cursor");
    tcase_add_test(tests, integers_are_read_in_either_byte_order);
    tcase_add_test(tests, numbers_are_leb128);
    tcase_add_test(tests, a_failure_lasts_and_keeps_its_offset);
    tcase_add_test(tests, sizes_that_wrap_and_numbers_that_do_not_end_fail);
    tcase_add_loop_test(tests, what_is_written_is_read_back, 0, 64);
    suite_add_tcase(suite, tests);
    return suite;
}
