/*
 * The judge reads CFI itself, though libdw could. With libdw's rows, whatever libdw gets wrong or
 * can't decode would be held against the tables, and libdw doesn't give the signing state at all.
 */
#include "unwind/cfi_program.h"

#include "unwind/cfi_lookup.h"

#include <dwarf.h>

#define PRIMARY_BITS 0xc0
#define MAX_REMEMBERED 4096

/*
 * The operands of each instruction that has none in its opcode:
 *   c  the column that gets a rule        r  another column      n  a number
 *   u, s, -  an unsigned, signed or negated multiple of the data alignment
 *   b  a block     a  an address     1, 2, 4, 8  a multiple of the code alignment, of that size
 *   x  a number that isn't used
 */
static const struct opcode {
    const char *name, *operands;
    bool rare;
} opcodes[DW_CFA_restore + 1] = {
#define OPCODE(name, ...) [DW_CFA_##name] = {"DW_CFA_" #name, __VA_ARGS__}
    OPCODE(advance_loc, NULL, false),
    OPCODE(offset, NULL, false),
    OPCODE(restore, NULL, false),
    OPCODE(nop, "", false),
    OPCODE(set_loc, "a", true),
    OPCODE(advance_loc1, "1", false),
    OPCODE(advance_loc2, "2", false),
    OPCODE(advance_loc4, "4", false),
    OPCODE(offset_extended, "cu", false),
    OPCODE(restore_extended, "c", false),
    OPCODE(undefined, "c", false),
    OPCODE(same_value, "c", false),
    OPCODE(register, "cn", false),
    OPCODE(remember_state, "", false),
    OPCODE(restore_state, "", false),
    OPCODE(def_cfa, "rn", false),
    OPCODE(def_cfa_register, "r", false),
    OPCODE(def_cfa_offset, "n", false),
    OPCODE(def_cfa_expression, "b", false),
    OPCODE(expression, "cb", false),
    OPCODE(offset_extended_sf, "cs", false),
    OPCODE(def_cfa_sf, "rs", true),
    OPCODE(def_cfa_offset_sf, "s", true),
    OPCODE(val_offset, "cu", true),
    OPCODE(val_offset_sf, "cs", true),
    OPCODE(val_expression, "cb", false),
    OPCODE(MIPS_advance_loc8, "8", true),
    OPCODE(GNU_args_size, "x", false),
    OPCODE(GNU_negative_offset_extended, "c-", true),
#undef OPCODE
    [CFA_SET_RA_STATE] = {"DW_CFA_AARCH64_set_ra_state", "nx", true},
    [CFA_NEGATE_RA_STATE_WITH_PC] = {"DW_CFA_AARCH64_negate_ra_state_with_pc", "", true},
    [CFA_NEGATE_RA_STATE] = {"DW_CFA_AARCH64_negate_ra_state", "", false},
};

const char *cfi_opcode_name(unsigned opcode)
{
    return opcode < G_N_ELEMENTS(opcodes) ? opcodes[opcode].name : NULL;
}

static uint64_t read_operand(const struct cfi_section *section, const struct cfi_entry *entry,
                             struct cursor *cursor, char kind)
{
    const Dwarf_CIE *cie = &entry->cie;
    switch (kind) {
    case '1' ... '8':
        return cursor_integer(cursor, kind - '0') * cie->code_alignment_factor;
    case 'a':
        return cfi_read_pointer(section, cursor, entry->encoding, 0) + section->bias;
    case 'u':
        return cursor_number(cursor) * cie->data_alignment_factor;
    case '-':
        return -cursor_number(cursor) * cie->data_alignment_factor;
    case 's':
        return (uint64_t)cursor_signed_number(cursor) * cie->data_alignment_factor;
    default:
        return cursor_number(cursor);
    }
}

static enum cfi_status read_operands(const struct cfi_section *section,
                                     const struct cfi_entry *entry, struct cursor *cursor,
                                     struct cfi_instruction *instruction)
{
    const char *kinds = opcodes[instruction->opcode].operands;
    if (!kinds)
        return CFI_UNKNOWN_OPCODE;
    for (; *kinds; kinds++) {
        uint64_t value = read_operand(section, entry, cursor, *kinds);
        instruction->has_column |= *kinds == 'c';
        if (*kinds == 'c' || *kinds == 'r') {
            instruction->column = value;
        } else if (*kinds == 'b') {
            instruction->block = *cursor;
            cursor_bytes(cursor, value);
            instruction->block.size = cursor->offset;
        } else if (*kinds != 'x') {
            instruction->operand = value;
        }
    }
    return cursor->failed ? CFI_MALFORMED : CFI_FOUND;
}

/* Nearly all are of the three kinds that have an operand in the opcode itself. */
static inline enum cfi_status read_instruction(const struct cfi_section *section,
                                               const struct cfi_entry *entry, struct cursor *cursor,
                                               struct cfi_instruction *instruction)
{
    uint8_t byte = cursor_integer(cursor, 1), primary = byte & PRIMARY_BITS, low = byte - primary;
    *instruction = (struct cfi_instruction){.opcode = primary ? primary : byte};
    if (!primary)
        return read_operands(section, entry, cursor, instruction);
    instruction->has_column = primary != DW_CFA_advance_loc;
    if (instruction->has_column)
        instruction->column = low;
    else
        instruction->operand = low * entry->cie.code_alignment_factor;
    if (primary == DW_CFA_offset)
        instruction->operand = cursor_number(cursor) * entry->cie.data_alignment_factor;
    return cursor->failed ? CFI_MALFORMED : CFI_FOUND;
}

enum cfi_status cfi_read_instruction(const struct cfi_section *section,
                                     const struct cfi_entry *entry, struct cursor *cursor,
                                     struct cfi_instruction *instruction)
{
    return read_instruction(section, entry, cursor, instruction);
}

struct interpreter {
    const struct arch *arch;
    struct cfi_state *state;
    uint64_t address;
    bool arrived;                     /* the next row starts beyond the address */
    const struct stated_row *initial; /* NULL while the CIE's instructions run */
    GArray *remembered;               /* or NULL */
};

static struct stated_rule block_rule(enum stated_kind kind, const struct cursor *block)
{
    return (struct stated_rule){kind, block->size - block->offset, block->offset};
}

static struct stated_rule rule_of(const struct cfi_instruction *instruction)
{
    enum stated_kind kind = STATED_OFFSET;
    switch (instruction->opcode) {
    case DW_CFA_expression:
        return block_rule(STATED_EXPRESSION, &instruction->block);
    case DW_CFA_val_expression:
        return block_rule(STATED_VALUE_EXPRESSION, &instruction->block);
    case DW_CFA_undefined:
        kind = STATED_UNDEFINED;
        break;
    case DW_CFA_same_value:
        kind = STATED_SAME;
        break;
    case DW_CFA_register:
        kind = STATED_REGISTER;
        break;
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        kind = STATED_VALUE_OFFSET;
        break;
    default:
        break;
    }
    return (struct stated_rule){kind, .value = instruction->operand};
}

/* A column that stands for no register of ours is passed over. */
static bool set_rule(struct interpreter *interpreter, const struct cfi_instruction *instruction)
{
    const struct arch *arch = interpreter->arch;
    const struct stated_row *initial = interpreter->initial;
    struct stated_row *row = &interpreter->state->row;
    struct stated_rule rule = rule_of(instruction);
    bool restores =
        instruction->opcode == DW_CFA_restore || instruction->opcode == DW_CFA_restore_extended;
    if ((restores && !initial) || instruction->column > INT_MAX)
        return false;
    int column = (int)instruction->column, index = arch_register_by_dwarf(arch, column);
    if (index != NO_REGISTER && index != arch->pc)
        row->rules[index] = restores ? initial->rules[index] : rule;
    if (instruction->column == interpreter->state->entry.cie.return_address_register)
        row->rules[arch->pc] = restores ? initial->rules[arch->pc] : rule;
    if (column && column == arch->cfi.signing_column)
        row->signing = restores ? initial->signing : rule;
    return true;
}

/* The ABI forbids a toggle of a state that some other rule has given. */
static bool set_signing(struct stated_rule *signing, const struct cfi_instruction *instruction)
{
    uint64_t value = instruction->operand;
    if (instruction->opcode != CFA_SET_RA_STATE) {
        if (signing->kind > STATED_SAME && signing->kind != STATED_CONSTANT)
            return false;
        value = !signing->value;
    }
    *signing = (struct stated_rule){STATED_CONSTANT, .value = value};
    return true;
}

static bool move_to(struct interpreter *interpreter, uint64_t location)
{
    struct cfi_state *state = interpreter->state;
    interpreter->arrived = location > interpreter->address;
    if (interpreter->arrived)
        state->end = MIN(state->end, location);
    else
        state->start = location;
    return interpreter->initial;
}

static bool remember(struct interpreter *interpreter)
{
    if (!interpreter->remembered)
        interpreter->remembered = g_array_new(false, false, sizeof(struct stated_row));
    return g_array_append_val(interpreter->remembered, interpreter->state->row)->len <=
           MAX_REMEMBERED;
}

static bool recall(struct interpreter *interpreter)
{
    GArray *remembered = interpreter->remembered;
    if (!remembered || !remembered->len)
        return false;
    interpreter->state->row = g_array_index(remembered, struct stated_row, remembered->len - 1);
    g_array_set_size(remembered, remembered->len - 1);
    return true;
}

/* To change the register or the offset of a CFA that is an expression leaves it undefined. */
static void set_cfa(struct stated_row *row, const struct cfi_instruction *instruction)
{
    uint8_t opcode = instruction->opcode;
    bool whole = opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_sf;
    if (!whole && row->cfa.kind != STATED_NOT && row->cfa.kind != STATED_REGISTER)
        row->cfa.kind = STATED_UNDEFINED;
    else if (whole || opcode == DW_CFA_def_cfa_register)
        row->cfa = (struct stated_rule){STATED_REGISTER, .value = instruction->column};
    if (opcode != DW_CFA_def_cfa_register)
        row->cfa_offset = instruction->operand;
}

/* Returns false if the instruction isn't allowed here. */
static bool execute(struct interpreter *interpreter, const struct cfi_instruction *instruction)
{
    struct cfi_state *state = interpreter->state;
    if (instruction->has_column)
        return set_rule(interpreter, instruction);
    switch (instruction->opcode) {
    case DW_CFA_advance_loc:
    case DW_CFA_advance_loc1 ... DW_CFA_advance_loc4:
    case DW_CFA_MIPS_advance_loc8:
        return move_to(interpreter, state->start + instruction->operand);
    case DW_CFA_set_loc:
        return move_to(interpreter, instruction->operand);
    case DW_CFA_remember_state:
        return remember(interpreter);
    case DW_CFA_restore_state:
        return recall(interpreter);
    case DW_CFA_def_cfa ... DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_sf ... DW_CFA_def_cfa_offset_sf:
        set_cfa(&state->row, instruction);
        return true;
    case DW_CFA_def_cfa_expression:
        state->row.cfa = block_rule(STATED_VALUE_EXPRESSION, &instruction->block);
        return true;
    case CFA_SET_RA_STATE ... CFA_NEGATE_RA_STATE:
        return set_signing(&state->row.signing, instruction);
    default:
        return true;
    }
}

static enum cfi_status run(struct interpreter *interpreter, struct cursor cursor)
{
    struct cfi_state *state = interpreter->state;
    while (!interpreter->arrived && cursor_more(&cursor)) {
        struct cfi_instruction instruction;
        enum cfi_status status =
            read_instruction(state->section, &state->entry, &cursor, &instruction);
        uint8_t opcode = state->last_opcode = instruction.opcode;
        if (opcode >= CFA_SET_RA_STATE && opcode <= CFA_NEGATE_RA_STATE &&
            !interpreter->arch->cfi.signing_column)
            return CFI_UNKNOWN_OPCODE;
        if (status != CFI_FOUND)
            return status;
        if (!execute(interpreter, &instruction))
            return CFI_MALFORMED;
        if (opcodes[opcode].rare)
            state->rare_opcodes |= UINT64_C(1) << opcode;
    }
    return cursor.failed ? CFI_MALFORMED : CFI_FOUND;
}

enum cfi_status cfi_state_at(struct elf_file *file, uint64_t address, struct cfi_state *state)
{
    struct cfi_entry entry;
    const struct cfi_section *section = cfi_find_entry(file, address, &entry);
    if (!section)
        return CFI_ABSENT;
    *state = (struct cfi_state){section, entry, entry.start, .end = entry.end};
    struct interpreter interpreter = {file->arch, state, .address = address};
    enum cfi_status status =
        run(&interpreter, cfi_section_cursor(section, entry.cie.initial_instructions,
                                             entry.cie.initial_instructions_end));
    struct stated_row initial = state->row;
    interpreter.initial = &initial;
    if (status == CFI_FOUND)
        status = run(&interpreter, entry.instructions);
    g_clear_pointer(&interpreter.remembered, g_array_unref);
    return status;
}
