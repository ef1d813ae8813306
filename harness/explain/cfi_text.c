#include "harness/explain/cfi_text.h"

#include "harness/support/terminal.h"

#include <dwarf.h>
#include <inttypes.h>

char *offset_text(const char *base, int64_t offset)
{
    uint64_t size = offset < 0 ? -(uint64_t)offset : (uint64_t)offset;
    return offset ? g_strdup_printf("%s %c %" PRIu64, base, offset < 0 ? '-' : '+', size)
                  : g_strdup(base);
}

static const char *operator_sign(uint8_t atom)
{
    static const char *const signs[UINT8_MAX + 1] = {
        [DW_OP_plus] = "+", [DW_OP_minus] = "-", [DW_OP_mul] = "*",  [DW_OP_div] = "/",
        [DW_OP_mod] = "%",  [DW_OP_and] = "&",   [DW_OP_or] = "|",   [DW_OP_xor] = "^",
        [DW_OP_shl] = "<<", [DW_OP_shr] = ">>",  [DW_OP_shra] = ">>"};
    return signs[atom];
}

/* What an operation that takes nothing from the stack pushes, or NULL for any other. */
static char *term_text(const struct arch *arch, const Dwarf_Op *operation)
{
    uint8_t atom = operation->atom;
    if (atom == DW_OP_call_frame_cfa)
        return g_strdup("CFA");
    if (atom == DW_OP_bregx)
        return offset_text(operation->number < (uint64_t)arch->register_count
                               ? arch->registers[operation->number].name
                               : "an unknown register",
                           (int64_t)operation->number2);
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        return g_strdup_printf("%d", atom - DW_OP_lit0);
    if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
        return g_strdup_printf("%" PRId64, (int64_t)operation->number);
    return NULL;
}

static char *pop_operand(GQueue *stack, bool bare)
{
    g_autofree char *text = g_queue_pop_head(stack);
    return bare || !strchr(text, ' ') ? g_steal_pointer(&text) : g_strdup_printf("(%s)", text);
}

/* Sums and products are the only terms that may stand in a sum without parentheses. */
static bool is_arithmetic(const char *text)
{
    return !strpbrk(text, "&|^<>");
}

static char *operation_text(const struct arch *arch, const Dwarf_Op *operation, GQueue *stack)
{
    const char *sign = operator_sign(operation->atom);
    bool adds = operation->atom == DW_OP_plus;
    if (sign && stack->length >= 2) {
        g_autofree char *right = pop_operand(stack, adds && is_arithmetic(stack->head->data));
        g_autofree char *left = pop_operand(stack, (adds || operation->atom == DW_OP_minus) &&
                                                       is_arithmetic(stack->head->data));
        return g_strjoin(" ", left, sign, right, NULL);
    }
    if (operation->atom == DW_OP_plus_uconst && stack->length) {
        g_autofree char *base = pop_operand(stack, is_arithmetic(stack->head->data));
        return offset_text(base, (int64_t)operation->number);
    }
    if (operation->atom == DW_OP_deref && stack->length) {
        g_autofree char *address = pop_operand(stack, true);
        return g_strdup_printf("[%s]", address);
    }
    return term_text(arch, operation);
}

char *expression_text(const struct arch *arch, const struct rule *rule)
{
    GQueue stack = G_QUEUE_INIT;
    char *text = NULL;
    for (size_t i = 0; i < rule->count; i++) {
        if (!(text = operation_text(arch, &rule->operations[i], &stack)))
            break;
        g_queue_push_head(&stack, text);
    }
    text = text          ? g_strdup(text)
           : rule->count ? g_strdup_printf("an expression of %zu operations", rule->count)
                         : g_strdup("undefined");
    g_queue_clear_full(&stack, g_free);
    return text;
}

char *rule_text(const struct arch *arch, const struct cfi_row *row, int index)
{
    const struct rule *rule = &row->rules[index];
    int column = index == arch->pc ? row->return_column : index;
    g_autofree char *expression = expression_text(arch, rule);
    if (rule->kind == RULE_SAVED_AT)
        return g_strconcat("saved at ", expression, NULL);
    if (rule->kind == RULE_VALUE)
        return g_strconcat(rule->reads && !strchr(expression, ' ') &&
                                   !g_str_equal(expression, "CFA")
                               ? "in "
                               : "equal to ",
                           expression, NULL);
    if (column == NO_REGISTER)
        return g_strdup("undefined");
    return g_strdup_printf(rule->kind == RULE_SAME ? "still in %s" : "no rule for %s",
                           arch->registers[column].name);
}

char *source_line(const struct module *module, uint64_t address)
{
    if (!module)
        return NULL;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&module->file->lock);
    Dwfl_Line *entry = dwfl_module_getsrc(elf_file_dwfl(module->file), address - module->bias);
    int line = 0;
    const char *path = dwfl_lineinfo(entry, NULL, &line, NULL, NULL, NULL);
    if (!path || line <= 0)
        return NULL;
    g_autofree char *base = g_path_get_basename(path), *name = printable(base);
    return g_strdup_printf("%s:%d", name, line);
}
