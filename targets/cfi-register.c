/*
 * @purpose The return address waits in a callee-saved register, which a callee saves in turn.
 * @tags assembly cfi link-register
 * @profiles O0 O2 fp debug-frame
 */
#include "assembly.h"

SHARED_WITH_ASSEMBLY long outer(long value);

SHARED_WITH_ASSEMBLY DISTINCT long callee(long value)
{
    return value + 1;
}

/* clang-format off */
#define LINK_IN_REGISTER(name, target)                            \
    BEGIN(name)                                                   \
    OPEN_FRAME                                                    \
    STORE(SAVED, SP, SPARE_SLOT) SAVED_AT(SAVED_COLUMN, SPARE_SLOT) \
    READ_LINK(SAVED) SAVED_IN(LINK_COLUMN, SAVED_COLUMN)          \
    CALL(target)                                                  \
    WRITE_LINK(SAVED) RESTORED(LINK_COLUMN)                       \
    LOAD(SAVED, SP, SPARE_SLOT) RESTORED(SAVED_COLUMN)            \
    CLOSE_FRAME                                                   \
    RETURN                                                        \
    END(name)

__asm__(LINK_IN_REGISTER(inner, callee)
        LINK_IN_REGISTER(outer, inner));
/* clang-format on */

int main(void)
{
    return outer(6) != 7;
}
