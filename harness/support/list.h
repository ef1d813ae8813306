/* Lists of pointers: GPtrArrays, for which NULL stands for an empty one. */
#pragma once

#include "unwind/arrays.h"
#include "unwind/error.h"

static inline unsigned list_length(const GPtrArray *list)
{
    return list ? list->len : 0;
}

/* Appends a copy of a struct, and returns the copy. It makes the list if there is none. */
#define LIST_ADD(list, type, ...) list_add(list, NEW(type, __VA_ARGS__))
void *list_add(GPtrArray **list, void *item);
/* Moves the items of `from` to the end of the list. */
void list_take(GPtrArray **list, GPtrArray **from);
/* The first of a list of structs that each start with their name, or NULL. */
void *list_find(const GPtrArray *list, const char *name);

/* Items sorted into groups by name. The groups keep the order in which they first appeared. */
struct groups {
    GPtrArray *all; /* struct group */
    GHashTable *by_name;
};

struct group {
    const char *name; /* interned */
    GPtrArray *items; /* borrowed */
};

struct groups *groups_new(void);
void groups_add(struct groups *groups, const char *name, const void *item);
/* Groups structs by the string at this offset in each. */
struct groups *group_by(const GPtrArray *list, size_t offset);
/* NULL if there is no such group. */
GPtrArray *group_items(const struct groups *groups, const char *name);
/* "one, two, three" */
char *groups_names(const struct groups *groups);
void groups_free(struct groups *groups);
AUTO_FREED(groups, groups_free)

/* In a function whose last parameters are `format, ...`: a new string of what they print. */
#define FORMATTED(format)                                      \
    ({                                                         \
        va_list arguments;                                     \
        va_start(arguments, format);                           \
        char *formatted = g_strdup_vprintf(format, arguments); \
        va_end(arguments);                                     \
        formatted;                                             \
    })

/* Text that lasts as long as the process, and is valid UTF-8. NULL stays NULL. */
const char *intern_text(const char *text);
const char *intern_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);
