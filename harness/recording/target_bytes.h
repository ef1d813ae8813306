/* Appends integers in a target's size and byte order. */
#pragma once

#include "arch/arch.h"
#include "harness/support/cursor.h"

static inline void put_target(GString *out, const struct arch *arch, uint64_t value, unsigned size)
{
    put_integer(out, arch->big_endian ? __builtin_bswap64(value) >> (64 - 8 * size) : value, size);
}

static inline void put_word(GString *out, const struct arch *arch, uint64_t value)
{
    put_target(out, arch, value, arch->word_size);
}

static inline void put_zeros(GString *out, size_t count)
{
    g_string_set_size(out, out->len + count);
    memset(out->str + out->len - count, 0, count);
}

static inline void put_padding(GString *out, size_t alignment)
{
    put_zeros(out, -out->len % alignment);
}
