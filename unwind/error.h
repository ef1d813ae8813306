/* One convention for errors: a GError in this domain has the exit status as its code. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum status {
    STATUS_EXPECTED,
    STATUS_UNEXPECTED,
    STATUS_BAD_INPUT,
    STATUS_BROKEN_TOOLS,
};

#define STEPWIND_ERROR g_quark_from_static_string("stepwind")

/* Both are false, for `return fail(...)`. */
#define fail(error, status, ...) (g_set_error(error, STEPWIND_ERROR, status, __VA_ARGS__), false)
#define fail_in(error, ...) (g_prefix_error(error, __VA_ARGS__), false)

/* Errors from libraries concern the machine, unless the caller has translated them. */
static inline enum status error_status(const GError *error)
{
    return error->domain == STEPWIND_ERROR ? (enum status)error->code : STATUS_BROKEN_TOOLS;
}
