/* Bytes in and out: one bounds-checked cursor, and the writers that match it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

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

/* A number whose lowest bit is the sign. */
static inline uint64_t cursor_difference(struct cursor *cursor)
{
    uint64_t folded = cursor_number(cursor);
    return folded >> 1 ^ -(folded & 1);
}

static inline void put_number(GString *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(out, (char)(value | 0x80));
    g_string_append_c(out, (char)value);
}

static inline void put_difference(GString *out, uint64_t difference)
{
    put_number(out, difference << 1 ^ -(difference >> 63));
}

/* Little-endian. */
static inline void put_integer(GString *out, uint64_t value, unsigned size)
{
    for (; size; size--, value >>= 8)
        g_string_append_c(out, (char)value);
}

static inline void put_bytes(GString *out, const void *bytes, size_t size)
{
    g_string_append_len(out, bytes, (gssize)size);
}
