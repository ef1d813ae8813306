/*
 * A program whose .eh_frame and .eh_frame_hdr are written out field by field.
 *
 * An assembler's directives reach only the usual forms of CFI, and a linker rewrites or refuses
 * the others. So here nothing passes through either: own-tables.ld puts each section at an address
 * that this file knows, and every field is a constant. There is no libc.
 *
 * A case is a list of functions, each with its own CIE and FDE, and named after the one form that
 * it is about. A baseline then names the forms that an unwinder lacks.
 *
 *     __asm__(PROGRAM(
 *         FUNCTION(cfa_def_cfa_offset_sf,
 *                  GROW ROW(CFA(def_cfa_offset_sf) SLEB(FRAME_SIZE / DATA_FACTOR))
 *                  CALL_WITH_LINK_SAVED DROP_FRAME)));
 *
 * main calls `run`, which calls each function, which calls `callee`. The CFA of `run` rests on sp
 * and that of main on SAVED, so a wrong value of either gives a wrong pc.
 *
 * Before including this, a case may define:
 *     CODE_AFTER_TABLES   pc-relative addresses are positive, and the code may be of any size
 *     IN_DEBUG_FRAME      the entries go in .debug_frame
 *     SEARCH_TABLE, SEARCH_ENTRY   another form of .eh_frame_hdr
 */
#pragma once

/* From late code, a 16-bit distance to the tables has its top bit set. */
#define EARLY_ADDRESS 0x10001000
#define HEADER_ADDRESS 0x10005000
#define TABLES_ADDRESS 0x10006000
#define LATE_ADDRESS 0x1000f000

#ifdef CODE_AFTER_TABLES
#define CODE_SECTION ".late, \"ax\""
#define CODE_ADDRESS LATE_ADDRESS
#else
#define CODE_SECTION ".early, \"ax\""
#define CODE_ADDRESS EARLY_ADDRESS
#endif

#include "assembly.h"
#include "dwarf-numbers.h"
#include "system-call.h"

/* clang-format off */

/* Fields. No assembler leaves a quotient to the linker, as it may leave a difference. */
#define FIELD(directive, value) directive " (" TEXT(value) ") / 1\n"
#define BYTE(value) FIELD(".byte", value)
#define BYTES_2(value) FIELD(".2byte", (((value) & 0xffff) ^ 0x8000) - 0x8000) /* signed, for csky */
#define BYTES_4(value) FIELD(".4byte", value)
#define ULEB(value) FIELD(".uleb128", value)
/* GNU as takes a quotient for unsigned, whatever its sign, and only a negation for negative. */
#define SLEB(value)                                                                             \
    ".if (" TEXT(value) ") < 0\n .sleb128 -(1 * -(" TEXT(value) "))\n"                          \
    ".else\n .sleb128 1 * (" TEXT(value) ")\n .endif\n"
#if __SIZEOF_POINTER__ == 8
#define BYTES_8(value) FIELD(".8byte", value)
#define WORD BYTES_8
#else
/* A 32-bit assembler has no wider field. To it, a true comparison is -1. */
#define BYTES_8(value) BYTES_4(value) BYTES_4((value) < 0)
#define WORD BYTES_4
#endif
#define WORD_ALIGNMENT ".balign " TEXT(__SIZEOF_POINTER__) ", 0\n"
/* riscv's assembler takes no labels in a LEB128. A block has under 128 bytes. */
#define BLOCK(bytes) BYTE(6f - 5f) "5:\n" bytes "6:\n"
#define DIGIT(value, shift, more) BYTE((((value) >> shift) & 0x7f) + more)
#define LONG_LEB(value) DIGIT(value, 0, 0x80) DIGIT(value, 7, 0x80) DIGIT(value, 14, 0x80) \
    DIGIT(value, 21, 0x80) DIGIT(value, 28, 0)

/* The address of a label in the code, in the tables and in their header. */
#define IN_CODE(label) (CODE_ADDRESS + (label - .Lcode))
#define IN_TABLES(label) (TABLES_ADDRESS + (label - .Ltables))
#define IN_HEADER(label) (HEADER_ADDRESS + (label - .Lheader))

/* Encoded pointers in the tables, as in POINTER(pcrel, sdata4, IN_CODE(1b)). */
#define ENCODING(base, format) BYTE(DW_EH_PE_##base | DW_EH_PE_##format)
#define POINTER(base, format, address) "9:\n" AS_##format(address - FROM_##base)
#define FROM_absptr 0
#define FROM_pcrel IN_TABLES(9b)
#define FROM_textrel EARLY_ADDRESS
#define FROM_datarel HEADER_ADDRESS
#define FROM_funcrel IN_CODE(1b)
#define AS_absptr WORD
#define AS_uleb128 LONG_LEB
#define AS_udata2 BYTES_2
#define AS_udata4 BYTES_4
#define AS_udata8 BYTES_8
#define AS_sleb128 LONG_LEB
#define AS_sdata2 BYTES_2
#define AS_sdata4 BYTES_4
#define AS_sdata8 BYTES_8

#define CFA(name) BYTE(DW_CFA_##name)
#define CFA_WITH(name, operand) BYTE(DW_CFA_##name + (operand))
#define OP(name) BYTE(DW_OP_##name)
#define OP_WITH(name, operand) BYTE(DW_OP_##name + (operand))

/*
 * Entries. In a function's macros, the labels 1 and 2 are its start and end, 3 is its CIE, 4 is the
 * end of an entry, 7 is its FDE, and 8 is the start of a row. Those from 10 on are the case's.
 */
#define CODE_FACTOR 2
#define DATA_FACTOR (-4)
#define AT_ENTRY CFA(def_cfa) ULEB(SP_COLUMN) ULEB(0)
#define AUGMENTATION(letters) ".asciz \"" letters "\"\n"
#define FACTORS(data_factor) ULEB(CODE_FACTOR) SLEB(data_factor)
#define CIE_WITH(letters, data_factor, data) \
    BYTE(1) AUGMENTATION(letters) FACTORS(data_factor) BYTE(LINK_COLUMN) data AT_ENTRY
#define CIE(letters, data) CIE_WITH(letters, DATA_FACTOR, data)
#define RANGE(base, format) POINTER(base, format, IN_CODE(1b)) AS_##format(2f - 1b)

#ifdef IN_DEBUG_FRAME
#define TABLES(fields) ".pushsection .debug_frame\n" fields ".popsection\n"
#define CIE_ID -1
#define CIE_POINTER (3b - .Ltables)
#define USUAL_CIE CIE("", "")
#define USUAL_FDE RANGE(absptr, absptr)
#define INDEX
#else
#define TABLES(fields) ".pushsection .own_tables, \"a\"\n" fields ".popsection\n"
#define CIE_ID 0
#define CIE_POINTER (. - 3b)
#define USUAL_CIE CIE("zR", BLOCK(ENCODING(pcrel, sdata4)))
#define USUAL_FDE RANGE(pcrel, sdata4) BLOCK("")
#define INDEX HEADER(SEARCH_ENTRY(IN_CODE(1b), IN_TABLES(7b)))
#endif

#define OPEN_32(id) BYTES_4(4f - . - 4) BYTES_4(id)
#define OPEN_64(id) BYTES_4(0xffffffff) BYTES_8(4f - . - 8) BYTES_8(id)
#define CLOSE_ENTRY WORD_ALIGNMENT "4:\n"

/* The rules that hold from the next instruction on. */
#define ROW_AFTER(advance, rules) TABLES(advance rules) "8:\n"
#define ROW_DISTANCE ((8f - 8b) / CODE_FACTOR)
#define ROW(rules) ROW_AFTER(CFA_WITH(advance_loc, ROW_DISTANCE), rules)

#define DESCRIBE(name, bits, cie, fde, code)                                                    \
    BEGIN_SYMBOL(name) "1:\n 8:\n"                                                              \
    TABLES("3:\n" OPEN_##bits(CIE_ID) cie CLOSE_ENTRY "7:\n" OPEN_##bits(CIE_POINTER) fde)      \
    INDEX code "2:\n" TABLES(CLOSE_ENTRY)                                                       \
    END_SYMBOL(name)

/* The header that linkers write. */
#define HEADER(fields) ".pushsection .own_header, \"a\"\n" fields ".popsection\n"
#ifndef SEARCH_TABLE
#define SEARCH_TABLE ENCODING(absptr, udata4) ENCODING(datarel, sdata4) TABLES_POINTER \
    BYTES_4((.Lheader_end - . - 4) / 8)
#define SEARCH_ENTRY(code, entry) POINTER(datarel, sdata4, code) POINTER(datarel, sdata4, entry)
#endif
#define TABLES_POINTER BYTES_4(TABLES_ADDRESS - IN_HEADER(.))

/* Instructions together with their usual rules. */
#define CFA_OFFSET(offset) CFA(def_cfa_offset) ULEB(offset)
#define FACTORED(slot, factor) (((slot) - FRAME_SIZE) / (factor))
#define IN_SLOT(column, slot) CFA(offset_extended_sf) ULEB(column) SLEB(FACTORED(slot, DATA_FACTOR))
#define UNCHANGED(column) CFA(same_value) ULEB(column)
#define MAKE_FRAME GROW ROW(CFA_OFFSET(FRAME_SIZE))
#define DROP_FRAME SHRINK ROW(CFA_OFFSET(0)) RETURN
#define KEEP_LINK SAVE_LINK ROW(IN_SLOT(LINK_COLUMN, LINK_SLOT))
#define TAKE_LINK RELOAD_LINK ROW(UNCHANGED(LINK_COLUMN))
#define CALL_WITH_LINK_SAVED KEEP_LINK CALL(callee) TAKE_LINK
#define USUAL_CODE MAKE_FRAME CALL_WITH_LINK_SAVED DROP_FRAME

/* One of the case's functions. Its call is added to `run`. */
#define FUNCTION_WITH(name, bits, cie, fde, code)                                               \
    DESCRIBE(name, bits, cie, fde, code)                                                        \
    ".pushsection " CODE_SECTION "\n .subsection 2\n"                                           \
    CALL(name) SUBTRACT(ARGUMENT, ARGUMENT, 1) ".popsection\n"
#define FUNCTION(name, code) FUNCTION_WITH(name, 32, USUAL_CIE, USUAL_FDE, code)
#define ENTRIES(name, cie, fde) FUNCTION_WITH(name, 32, cie, fde, USUAL_CODE)

/* What main keeps in SAVED lies this far below the CFA of the case's functions. */
#define SAVED_BELOW_CFA 32
#define SAVED_BELOW_MAIN (FRAME_SIZE + SAVED_BELOW_CFA)

#define SUPPORT(name, code) DESCRIBE(name, 32, USUAL_CIE, USUAL_FDE, code)
#define START                                                                                   \
    SUPPORT(_start, TABLES(CFA(undefined) ULEB(LINK_COLUMN))                                    \
            MOVE(FP, SP) GROW CALL(main) CALL(finish))
#define MAIN                                                                                    \
    SUPPORT(main, MAKE_FRAME KEEP_LINK                                                          \
            STORE(SAVED, SP, SPARE_SLOT) ROW(IN_SLOT(SAVED_COLUMN, SPARE_SLOT))                 \
            SUBTRACT(SAVED, SP, SAVED_BELOW_MAIN)                                               \
            ROW(CFA(def_cfa) ULEB(SAVED_COLUMN) ULEB(SAVED_BELOW_MAIN + FRAME_SIZE))            \
            SET(ARGUMENT, 0) CALL(run)                                                          \
            ROW(CFA(def_cfa) ULEB(SP_COLUMN) ULEB(FRAME_SIZE))                                  \
            LOAD(SAVED, SP, SPARE_SLOT) ROW(UNCHANGED(SAVED_COLUMN))                            \
            TAKE_LINK DROP_FRAME)
#define CALLEE SUPPORT(callee, ADD(ARGUMENT, ARGUMENT, 1) RETURN)

/* It is the last in subsection 0. Its calls have gathered in 2, and it goes on in 3. */
#define RUN                                                                                     \
    SUPPORT(run, MAKE_FRAME KEEP_LINK ".subsection 3\n" RELOAD_LINK                             \
            ROW_AFTER(CFA(advance_loc2) BYTES_2(ROW_DISTANCE), UNCHANGED(LINK_COLUMN))          \
            DROP_FRAME)

#define EXPORT(name, value) ".globl " #name "\n .set " #name ", " TEXT(value) "\n"
#define PROGRAM(functions)                                                                      \
    EXPORT(early_address, EARLY_ADDRESS) EXPORT(header_address, HEADER_ADDRESS)                 \
    EXPORT(tables_address, TABLES_ADDRESS) EXPORT(late_address, LATE_ADDRESS)                   \
    ".pushsection " CODE_SECTION "\n .Lcode:\n .popsection\n" TABLES(".Ltables:\n")             \
    HEADER(".Lheader:\n" BYTE(1) ENCODING(pcrel, sdata4) SEARCH_TABLE)                          \
    START MAIN CALLEE functions RUN                                                             \
    HEADER(".Lheader_end:\n")                                                                   \
    ".pushsection .own_tables, \"a\"\n" BYTES_4(0) WORD_ALIGNMENT ".popsection\n"
/* clang-format on */

/* The status is 0 if each function called `callee` once. */
SHARED_WITH_ASSEMBLY DISTINCT void finish(long status)
{
    system_call(SYS_exit_group, status, 0, 0, 0);
}
