/* One convention for errors, whose code is the exit status, and one for ownership. */
#pragma once

#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>

enum status {
    STATUS_EXPECTED,
    STATUS_UNEXPECTED,
    STATUS_BAD_INPUT,
    STATUS_BROKEN_TOOLS,
};

#define STEPWIND_ERROR g_quark_from_static_string("stepwind")

/* For `return fail(...)`: these are false, or NULL. */
#define fail(error, status, ...) (g_set_error(error, STEPWIND_ERROR, status, __VA_ARGS__), false)
#define fail_null(error, ...) ((void)fail(error, __VA_ARGS__), NULL)
#define fail_in(error, ...) (g_prefix_error(error, __VA_ARGS__), false)

/* Gives the caller the cause, if there is one. Returns true if there is none. */
static inline bool pass_on(GError **error, GError *cause)
{
    if (cause)
        g_propagate_error(error, cause);
    return !cause;
}

/* A struct on the heap, from its initialisers. */
#define NEW(type, ...) ((type *)g_memdup2(&(type){__VA_ARGS__}, sizeof(type)))

/* These let g_autoptr() and g_auto() take a struct's name. */
#define AUTO_FREED(name, function) \
    typedef struct name name;      \
    G_DEFINE_AUTOPTR_CLEANUP_FUNC(name, function)
#define AUTO_CLEARED(name, function) \
    typedef struct name name;        \
    G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(name, function)

/* Errors from libraries concern the machine, unless the caller has translated them. */
static inline enum status error_status(const GError *error)
{
    return error->domain == STEPWIND_ERROR ? (enum status)error->code : STATUS_BROKEN_TOOLS;
}
