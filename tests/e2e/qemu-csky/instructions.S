/* The instructions that GCC seldom or never emits. The exit status is the number of the first
   check that fails, or 0. With no libc, every run has the same registers at every instruction. */

    .set checks, 0

    .macro load register, value
    movih \register, ((\value) >> 16) & 0xffff
    ori \register, \register, (\value) & 0xffff
    .endm

    .macro expect register, value
    .set checks, checks + 1
    movi r20, checks
    load r21, \value
    xor r21, r21, \register
    bnez r21, finish
    .endm

    .macro carry value
    movi r21, \value
    cmpnei r21, 0
    .endm

/* Runs an instruction with r0 = 0x55, r1 = x, r2 = y and C = before. */
    .macro try instruction, x, y, before, result, after
    movi r0, 0x55
    load r1, \x
    load r2, \y
    carry \before
    \instruction
    mvc r3
    expect r0, \result
    expect r3, \after
    .endm

    .macro expect_product high, low
    mfhi r0
    expect r0, \high
    mflo r0
    expect r0, \low
    .endm

    .text
    .global _start
_start:
    try "addc r0, r1, r2", 0xffffffff, 0, 1, 0, 1
    try "addc r0, r1, r2", 1, 2, 1, 4, 0
    try "subc r0, r1, r2", 5, 5, 1, 0, 1
    try "subc r0, r1, r2", 5, 5, 0, 0xffffffff, 0
    try "divs r0, r1, r2", 0x80000000, 0xffffffff, 0, 0x80000000, 0
    try "mulsh r0, r1, r2", 0x1234fffe, 0x56780003, 0, 0xfffffffa, 0
    try "ixd r0, r1, r2", 1, 2, 0, 17, 0
    try "abs r0, r1", 0xfffffffb, 0, 1, 5, 1

    try "lsl r0, r1, r2", 1, 32, 0, 0, 0
    try "lsr r0, r1, r2", 4, 65, 0, 2, 0
    try "asr r0, r1, r2", 0x80000000, 40, 0, 0xffffffff, 0
    try "rotl r0, r1, r2", 0x80000001, 4, 0, 0x18, 0
    try "lslc r0, r1, 1", 0x80000001, 0, 0, 2, 1
    try "lsrc r0, r1, 32", 0x80000000, 0, 0, 0, 1
    try "asrc r0, r1, 2", 0x80000001, 0, 1, 0xe0000000, 0
    try "xsr r0, r1, 1", 2, 0, 1, 0x80000001, 0
    try "xsr r0, r1, 32", 0x80000001, 0, 0, 2, 1

    try "bgenr r0, r1", 31, 0, 0, 0x80000000, 0
    try "bmaski r0, 32", 0, 0, 0, 0xffffffff, 0
    try "brev r0, r1", 0x12345678, 0, 0, 0x1e6a2c48, 0
    try "revh r0, r1", 0x12345678, 0, 0, 0x34127856, 0
    try "ff0 r0, r1", 0xfff00000, 0, 0, 12, 0
    try "ff1 r0, r1", 0, 0, 0, 32, 0
    try "ins r0, r1, 11, 4", 0xabc, 0, 0, 0xbc5, 0
    try "sext r0, r1, 11, 4", 0xabc, 0, 0, 0xffffffab, 0
    try "xtrb1 r0, r1", 0x12345678, 0, 0, 0x34, 1
    try "xtrb3 r0, r1", 0x12345600, 0, 1, 0, 0

    try "tstnbz r1", 0x01800101, 0, 0, 0x55, 1
    try "tstnbz r1", 0x01000101, 0, 1, 0x55, 0
    try "decgt r0, r1, 3", 3, 0, 1, 0, 0
    try "declt r0, r1, 3", 2, 0, 0, 0xffffffff, 1
    try "decne r0, r1, 3", 4, 0, 0, 1, 1
    try "dect r0, r1, 3", 10, 0, 1, 7, 1
    try "incf r0, r1, 3", 10, 0, 1, 0x55, 1
    try "clrf r0", 0, 0, 0, 0, 0
    try "clrt r0", 0, 0, 0, 0x55, 0

    load r1, 0xffffffff
    movi r2, 2
    mulu r1, r2
    expect_product 1, 0xfffffffe
    mulua r1, r2
    expect_product 3, 0xfffffffc
    mulss r1, r2
    expect_product 3, 0xfffffffe
    muls r1, r2
    expect_product 0xffffffff, 0xfffffffe

    movi r0, 0
    carry 1
    sce 5
    ori r0, r0, 1
    ori r0, r0, 2
    ori r0, r0, 4
    ori r0, r0, 8
    expect r0, 5

    subi sp, 16
    movi r4, 4
    movi r5, 5
    movi r6, 6
    stm r4-r6, (sp)
    ldm r8-r10, (sp)
    expect r10, 6

    ldex.w r0, (sp, 4)
    addi r0, 2
    stex.w r0, (sp, 4)
    expect r0, 1
    stex.w r0, (sp, 4)
    expect r0, 0
    ld.w r0, (sp, 4)
    expect r0, 7

    mov r2, sp
    movi r1, 9
    movi r0, 3
    trap 2
    expect r0, 1
    movi r0, 4
    trap 2
    expect r0, 0
    ld.w r0, (sp, 0)
    expect r0, 9

    movi r20, 0
finish:
    mov r0, r20
    movi r7, 94 /* exit_group */
    trap 0
