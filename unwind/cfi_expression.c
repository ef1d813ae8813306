/* Applies the rules of a row to a frame. */
#include "unwind/cfi.h"

#include <dwarf.h>

enum {
    STACK_DEPTH = 64,
    MAX_STEPS = 1000,
    SIGNED_STATES = 3, /* signed with the sp, or with the pc too */
};

struct machine {
    const struct cfi_row *row;
    const struct rule *rule;
    const struct cfi_context *context;
    size_t next, depth;
    uint64_t stack[STACK_DEPTH];
};

static bool push(struct machine *machine, uint64_t value)
{
    if (machine->depth == STACK_DEPTH)
        return false;
    machine->stack[machine->depth++] = arch_wrap(machine->context->arch, value);
    return true;
}

static bool pop(struct machine *machine, uint64_t *value)
{
    if (machine->depth == 0)
        return false;
    *value = machine->stack[--machine->depth];
    return true;
}

static bool pick(struct machine *machine, uint64_t below)
{
    return below < machine->depth && push(machine, machine->stack[machine->depth - 1 - below]);
}

static int64_t as_signed(const struct machine *machine, uint64_t value)
{
    return machine->context->arch->word_size == 4 ? (int32_t)value : (int64_t)value;
}

static bool apply_binary(struct machine *machine, uint8_t atom)
{
    uint64_t a, b, c;
    if (!pop(machine, &b) || !pop(machine, &a))
        return false;
    int64_t left = as_signed(machine, a), right = as_signed(machine, b);
    /* clang-format off */
    switch (atom) {
    case DW_OP_and: return push(machine, a & b);
    case DW_OP_or: return push(machine, a | b);
    case DW_OP_xor: return push(machine, a ^ b);
    case DW_OP_plus: return push(machine, a + b);
    case DW_OP_minus: return push(machine, a - b);
    case DW_OP_mul: return push(machine, a * b);
    case DW_OP_div: return b && push(machine, right == -1 ? -a : (uint64_t)(left / right));
    case DW_OP_mod: return b && push(machine, a % b);
    case DW_OP_shl: return push(machine, b < 64 ? a << b : 0);
    case DW_OP_shr: return push(machine, b < 64 ? a >> b : 0);
    case DW_OP_shra: return push(machine, left >> MIN(b, 63));
    case DW_OP_eq: return push(machine, left == right);
    case DW_OP_ne: return push(machine, left != right);
    case DW_OP_lt: return push(machine, left < right);
    case DW_OP_le: return push(machine, left <= right);
    case DW_OP_gt: return push(machine, left > right);
    case DW_OP_ge: return push(machine, left >= right);
    case DW_OP_swap: return push(machine, b) && push(machine, a);
    case DW_OP_rot: return pop(machine, &c) && push(machine, b) && push(machine, c) && push(machine, a);
    default: return false;
    }
    /* clang-format on */
}

/* A branch counts bytes from its own end. One that lands on no operation ends the expression. */
static bool branch(struct machine *machine, const Dwarf_Op *operation)
{
    uint64_t target = operation->offset + 3 + (int16_t)operation->number;
    const struct rule *rule = machine->rule;
    for (machine->next = 0; machine->next < rule->count; machine->next++) {
        const Dwarf_Op *candidate = &rule->operations[machine->next];
        if (candidate->offset == target && candidate->atom != DW_OP_call_frame_cfa)
            break;
    }
    return true;
}

static bool apply(struct machine *machine, const Dwarf_Op *operation)
{
    const struct cfi_context *context = machine->context;
    uint64_t value, number = operation->number;
    switch (operation->atom) {
    case DW_OP_lit0 ... DW_OP_lit31:
        return push(machine, operation->atom - DW_OP_lit0);
    case DW_OP_const1u ... DW_OP_consts:
        return push(machine, number);
    case DW_OP_addr:
        return push(machine, number + context->bias);
    case DW_OP_bregx:
        return frame_has(context->frame, (int)number) &&
               push(machine, context->frame->registers[number] + operation->number2);
    case DW_OP_call_frame_cfa:
        return machine->rule != &machine->row->cfa && cfi_cfa(machine->row, context, &value) &&
               push(machine, value);
    case DW_OP_deref:
        number = context->arch->word_size;
        __attribute__((fallthrough));
    case DW_OP_deref_size:
        return number >= 1 && number <= sizeof(value) && pop(machine, &value) &&
               context->read(context->memory, value, number, &value) && push(machine, value);
    case DW_OP_plus_uconst:
        return pop(machine, &value) && push(machine, value + number);
    case DW_OP_neg:
        return pop(machine, &value) && push(machine, -value);
    case DW_OP_not:
        return pop(machine, &value) && push(machine, ~value);
    case DW_OP_abs:
        return pop(machine, &value) &&
               push(machine, as_signed(machine, value) < 0 ? -value : value);
    case DW_OP_dup:
    case DW_OP_over:
        return pick(machine, operation->atom == DW_OP_over);
    case DW_OP_pick:
        return pick(machine, number);
    case DW_OP_drop:
        return pop(machine, &value);
    case DW_OP_bra:
        return pop(machine, &value) && (!value || branch(machine, operation));
    case DW_OP_skip:
        return branch(machine, operation);
    case DW_OP_nop:
        return true;
    default:
        return apply_binary(machine, operation->atom);
    }
}

bool cfi_evaluate(const struct cfi_row *row, const struct rule *rule,
                  const struct cfi_context *context, uint64_t *value)
{
    struct machine machine;
    machine.row = row;
    machine.rule = rule;
    machine.context = context;
    machine.next = machine.depth = 0;
    for (int steps = 0; machine.next < rule->count; steps++)
        if (steps == MAX_STEPS || !apply(&machine, &rule->operations[machine.next++]))
            return false;
    return pop(&machine, value);
}

bool cfi_cfa(const struct cfi_row *row, const struct cfi_context *context, uint64_t *cfa)
{
    return cfi_evaluate(row, &row->cfa, context, cfa);
}

bool cfi_recover_signed(const struct cfi_row *row, int index, const struct cfi_context *context,
                        uint64_t *value)
{
    const struct arch *arch = context->arch;
    const struct rule *rule = &row->rules[index];
    int source = index == arch->pc ? row->return_column : index;
    if (rule->kind == RULE_SAME && frame_has(context->frame, source))
        *value = context->frame->registers[source];
    else if (!cfi_evaluate(row, rule, context, value) ||
             (rule->kind == RULE_SAVED_AT &&
              !context->read(context->memory, *value, arch->word_size, value)))
        return false;
    return true;
}

bool cfi_recover(const struct cfi_row *row, int index, const struct cfi_context *context,
                 uint64_t *value)
{
    if (!cfi_recover_signed(row, index, context, value))
        return false;
    if (index == context->arch->pc)
        *value = frame_strip(context->arch, context->frame, *value);
    return true;
}

bool cfi_says_signed(const struct cfi_row *row, const struct cfi_context *context)
{
    uint64_t state;
    return cfi_evaluate(row, &row->signing, context, &state) &&
           (row->signing.kind != RULE_SAVED_AT ||
            context->read(context->memory, state, context->arch->word_size, &state)) &&
           state & SIGNED_STATES;
}

bool cfi_omits_signature(const struct cfi_row *row, const struct cfi_context *context)
{
    uint64_t address;
    return cfi_recover_signed(row, context->arch->pc, context, &address) &&
           address != frame_strip(context->arch, context->frame, address) &&
           !cfi_says_signed(row, context);
}
