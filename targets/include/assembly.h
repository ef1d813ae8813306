/* Whole functions for a file-scope __asm__, written once for every architecture. */
#pragma once

#include "case.h"
#include "machine.h"

/* On the C declaration of whatever the assembly defines or calls. */
#define SHARED_WITH_ASSEMBLY __attribute__((visibility("hidden")))

/* clang-format off */
#ifdef HAS_DESCRIPTORS
#define DEFINE_SYMBOL(name)                                        \
    ".pushsection .opd, \"aw\"\n .p2align 3\n"                     \
    #name ": .quad .L." #name ", .TOC.@tocbase, 0\n .popsection\n"
#else
#define DEFINE_SYMBOL(name) #name ":\n"
#endif

#if defined(__powerpc64__) && _CALL_ELF == 2
#define GLOBAL_ENTRY(name)                                                   \
    "addis 2, 12, .TOC. - " #name "@ha\n addi 2, 2, .TOC. - " #name "@l\n" \
    ".localentry " #name ", . - " #name "\n"
#else
#define GLOBAL_ENTRY(name)
#endif

/* No more than an instruction needs, so that one function follows another with no padding. */
#if defined(__riscv) || defined(__csky__)
#define CODE_ALIGNMENT 1
#else
#define CODE_ALIGNMENT 2
#endif

#ifndef CODE_SECTION
#define CODE_SECTION ".text"
#endif

/* A symbol with no CFI. */
#define BEGIN_SYMBOL(name) \
    ".pushsection " CODE_SECTION "\n .p2align " TEXT(CODE_ALIGNMENT) "\n" \
    ".globl " #name "\n .hidden " #name "\n" \
    ".type " #name ", @function\n" DEFINE_SYMBOL(name) ".L." #name ":\n"
#define END_SYMBOL(name) ".size " #name ", . - .L." #name "\n .popsection\n"

/* A leaf has no instruction before its first, not even on ELFv2. */
#define BEGIN_LEAF(name) BEGIN_SYMBOL(name) ".cfi_startproc\n"
#define BEGIN(name) BEGIN_LEAF(name) GLOBAL_ENTRY(name)
#define END(name) ".cfi_endproc\n" END_SYMBOL(name)

#define CFA_IS(column, offset) ".cfi_def_cfa " TEXT(column) ", " TEXT(offset) "\n"
#define SAVED_AT(column, slot) \
    ".cfi_offset " TEXT(column) ", " TEXT(slot) " - " TEXT(FRAME_SIZE) "\n"
#define SAVED_IN(column, holder) ".cfi_register " TEXT(column) ", " TEXT(holder) "\n"
#define RESTORED(column) ".cfi_restore " TEXT(column) "\n"

/* Instructions together with their CFI. */
#define OPEN_FRAME GROW CFA_IS(SP_COLUMN, FRAME_SIZE)
#define CLOSE_FRAME SHRINK CFA_IS(SP_COLUMN, 0)
#define PUSH_LINK SAVE_LINK SAVED_AT(LINK_COLUMN, LINK_SLOT)
#define POP_LINK RELOAD_LINK RESTORED(LINK_COLUMN)
#define PUSH_FP STORE(FP, SP, FP_SLOT) SAVED_AT(FP_COLUMN, FP_SLOT)
#define POP_FP LOAD(FP, SP, FP_SLOT) RESTORED(FP_COLUMN)
#define PROLOGUE OPEN_FRAME PUSH_LINK
#define EPILOGUE POP_LINK CLOSE_FRAME RETURN

/* Counts a register down to zero. */
#define SPIN(counter) "9:" SUBTRACT(counter, counter, 1) IF_NONZERO(counter, "9b")

/* DWARF that the assembler has no directive for. Offsets are from 0 to 8191. */
#define DWARF_BYTES(bytes) ".cfi_escape " bytes "\n"
#define DW_CFA_DEF_CFA_EXPRESSION(length) "0x0f, " #length
#define DW_CFA_EXPRESSION(column, length) "0x10, " TEXT(column) ", " #length
#define DW_CFA_VAL_EXPRESSION(column, length) "0x16, " TEXT(column) ", " #length
#define DW_OP_BREG(column, offset) /* 3 bytes */ \
    ", 0x70 + " TEXT(column) ", (" TEXT(offset) " & 0x7f) | 0x80, " TEXT(offset) " >> 7"
#define DW_OP_DEREF ", 0x06"
#define DW_OP_LIT(value) ", 0x30 + " #value
#define DW_OP_MINUS ", 0x1c"
/* clang-format on */
