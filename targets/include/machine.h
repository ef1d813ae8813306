/*
 * The few registers and instructions that the assembly cases need, under one set of names.
 *
 * SAVED is preserved by calls and SCRATCH is not. A NAME_COLUMN is a register's DWARF number.
 * Each macro is one instruction wherever CFI could tell the difference.
 */
#pragma once

#define QUOTE(tokens) #tokens
#define TEXT(value) QUOTE(value)

/* Every assembly function has the same frame, with its slots above ppc64's linkage area. */
#define FRAME_SIZE 160
#define SPARE_SLOT 128
#define FP_SLOT 144

/* clang-format off */
#if defined(__aarch64__)
#define SP "sp"
#define FP "x29"
#define LINK "x30"
#define ARGUMENT "x0"
#define SAVED "x19"
#define SCRATCH "x9"
#define SP_COLUMN 31
#define FP_COLUMN 29
#define LINK_COLUMN 30
#define SAVED_COLUMN 19
#define SCRATCH_COLUMN 9
#define LINK_SLOT 152
#define RECORD_OFFSET FP_SLOT
#define SET(to, value) "mov " to ", " TEXT(value) "\n"
#define MOVE(to, from) "mov " to ", " from "\n"
#define ADD(to, from, amount) "add " to ", " from ", " TEXT(amount) "\n"
#define SUBTRACT(to, from, amount) "sub " to ", " from ", " TEXT(amount) "\n"
#define LOAD(to, base, offset) "ldr " to ", [" base ", " TEXT(offset) "]\n"
#define STORE(from, base, offset) "str " from ", [" base ", " TEXT(offset) "]\n"
#define IF_ZERO(value, label) "cbz " value ", " label "\n"
#define IF_NONZERO(value, label) "cbnz " value ", " label "\n"
#define JUMP(name) "b " #name "\n"
#define CALL(name) "bl " #name "\n"
#define CALL_POINTER(pointer) "blr " pointer "\n"
#define JUMP_POINTER(pointer) "br " pointer "\n"
#define RETURN "ret\n"
#define SYSTEM_CALL(number) "mov x8, " TEXT(number) "\n svc 0\n"
#define ILLEGAL_WORD "udf 0\n"
#define CONTEXT_PC(context) (context)->uc_mcontext.pc
#define CONTEXT_SP(context) (context)->uc_mcontext.sp
#define CONTEXT_LINK(context) (context)->uc_mcontext.regs[30]

#elif defined(__riscv)
#define SP "sp"
#define FP "s0"
#define LINK "ra"
#define ARGUMENT "a0"
#define SAVED "s1"
#define SCRATCH "t1"
#define SP_COLUMN 2
#define FP_COLUMN 8
#define LINK_COLUMN 1
#define SAVED_COLUMN 9
#define SCRATCH_COLUMN 6
#define LINK_SLOT 152
#define RECORD_OFFSET FRAME_SIZE
#define SET(to, value) "li " to ", " TEXT(value) "\n"
#define MOVE(to, from) "mv " to ", " from "\n"
#define ADD(to, from, amount) "addi " to ", " from ", " TEXT(amount) "\n"
#define SUBTRACT(to, from, amount) "addi " to ", " from ", -" TEXT(amount) "\n"
#define LOAD(to, base, offset) "ld " to ", " TEXT(offset) "(" base ")\n"
#define STORE(from, base, offset) "sd " from ", " TEXT(offset) "(" base ")\n"
#define IF_ZERO(value, label) "beqz " value ", " label "\n"
#define IF_NONZERO(value, label) "bnez " value ", " label "\n"
#define JUMP(name) "j " #name "\n"
#define CALL(name) "jal " #name "\n"
#define CALL_POINTER(pointer) "jalr " pointer "\n"
#define JUMP_POINTER(pointer) "jr " pointer "\n"
#define RETURN "ret\n"
#define SYSTEM_CALL(number) "li a7, " TEXT(number) "\n ecall\n"
#define ILLEGAL_WORD "csrrw zero, cycle, zero\n"
#define CONTEXT_PC(context) (context)->uc_mcontext.__gregs[REG_PC]
#define CONTEXT_SP(context) (context)->uc_mcontext.__gregs[REG_SP]
#define CONTEXT_LINK(context) (context)->uc_mcontext.__gregs[REG_RA]

#elif defined(__loongarch64)
#define SP "$sp"
#define FP "$fp"
#define LINK "$ra"
#define ARGUMENT "$a0"
#define SAVED "$s0"
#define SCRATCH "$t0"
#define SP_COLUMN 3
#define FP_COLUMN 22
#define LINK_COLUMN 1
#define SAVED_COLUMN 23
#define SCRATCH_COLUMN 12
#define LINK_SLOT 152
#define RECORD_OFFSET FRAME_SIZE
#define SET(to, value) "li.w " to ", " TEXT(value) "\n"
#define MOVE(to, from) "move " to ", " from "\n"
#define ADD(to, from, amount) "addi.d " to ", " from ", " TEXT(amount) "\n"
#define SUBTRACT(to, from, amount) "addi.d " to ", " from ", -" TEXT(amount) "\n"
#define LOAD(to, base, offset) "ld.d " to ", " base ", " TEXT(offset) "\n"
#define STORE(from, base, offset) "st.d " from ", " base ", " TEXT(offset) "\n"
#define IF_ZERO(value, label) "beqz " value ", " label "\n"
#define IF_NONZERO(value, label) "bnez " value ", " label "\n"
#define JUMP(name) "b " #name "\n"
#define CALL(name) "bl " #name "\n"
#define CALL_POINTER(pointer) "jirl $ra, " pointer ", 0\n"
#define JUMP_POINTER(pointer) "jr " pointer "\n"
#define RETURN "jr $ra\n"
#define SYSTEM_CALL(number) "li.w $a7, " TEXT(number) "\n syscall 0\n"
#define ILLEGAL_WORD ".word 0\n"
#define CONTEXT_PC(context) (context)->uc_mcontext.__pc
#define CONTEXT_SP(context) (context)->uc_mcontext.__gregs[3]
#define CONTEXT_LINK(context) (context)->uc_mcontext.__gregs[1]

#elif defined(__powerpc64__)
#define SP "1"
#define FP "31"
#define ARGUMENT "3"
#define SAVED "30"
#define SCRATCH "11"
#define SP_COLUMN 1
#define FP_COLUMN 31
#define LINK_COLUMN 65
#define SAVED_COLUMN 30
#define SCRATCH_COLUMN 11
#define LINK_SLOT 176 /* in the caller's frame */
#define RECORD_OFFSET 0
#define SET(to, value) "li " to ", " TEXT(value) "\n"
#define MOVE(to, from) "mr " to ", " from "\n"
#define ADD(to, from, amount) "addi " to ", " from ", " TEXT(amount) "\n"
#define SUBTRACT(to, from, amount) "addi " to ", " from ", -" TEXT(amount) "\n"
#define LOAD(to, base, offset) "ld " to ", " TEXT(offset) "(" base ")\n"
#define STORE(from, base, offset) "std " from ", " TEXT(offset) "(" base ")\n"
#define IF_ZERO(value, label) "cmpdi " value ", 0\n beq " label "\n"
#define IF_NONZERO(value, label) "cmpdi " value ", 0\n bne " label "\n"
#define JUMP(name) "b " #name "\n"
#define CALL(name) "bl " #name "\n nop\n"
#define BARE_CALL(name) "bl " #name "\n"
#if _CALL_ELF == 2
#define CALL_POINTER(pointer) "mr 12, " pointer "\n mtctr 12\n bctrl\n"
#else
#define HAS_DESCRIPTORS
#define CALL_POINTER(pointer) "ld 0, 0(" pointer ")\n mtctr 0\n bctrl\n" /* with the same TOC */
#endif
#define JUMP_POINTER(pointer) "mtctr " pointer "\n bctr\n"
#define RETURN "blr\n"
#define SYSTEM_CALL(number) "li 0, " TEXT(number) "\n sc\n"
#define ILLEGAL_WORD ".long 0\n"
#define CONTEXT_PC(context) (context)->uc_mcontext.gp_regs[32]
#define CONTEXT_SP(context) (context)->uc_mcontext.gp_regs[1]
#define CONTEXT_LINK(context) (context)->uc_mcontext.gp_regs[36]
#define GROW "stdu 1, -" TEXT(FRAME_SIZE) "(1)\n"
#define READ_LINK(to) "mflr " to "\n"
#define WRITE_LINK(from) "mtlr " from "\n"
#define SAVE_LINK READ_LINK("0") STORE("0", SP, LINK_SLOT)
#define RELOAD_LINK LOAD("0", SP, LINK_SLOT) WRITE_LINK("0")

#elif defined(__csky__)
#define SP "sp"
#define FP "r8"
#define LINK "r15"
#define ARGUMENT "r0"
#define SAVED "r4"
#define SCRATCH "r13"
#define SP_COLUMN 14
#define FP_COLUMN 8
#define LINK_COLUMN 15
#define SAVED_COLUMN 4
#define SCRATCH_COLUMN 13
#define LINK_SLOT 148
#define RECORD_OFFSET FP_SLOT
#define SET(to, value) "movi " to ", " TEXT(value) "\n"
#define MOVE(to, from) "mov " to ", " from "\n"
#define ADD(to, from, amount) "addi " to ", " from ", " TEXT(amount) "\n"
#define SUBTRACT(to, from, amount) "subi " to ", " from ", " TEXT(amount) "\n"
#define LOAD(to, base, offset) "ld.w " to ", (" base ", " TEXT(offset) ")\n"
#define STORE(from, base, offset) "st.w " from ", (" base ", " TEXT(offset) ")\n"
#define IF_ZERO(value, label) "bez " value ", " label "\n"
#define IF_NONZERO(value, label) "bnez " value ", " label "\n"
#define JUMP(name) "br " #name "\n"
#define CALL(name) "bsr " #name "\n"
#define CALL_POINTER(pointer) "jsr " pointer "\n"
#define JUMP_POINTER(pointer) "jmp " pointer "\n"
#define RETURN "rts\n"
/* The number goes in r7, which belongs to the caller. */
#define SYSTEM_CALL(number)                                                        \
    "mov r12, r7\n .cfi_register 7, 12\n movi r7, " TEXT(number) "\n trap 0\n" \
    "mov r7, r12\n .cfi_restore 7\n"
#define ILLEGAL_WORD "rte\n" /* privileged */
#define CONTEXT_PC(context) (context)->uc_mcontext.__gregs.__pc
#define CONTEXT_SP(context) (context)->uc_mcontext.__gregs.__usp
#define CONTEXT_LINK(context) (context)->uc_mcontext.__gregs.__lr

#else
#error "machine.h doesn't know this architecture"
#endif

#ifdef LINK
#define GROW SUBTRACT(SP, SP, FRAME_SIZE)
#define READ_LINK(to) MOVE(to, LINK)
#define WRITE_LINK(from) MOVE(LINK, from)
#define SAVE_LINK STORE(LINK, SP, LINK_SLOT)
#define RELOAD_LINK LOAD(LINK, SP, LINK_SLOT)
#endif
#ifndef BARE_CALL
#define BARE_CALL(name) CALL(name) /* with nothing after it */
#endif
#define SHRINK ADD(SP, SP, FRAME_SIZE)
/* clang-format on */
