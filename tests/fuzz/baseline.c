/* Any text is refused with a message, or is read, and then written so that it reads the same. */
#include "harness/results/baseline.h"

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(GError) error = NULL;
    g_autoptr(baseline) first = baseline_parse(text, "input", &error);
    if (!first) {
        g_assert_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT);
        return 0;
    }
    g_autofree char *written = baseline_format(first);
    g_autoptr(baseline) second = baseline_parse(written, "output", &error);
    g_assert_no_error(error);
    g_autofree char *rewritten = baseline_format(second);
    g_assert_cmpstr(written, ==, rewritten);
    return 0;
}
