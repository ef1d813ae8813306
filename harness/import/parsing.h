/* What the readers of foreign files share. */
#pragma once

#include "harness/support/cursor.h"
#include "unwind/arrays.h"
#include "unwind/error.h"

/* False. The first damage is the one that is kept, since the rest may only follow from it. */
static inline bool damaged_at(GError **error, uint64_t offset, const char *cause)
{
    if (error && !*error)
        g_set_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT, "damaged at offset %" PRIu64 ": %s",
                    offset, cause);
    return false;
}

/* Moves to an offset, and fails if that is beyond the end. */
static inline struct cursor cursor_at(struct cursor cursor, uint64_t offset)
{
    cursor.offset = 0;
    cursor.failed = false;
    cursor_bytes(&cursor, offset);
    return cursor;
}

/* 0 if it lies beyond the end. */
static inline uint64_t integer_at(struct cursor cursor, uint64_t offset, unsigned size)
{
    cursor = cursor_at(cursor, offset);
    return cursor_integer(&cursor, size);
}

/* Takes the next bytes as a cursor of their own. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
    const uint8_t *bytes = cursor_bytes(cursor, size);
    return (struct cursor){bytes, bytes ? size : 0, 0, cursor->big_endian, !bytes};
}

static inline struct cursor cursor_take_array(struct cursor *cursor, uint64_t count, unsigned size)
{
    return cursor_take(cursor, count > cursor->size ? UINT64_MAX : count * size);
}

static inline struct cursor cursor_rest(struct cursor *cursor)
{
    return cursor_take(cursor, cursor->size - cursor->offset);
}

/* A string that ends with a NUL, or "". */
static inline const char *cursor_string(struct cursor *cursor)
{
    size_t length = cursor_more(cursor) ? strnlen((const char *)cursor->bytes + cursor->offset,
                                                  cursor->size - cursor->offset)
                                        : 0;
    const uint8_t *bytes = cursor_bytes(cursor, length + 1);
    return bytes ? (const char *)bytes : "";
}

/* In sorted structs that each start with their range, an index, or else how many there are. */
static inline unsigned first_ending_after(const GArray *ranges, size_t size, uint64_t address)
{
    unsigned low = 0, high = ranges->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (((const uint64_t *)(ranges->data + middle * size))[1] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static inline char *cursor_hex(struct cursor cursor)
{
    GString *text = g_string_new(NULL);
    while (cursor_more(&cursor))
        g_string_append_printf(text, "%02x", (unsigned)cursor_integer(&cursor, 1));
    return g_string_free(text, false);
}
