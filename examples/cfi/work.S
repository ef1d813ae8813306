/* For arm64. Its CFI leaves something out: see docs/your-cfi.md. */
    .globl work
    .type work, %function
work:
    .cfi_startproc
    stp x29, x30, [sp, -32]!
    .cfi_def_cfa_offset 32
    .cfi_offset 29, -32
    .cfi_offset 30, -24
    str x19, [sp, 16]
    add w19, w0, 1
    mov w0, w19
    ldr x19, [sp, 16]
    ldp x29, x30, [sp], 32
    .cfi_def_cfa_offset 0
    .cfi_restore 29
    .cfi_restore 30
    ret
    .cfi_endproc
    .size work, . - work
