/* C++ and Rust names. Each function that has SPOIL in it has wrong CFI at one instruction. */
#include "assembly.h"

/* clang-format off */
#define SPOIL __asm__ volatile(".cfi_remember_state\n" CFA_IS(SP_COLUMN, 4096) \
                               MOVE(SCRATCH, SCRATCH) ".cfi_restore_state\n" ::: "memory")
/* clang-format on */
#define INLINED static inline __attribute__((always_inline))

namespace shop
{
template <typename Item> struct Box {
    DISTINCT static long get(Item item)
    {
        SPOIL; /* in get */
        return item + 1;
    }
};

INLINED long inner(long value)
{
    return OPAQUE(Box<int>::get((int)value)); /* in inner */
}

INLINED long outer(long value)
{
    return OPAQUE(inner(value)); /* in outer */
}

DISTINCT long work(long value)
{
    return OPAQUE(outer(value)); /* in work */
}
} // namespace shop

DISTINCT long legacy(long value) __asm__("_ZN4grep6Finder4next17h0123456789abcdefE");
DISTINCT long v0(long value) __asm__("_RINvCs1234_4grep4findmE");

long v0(long value)
{
    SPOIL;
    return value + 2;
}

long legacy(long value)
{
    return OPAQUE(v0(value));
}

int main()
{
    return shop::work(1) + legacy(1) + legacy(1) != 8;
}
