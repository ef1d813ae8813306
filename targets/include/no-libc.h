/* The entry of a riscv program that is linked with no libc. A profile gives it to -include. */
#pragma once

__asm__(".pushsection .text\n .globl _start\n .type _start, @function\n"
        "_start: .cfi_startproc\n .cfi_undefined ra\n"
        ".option push\n .option norelax\n lla gp, __global_pointer$\n .option pop\n"
        "call main\n li a7, 93\n ecall\n" /* exit, with main's result */
        ".cfi_endproc\n .size _start, . - _start\n .popsection");
