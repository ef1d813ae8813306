/*
 * @purpose Remembered CFI states nest two deep, and each brings back its CFA with its rules.
 * @tags assembly cfi epilogue
 * @profiles O0 O2 fp debug-frame lld mold
 */
#include "assembly.h"

SHARED_WITH_ASSEMBLY long three_exits(long selector);

SHARED_WITH_ASSEMBLY DISTINCT long callee(long value)
{
    return value + 5;
}

/* clang-format off */
__asm__(BEGIN(three_exits)
        PROLOGUE
        IF_ZERO(ARGUMENT, "2f")
        ".cfi_remember_state\n"
        PUSH_FP
        SUBTRACT(ARGUMENT, ARGUMENT, 1)
        IF_ZERO(ARGUMENT, "1f")
        ".cfi_remember_state\n"
        POP_FP
        EPILOGUE

        "1: .cfi_restore_state\n"
        MOVE(FP, ARGUMENT)
        CALL(callee)
        POP_FP
        EPILOGUE

        "2: .cfi_restore_state\n"
        CALL(callee)
        ADD(ARGUMENT, ARGUMENT, 1)
        EPILOGUE
        END(three_exits));
/* clang-format on */

int main(void)
{
    return three_exits(0) != 6 || three_exits(1) != 5 || three_exits(2) != 1;
}
