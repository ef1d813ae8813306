/* Where a signal handler returns to, as Linux's vDSO has it. */
#include <asm/unistd.h>

#if defined(__aarch64__)
    mov x8, __NR_rt_sigreturn
    svc 0
#elif defined(__riscv)
    li a7, __NR_rt_sigreturn
    ecall
#elif defined(__loongarch64)
    li.w $a7, __NR_rt_sigreturn
    syscall 0
#elif defined(__csky__)
    movi32 r7, __NR_rt_sigreturn
    trap 0
#elif defined(__powerpc64__)
    addi 1, 1, 128
    li 0, __NR_rt_sigreturn
    sc
#else
#error "Add this architecture"
#endif
