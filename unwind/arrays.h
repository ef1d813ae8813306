/* Loops over a GArray or a GPtrArray, and orders for sorting. NULL stands for an empty array. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Where the elements end if each has this size, and so with 0, where they start. */
static inline void *array_bound(const GArray *array, size_t size)
{
    return array && array->len ? array->data + array->len * size : NULL;
}

static inline void *list_bound(const GPtrArray *list, size_t size)
{
    return list && list->len ? (char *)list->pdata + list->len * size : NULL;
}

#define IF_ARRAY(items, then, otherwise) \
    _Generic(items, GArray * : (then), const GArray * : (then), default : (otherwise))
#define ITEMS_BOUND(items, size) IF_ARRAY(items, array_bound, list_bound)(items, size)
#define ITEM_SIZE(type, items) IF_ARRAY(items, sizeof(type), sizeof(void *))

/* Declares `item` as a pointer to `type`. The array must not change its length meanwhile. */
#define FOR_EACH(type, item, items)                                                        \
    for (__typeof__(type) *item, *item##_at = ITEMS_BOUND(items, 0),                       \
                                 *item##_end = ITEMS_BOUND(items, ITEM_SIZE(type, items)); \
         item##_at != item##_end &&                                                        \
         (item = IF_ARRAY(items, item##_at, *(void **)item##_at), true);                   \
         item##_at = (void *)((char *)item##_at + ITEM_SIZE(type, items)))

/* Defines a comparison that sorts by a rising `key`, which is an expression in `item`. */
#define DEFINE_ORDER(name, type, key)                    \
    static int name(const void *left, const void *right) \
    {                                                    \
        const type *item = left;                         \
        __auto_type first = (key);                       \
        item = right;                                    \
        return (first > (key)) - (first < (key));        \
    }
