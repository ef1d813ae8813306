/*
 * @purpose Each DW_CFA opcode decides the step through a function that is named after it.
 * @tags assembly cfi dwarf
 * @script own-tables.ld
 * @cflags -g0 -static -no-pie -nostdlib -Wl,--traditional-format,--no-relax,--build-id=none
 * @profiles O2
 * @since 2
 */
#define CODE_AFTER_TABLES
#include "own-tables.h"

/* clang-format off */
/* The new row lies so many code units on, which the function jumps over. */
#define ADVANCE(name, hops, units, advance)                                                     \
    FUNCTION(name, ".rept " #hops "\n" JUMP(10f) ".skip " TEXT(units * CODE_FACTOR) "\n"        \
                   "10:\n .endr\n"                                                              \
                   GROW ROW_AFTER(advance, CFA_OFFSET(FRAME_SIZE))                              \
                   CALL_WITH_LINK_SAVED DROP_FRAME)

#define FRAME_BY(name, rules) FUNCTION(name, GROW ROW(rules) CALL_WITH_LINK_SAVED DROP_FRAME)

/* FP is set, and then sp moves on. */
#define FRAME_REGISTER_BY(name, set_fp, rules)                                                  \
    FUNCTION(name, MAKE_FRAME STORE(FP, SP, FP_SLOT) ROW(IN_SLOT(FP_COLUMN, FP_SLOT))           \
                   KEEP_LINK set_fp ROW(rules)                                                  \
                   GROW CALL(callee) SHRINK ROW(CFA(def_cfa) ULEB(SP_COLUMN) ULEB(FRAME_SIZE))  \
                   TAKE_LINK LOAD(FP, SP, FP_SLOT) ROW(UNCHANGED(FP_COLUMN)) DROP_FRAME)

/* SAVED is changed under the first rules, and its slot under the second. */
#define SAVING(save, restore)                                                                   \
    STORE(SAVED, SP, SPARE_SLOT) ROW(save) SET(SAVED, 8)                                        \
    CALL(callee)                                                                                \
    LOAD(SAVED, SP, SPARE_SLOT) ROW(restore) STORE(ARGUMENT, SP, SPARE_SLOT)
#define SAVE_BY(name, save, restore)                                                            \
    FUNCTION(name, MAKE_FRAME KEEP_LINK SAVING(save, restore) TAKE_LINK DROP_FRAME)
#define SPARE FACTORED(SPARE_SLOT, DATA_FACTOR)
#define IN_SPARE_SLOT IN_SLOT(SAVED_COLUMN, SPARE_SLOT)
#define IN_ITSELF UNCHANGED(SAVED_COLUMN)

/* With a positive factor, a slot below the CFA needs a negative operand. */
#define SAVE_UPWARDS_BY(name, save)                                                             \
    FUNCTION_WITH(name, 32, CIE_WITH("zR", 4, BLOCK(ENCODING(pcrel, sdata4))), USUAL_FDE,       \
        MAKE_FRAME                                                                              \
        SAVE_LINK ROW(CFA(offset_extended_sf) ULEB(LINK_COLUMN) SLEB(FACTORED(LINK_SLOT, 4)))   \
        SAVING(save, IN_ITSELF) TAKE_LINK DROP_FRAME)

/* The CIE has a rule for SAVED, which the FDE sets aside until it is true. */
#define INITIAL_RULE_BY(name, restore)                                                          \
    FUNCTION_WITH(name, 32, USUAL_CIE IN_SPARE_SLOT, USUAL_FDE IN_ITSELF,                       \
                  MAKE_FRAME KEEP_LINK SAVING(restore, IN_ITSELF) TAKE_LINK DROP_FRAME)

#define SLOT_BY_EXPRESSION OP(consts) SLEB(SPARE_SLOT - FRAME_SIZE) OP(plus)

__asm__(PROGRAM(
    ADVANCE(cfa_advance_loc, 1, 40, CFA_WITH(advance_loc, ROW_DISTANCE))
    ADVANCE(cfa_advance_loc1, 1, 200, CFA(advance_loc1) BYTE(ROW_DISTANCE))
    ADVANCE(cfa_advance_loc2, 3, 12000, CFA(advance_loc2) BYTES_2(ROW_DISTANCE))
    ADVANCE(cfa_advance_loc4, 6, 12000, CFA(advance_loc4) BYTES_4(ROW_DISTANCE))
    ADVANCE(cfa_set_loc, 1, 40, CFA(set_loc) POINTER(pcrel, sdata4, IN_CODE(8f)))

    FRAME_BY(cfa_def_cfa_offset, CFA(def_cfa_offset) ULEB(FRAME_SIZE))
    FRAME_BY(cfa_def_cfa_offset_sf, CFA(def_cfa_offset_sf) SLEB(FRAME_SIZE / DATA_FACTOR))
    FRAME_BY(cfa_nop, CFA(nop) CFA_OFFSET(FRAME_SIZE) CFA(nop))
    /* Taken for an opcode, this operand would swallow what follows. */
    FRAME_BY(cfa_GNU_args_size, CFA(GNU_args_size) ULEB(8) CFA_OFFSET(FRAME_SIZE))

    FRAME_REGISTER_BY(cfa_def_cfa, ADD(FP, SP, 64),
                      CFA(def_cfa) ULEB(FP_COLUMN) ULEB(FRAME_SIZE - 64))
    FRAME_REGISTER_BY(cfa_def_cfa_sf, ADD(FP, SP, 16),
                      CFA(def_cfa_sf) ULEB(FP_COLUMN) SLEB((FRAME_SIZE - 16) / DATA_FACTOR))
    FRAME_REGISTER_BY(cfa_def_cfa_register, MOVE(FP, SP), CFA(def_cfa_register) ULEB(FP_COLUMN))
    FRAME_REGISTER_BY(cfa_def_cfa_expression, ADD(FP, SP, 16),
                      CFA(def_cfa_expression) BLOCK(OP_WITH(breg0, FP_COLUMN) SLEB(FRAME_SIZE - 16)))

    SAVE_BY(cfa_offset, CFA_WITH(offset, SAVED_COLUMN) ULEB(SPARE), IN_ITSELF)
    SAVE_BY(cfa_offset_extended, CFA(offset_extended) ULEB(SAVED_COLUMN) ULEB(SPARE), IN_ITSELF)
    SAVE_UPWARDS_BY(cfa_offset_extended_sf, CFA(offset_extended_sf) ULEB(SAVED_COLUMN) SLEB(-SPARE))
    SAVE_UPWARDS_BY(cfa_GNU_negative_offset_extended,
                    CFA(GNU_negative_offset_extended) ULEB(SAVED_COLUMN) ULEB(SPARE))
    SAVE_BY(cfa_expression, CFA(expression) ULEB(SAVED_COLUMN) BLOCK(SLOT_BY_EXPRESSION), IN_ITSELF)

    SAVE_BY(cfa_val_offset,
            CFA(val_offset) ULEB(SAVED_COLUMN) ULEB(-SAVED_BELOW_CFA / DATA_FACTOR), IN_ITSELF)
    SAVE_UPWARDS_BY(cfa_val_offset_sf,
                    CFA(val_offset_sf) ULEB(SAVED_COLUMN) SLEB(-SAVED_BELOW_CFA / 4))
    SAVE_BY(cfa_val_expression,
            CFA(val_expression) ULEB(SAVED_COLUMN) BLOCK(SLOT_BY_EXPRESSION OP(deref)), IN_ITSELF)

    SAVE_BY(cfa_same_value, IN_SPARE_SLOT, CFA(same_value) ULEB(SAVED_COLUMN))
    SAVE_BY(cfa_restore, IN_SPARE_SLOT, CFA_WITH(restore, SAVED_COLUMN))
    SAVE_BY(cfa_restore_extended, IN_SPARE_SLOT, CFA(restore_extended) ULEB(SAVED_COLUMN))
    INITIAL_RULE_BY(cfa_restore_to_initial, CFA_WITH(restore, SAVED_COLUMN))
    INITIAL_RULE_BY(cfa_restore_extended_to_initial, CFA(restore_extended) ULEB(SAVED_COLUMN))
    SAVE_BY(cfa_remember_state, CFA(remember_state) IN_SPARE_SLOT, CFA(restore_state))
    /* In _start, this opcode ends every walk. Here it must not. */
    SAVE_BY(cfa_undefined, CFA(undefined) ULEB(SCRATCH_COLUMN) IN_SPARE_SLOT, IN_ITSELF)

    FUNCTION(cfa_register,
             MOVE(SCRATCH, SAVED) ROW(CFA(register) ULEB(SAVED_COLUMN) ULEB(SCRATCH_COLUMN))
             SET(SAVED, 8)
             MOVE(SAVED, SCRATCH) ROW(IN_ITSELF)
             USUAL_CODE)));
/* clang-format on */
