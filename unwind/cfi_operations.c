#include "unwind/cfi_operations.h"

#include <dwarf.h>

static uint64_t read_constant(struct cursor *cursor, uint8_t atom)
{
    unsigned size = 1U << (atom - DW_OP_const1u) / 2;
    return (atom - DW_OP_const1u) % 2 ? (uint64_t)cursor_signed_integer(cursor, size)
                                      : cursor_integer(cursor, size);
}

static bool has_no_operand(uint8_t atom)
{
    return atom == DW_OP_deref || (atom >= DW_OP_dup && atom <= DW_OP_rot) ||
           (atom >= DW_OP_abs && atom <= DW_OP_ne) || (atom >= DW_OP_lit0 && atom <= DW_OP_reg31) ||
           atom == DW_OP_nop || atom == DW_OP_call_frame_cfa;
}

static uint64_t read_operand(const struct cfi_state *state, struct cursor *cursor, uint8_t atom)
{
    switch (atom) {
    case DW_OP_addr:
        return cfi_read_pointer(state->section, cursor, DW_EH_PE_absptr, 0);
    case DW_OP_GNU_encoded_addr: {
        unsigned encoding = cursor_integer(cursor, 1);
        bool from_function = (encoding & DW_EH_PE_funcrel) == DW_EH_PE_funcrel;
        return cfi_read_pointer(state->section, cursor, encoding,
                                from_function ? state->entry.start : 0);
    }
    case DW_OP_const1u ... DW_OP_const8s:
        return read_constant(cursor, atom);
    case DW_OP_constu:
    case DW_OP_plus_uconst:
    case DW_OP_regx:
    case DW_OP_bregx:
        return cursor_number(cursor);
    case DW_OP_consts:
    case DW_OP_breg0 ... DW_OP_breg31:
        return cursor_signed_number(cursor);
    case DW_OP_pick:
    case DW_OP_deref_size:
        return cursor_integer(cursor, 1);
    case DW_OP_bra:
    case DW_OP_skip:
        return cursor_signed_integer(cursor, 2);
    default:
        cursor_expect(cursor, has_no_operand(atom));
        return 0;
    }
}

bool cfi_read_operations(const struct cfi_state *state, const struct stated_rule *rule,
                         GArray *operations)
{
    const uint8_t *start = (const uint8_t *)state->section->data->d_buf + rule->value;
    struct cursor cursor = cfi_section_cursor(state->section, start, start + rule->size);
    while (cursor_more(&cursor)) {
        Dwarf_Op operation = {.offset = cursor.offset - rule->value};
        operation.atom = cursor_integer(&cursor, 1);
        operation.number = read_operand(state, &cursor, operation.atom);
        if (operation.atom == DW_OP_bregx)
            operation.number2 = cursor_signed_number(&cursor);
        if (operation.atom == DW_OP_GNU_encoded_addr)
            operation.atom = DW_OP_addr;
        g_array_append_val(operations, operation);
    }
    return !cursor.failed;
}
