/* The one bounds-checked cursor for foreign bytes. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A read that fails yields zeros, and leaves `failed` set and `offset` at the fault. */
struct cursor {
    const uint8_t *bytes;
    size_t size, offset;
    bool big_endian, failed;
};

static inline struct cursor cursor_over(GBytes *bytes)
{
    return (struct cursor){.bytes = g_bytes_get_data(bytes, NULL), .size = g_bytes_get_size(bytes)};
}

static inline bool cursor_more(const struct cursor *cursor)
{
    return !cursor->failed && cursor->offset < cursor->size;
}

static inline bool cursor_expect(struct cursor *cursor, bool holds)
{
    cursor->failed |= !holds;
    return !cursor->failed;
}

/* Returns NULL on failure. */
static inline const uint8_t *cursor_bytes(struct cursor *cursor, uint64_t size)
{
    if (!cursor_expect(cursor, cursor->bytes && size <= cursor->size - cursor->offset))
        return NULL;
    cursor->offset += size;
    return cursor->bytes + cursor->offset - size;
}

static inline uint64_t cursor_integer(struct cursor *cursor, unsigned size)
{
    const uint8_t *bytes = cursor_bytes(cursor, size);
    uint64_t value = 0;
    for (unsigned i = 0; bytes && i < size; i++)
        value = value << 8 | bytes[cursor->big_endian ? i : size - 1 - i];
    return value;
}

/* LEB128. */
static inline uint64_t cursor_number(struct cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && cursor_more(cursor); shift += 7) {
        uint8_t byte = cursor->bytes[cursor->offset++];
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor->failed = true;
    return 0;
}

/* Signed LEB128. */
static inline int64_t cursor_signed_number(struct cursor *cursor)
{
    size_t start = cursor->offset;
    uint64_t value = cursor_number(cursor), bits = 7 * (cursor->offset - start);
    return (int64_t)(bits && bits < 64 && value >> (bits - 1) ? value | UINT64_MAX << bits : value);
}

static inline int64_t cursor_signed_integer(struct cursor *cursor, unsigned size)
{
    uint64_t sign = UINT64_C(1) << (8 * size - 1);
    return (int64_t)((cursor_integer(cursor, size) ^ sign) - sign);
}
