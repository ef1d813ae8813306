#include "harness/explain/cfi_text.h"

#include "harness/support/list.h"

#include <dwarf.h>

const char *offset_text(const char *base, int64_t offset)
{
    uint64_t size = offset < 0 ? -(uint64_t)offset : (uint64_t)offset;
    return offset ? intern_printf("%s %c %" PRIu64, base, offset < 0 ? '-' : '+', size) : base;
}

static const char *const signs[UINT8_MAX + 1] = {
    [DW_OP_plus] = "+", [DW_OP_minus] = "-", [DW_OP_mul] = "*",  [DW_OP_div] = "/",
    [DW_OP_mod] = "%",  [DW_OP_and] = "&",   [DW_OP_or] = "|",   [DW_OP_xor] = "^",
    [DW_OP_shl] = "<<", [DW_OP_shr] = ">>",  [DW_OP_shra] = ">>"};

/* What an operation that takes nothing from the stack pushes, or NULL for any other. */
static const char *term_text(const struct arch *arch, const Dwarf_Op *operation)
{
    uint8_t atom = operation->atom;
    if (atom == DW_OP_call_frame_cfa)
        return "CFA";
    if (atom == DW_OP_bregx)
        return offset_text(operation->number < (uint64_t)arch->register_count
                               ? arch->registers[operation->number].name
                               : "an unknown register",
                           (int64_t)operation->number2);
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        return intern_printf("%d", atom - DW_OP_lit0);
    if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
        return intern_printf("%" PRId64, (int64_t)operation->number);
    return NULL;
}

static const char *pop_operand(GQueue *stack, bool bare)
{
    const char *text = g_queue_pop_head(stack);
    return bare || !strchr(text, ' ') ? text : intern_printf("(%s)", text);
}

/* Sums and products are the only terms that may stand in a sum without parentheses. */
static bool is_arithmetic(const char *text)
{
    return !strpbrk(text, "&|^<>");
}

static const char *operation_text(const struct arch *arch, const Dwarf_Op *operation, GQueue *stack)
{
    const char *sign = signs[operation->atom];
    bool adds = operation->atom == DW_OP_plus;
    if (sign && stack->length >= 2) {
        const char *right = pop_operand(stack, adds && is_arithmetic(stack->head->data));
        const char *left = pop_operand(stack, (adds || operation->atom == DW_OP_minus) &&
                                                  is_arithmetic(stack->head->data));
        return intern_printf("%s %s %s", left, sign, right);
    }
    if (operation->atom == DW_OP_plus_uconst && stack->length)
        return offset_text(pop_operand(stack, is_arithmetic(stack->head->data)),
                           (int64_t)operation->number);
    if (operation->atom == DW_OP_deref && stack->length)
        return intern_printf("[%s]", pop_operand(stack, true));
    return term_text(arch, operation);
}

const char *expression_text(const struct arch *arch, const struct rule *rule)
{
    g_auto(GQueue) stack = G_QUEUE_INIT;
    for (size_t i = 0; i < rule->count; i++) {
        const char *text = operation_text(arch, &rule->operations[i], &stack);
        if (!text)
            return intern_printf("an expression of %zu operations", rule->count);
        g_queue_push_head(&stack, (char *)text);
    }
    return rule->count       ? stack.head->data
           : rule->malformed ? "a malformed expression"
                             : "undefined";
}

bool rule_is_cfa(const struct rule *rule)
{
    return rule->kind == RULE_VALUE && rule->simple && rule->count &&
           rule->operations[0].atom == DW_OP_call_frame_cfa &&
           (rule->count == 1 || !rule->operations[1].number);
}

const char *rule_text(const struct arch *arch, const struct cfi_row *row, int index)
{
    const struct rule *rule = &row->rules[index];
    int column = index == arch->pc ? row->return_column : index;
    const char *expression = expression_text(arch, rule);
    if (rule->malformed)
        return expression;
    if (rule->kind == RULE_SAVED_AT)
        return intern_printf("saved at %s", expression);
    bool is_register = rule->reads && !strchr(expression, ' ') && !rule_is_cfa(rule);
    if (rule->kind == RULE_VALUE)
        return intern_printf("%s %s", is_register ? "in" : "equal to", expression);
    if (column == NO_REGISTER)
        return "undefined";
    return intern_printf(rule->kind == RULE_SAME ? "still in %s" : "no rule for %s",
                         arch->registers[column].name);
}

static const char *listed(const char *list, const char *item)
{
    return list ? intern_printf("%s, %s", list, item) : item;
}

const char *rare_opcodes_text(const struct cfi_row *row)
{
    const char *names = NULL;
    for (unsigned opcode = 0; opcode < 64; opcode++)
        if (row->rare_opcodes >> opcode & 1)
            names = listed(names, cfi_opcode_name(opcode));
    return names ? intern_printf("The FDE reaches this row by way of %s.", names) : NULL;
}

const char *rare_forms_text(const struct cfi_row *row)
{
    const struct {
        enum rare_form form;
        const char *text;
    } forms[] = {
        {FORM_64_BIT, "the 64-bit format"},
        {FORM_ENCODING, intern_printf("addresses in the encoding 0x%02x", row->encoding)},
        {FORM_AUGMENTATION, "an unusual letter in its CIE's augmentation"},
        {FORM_POINTER, "a personality or an LSDA in an unusual encoding"},
        {FORM_VERSION, "a CIE of version 4"},
    };
    const char *found = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        if (row->rare_forms & forms[i].form)
            found = listed(found, forms[i].text);
    return found ? intern_printf("The FDE has %s.", found) : NULL;
}
