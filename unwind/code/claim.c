#include "unwind/code/claim.h"

#include <dwarf.h>

enum {
    STACK_DEPTH = 8,
    SIGNED_STATES = 3,
};

/* What an operation that takes nothing from the stack pushes. */
static struct value term(const struct arch *arch, const Dwarf_Op *operation, struct value cfa)
{
    switch (operation->atom) {
    case DW_OP_lit0 ... DW_OP_lit31:
        return value_constant(operation->atom - DW_OP_lit0);
    case DW_OP_const1u ... DW_OP_consts:
        return value_constant((int64_t)operation->number);
    case DW_OP_call_frame_cfa:
        return cfa;
    case DW_OP_bregx:
        if (operation->number < (uint64_t)arch->register_count)
            return value_add(arch, value_initial(arch, (int)operation->number),
                             value_constant((int64_t)operation->number2), 1);
    }
    return UNKNOWN_VALUE;
}

static struct value evaluate(const struct arch *arch, const struct rule *rule, struct value cfa)
{
    struct value stack[STACK_DEPTH] = {0}, *top = stack;
    for (size_t i = 0; i < rule->count; i++) {
        const Dwarf_Op *operation = &rule->operations[i];
        uint8_t atom = operation->atom;
        if (atom == DW_OP_plus_uconst)
            *top = value_add(arch, *top, value_constant((int64_t)operation->number), 1);
        else if (atom == DW_OP_deref)
            *top = value_at(*top);
        else if (top > stack && (atom == DW_OP_plus || atom == DW_OP_minus))
            top--, *top = value_add(arch, top[0], top[1], atom == DW_OP_plus ? 1 : -1);
        else if (top > stack && atom == DW_OP_mul)
            top--, *top = value_multiply(arch, top[0], top[1]);
        else if (atom != DW_OP_nop && ++top < stack + STACK_DEPTH)
            *top = term(arch, operation, cfa);
        if (top == stack + STACK_DEPTH || top->origin < ORIGIN_CONSTANT)
            return UNKNOWN_VALUE;
    }
    return rule->kind == RULE_SAVED_AT ? value_at(*top) : *top;
}

static struct value value_of(struct cfi_reader *reader, int index, struct value cfa)
{
    const struct arch *arch = reader->arch;
    const struct stated_rule *stated = &reader->state.row.rules[index];
    int source = index == arch->pc ? reader->row.return_column : index;
    /* Nearly every rule is one of these, and needn't be spelt out as an expression first. */
    if (stated->kind == STATED_OFFSET)
        return value_at(value_moved(arch, cfa, (int64_t)stated->value));
    if (stated->kind <= STATED_SAME && index == arch->sp)
        return cfa;
    if (stated->kind <= STATED_SAME && source != NO_REGISTER)
        return value_initial(arch, source);
    const struct rule *rule = cfi_reader_rule(reader, index);
    if (rule->kind >= RULE_SAVED_AT)
        return evaluate(arch, rule, cfa);
    return rule->malformed || source == NO_REGISTER ? UNKNOWN_VALUE : value_initial(arch, source);
}

struct value claimed_value(struct cfi_reader *reader, int index)
{
    return value_of(reader, index, evaluate(reader->arch, &reader->row.cfa, UNKNOWN_VALUE));
}

static enum signing_claim signing_of(const struct cfi_reader *reader)
{
    struct elf_file *file = reader->file;
    const struct stated_rule *stated = &reader->state.row.signing;
    struct value state = value_constant(stated->kind == STATED_CONSTANT ? (int)stated->value : 0);
    if (stated->kind > STATED_SAME && stated->kind != STATED_CONSTANT) {
        const struct cfi_row *row = cfi_row_at(file, reader->row.start);
        state = row ? evaluate(file->arch, &row->signing, UNKNOWN_VALUE) : UNKNOWN_VALUE;
    }
    if (!value_is_number(state))
        return SAYS_IT_DEPENDS;
    return state.offset & SIGNED_STATES ? SAYS_SIGNED : SAYS_UNSIGNED;
}

void claim_read(struct claim *claim, struct cfi_reader *reader, uint64_t registers)
{
    const struct arch *arch = reader->arch;
    const struct cfi_row *row = &reader->row;
    claim->signal_frame = row->signal_frame;
    claim->return_column = row->return_column;
    claim->signing = signing_of(reader);
    claim->registers = registers;
    /* A row with no CFA at all gives no caller's sp, as surely as one that gives a number. */
    struct value cfa = row->cfa.count || row->cfa.malformed
                           ? evaluate(arch, &row->cfa, UNKNOWN_VALUE)
                           : value_constant(0);
    FOR_EACH_REGISTER (index, registers)
        claim->layout.registers[index] = value_of(reader, (int)index, cfa);
    cfi_reader_rule(reader, arch->pc);
    claim->outermost = cfi_marks_outermost(arch, row);
}

struct claim *claim_new(struct program *program, uint64_t address)
{
    const struct sw_module *module = program_module(program, address);
    struct elf_file *file = program_file(program, module);
    struct cfi_reader reader;
    if (!file || !cfi_reader_open(&reader, file, address - module->bias))
        return NULL;
    struct claim *claim = g_new0(struct claim, 1);
    claim_read(claim, &reader, layout_registers(program->arch));
    claim->start = reader.row.start + module->bias;
    claim->end = reader.row.end + module->bias;
    cfi_reader_close(&reader);
    return claim;
}

bool claims_agree(const struct claim *left, const struct claim *right)
{
    return left == right || (left && right && left->outermost == right->outermost &&
                             left->signing == right->signing &&
                             memcmp(&left->layout, &right->layout, sizeof(left->layout)) == 0);
}

bool claim_is_for_entry(const struct arch *arch, const struct claim *claim)
{
    struct value pc = claim->layout.registers[arch->pc];
    bool unchanged = value_is_initial(pc, arch->link) || value_is_initial(pc, claim->return_column);
    FOR_EACH_REGISTER (index, layout_registers(arch) & ~REGISTER_BIT(arch->pc))
        unchanged &= value_is_initial(claim->layout.registers[index], (int)index);
    return unchanged && claim->signing != SAYS_SIGNED && !claim->signal_frame;
}
