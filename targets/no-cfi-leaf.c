/*
 * @purpose An assembly leaf with no CFI never touches sp or the link register.
 * @tags assembly no-cfi leaf
 * @profiles O0 O2 fp static
 */
#include "assembly.h"

SHARED_WITH_ASSEMBLY long undescribed(long count);

/* clang-format off */
__asm__(BEGIN_SYMBOL(undescribed)
        SPIN(ARGUMENT)
        RETURN
        END_SYMBOL(undescribed));
/* clang-format on */

static DISTINCT long caller(long count)
{
    return OPAQUE(undescribed(count)) + 7;
}

int main(void)
{
    return caller(10) != 7;
}
