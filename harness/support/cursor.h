/* The writers that match the cursor, and the form of a difference in our own files. */
#pragma once

#include "unwind/cursor.h"

#include <string.h>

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
