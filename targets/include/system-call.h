/* System calls that make no call and no branch, so that a leaf stays a leaf. */
#pragma once

#include "case.h"

#include <sys/syscall.h>

/* Errors are not decoded: the result is only meaningful for a call that succeeds. */
INLINE long system_call(long number, long first, long second, long third, long fourth)
{
#if defined(__aarch64__)
#define CALL_REGISTERS(bind) bind("x8", "x0", "x1", "x2", "x3")
#define CALL_INSTRUCTION "svc 0"
#define CALL_CLOBBERS "memory"
#elif defined(__riscv)
#define CALL_REGISTERS(bind) bind("a7", "a0", "a1", "a2", "a3")
#define CALL_INSTRUCTION "ecall"
#define CALL_CLOBBERS "memory"
#elif defined(__loongarch64)
#define CALL_REGISTERS(bind) bind("$a7", "$a0", "$a1", "$a2", "$a3")
#define CALL_INSTRUCTION "syscall 0"
#define CALL_CLOBBERS "memory", "$t0", "$t1", "$t2", "$t3", "$t4", "$t5", "$t6", "$t7", "$t8"
#elif defined(__powerpc64__)
#define CALL_REGISTERS(bind) bind("r0", "r3", "r4", "r5", "r6")
#define CALL_INSTRUCTION "sc"
#define CALL_CLOBBERS "memory", "r7", "r8", "r9", "r10", "r11", "r12", "cr0", "ctr", "xer"
#elif defined(__csky__)
#define CALL_REGISTERS(bind) bind("r7", "r0", "r1", "r2", "r3")
#define CALL_INSTRUCTION "trap 0"
#define CALL_CLOBBERS "memory"
#else
#error "system-call.h doesn't know this architecture"
#endif
#define BIND_OPERANDS(in_number, in_first, in_second, in_third, in_fourth) \
    register long selector __asm__(in_number) = number;                    \
    register long result __asm__(in_first) = first;                        \
    register long operand2 __asm__(in_second) = second;                    \
    register long operand3 __asm__(in_third) = third;                      \
    register long operand4 __asm__(in_fourth) = fourth
    CALL_REGISTERS(BIND_OPERANDS);
    __asm__ volatile(CALL_INSTRUCTION
                     : "+r"(selector), "+r"(result), "+r"(operand2), "+r"(operand3), "+r"(operand4)
                     :
                     : CALL_CLOBBERS);
    return result;
}
