#include "unwind/cfi.h"

#include <dwarf.h>
#include <stdlib.h>

/* The DWARF number of the register that an operation reads, or NO_NUMBER. */
static int operand_register(const Dwarf_Op *operation)
{
    if (operation->atom >= DW_OP_breg0 && operation->atom <= DW_OP_breg31)
        return operation->atom - DW_OP_breg0;
    if (operation->atom >= DW_OP_reg0 && operation->atom <= DW_OP_reg31)
        return operation->atom - DW_OP_reg0;
    if (operation->atom == DW_OP_bregx || operation->atom == DW_OP_regx)
        return (int)(operation->number & INT_MAX);
    return NO_NUMBER;
}

static struct rule make_rule(const struct arch *arch, const struct cfi_row *row,
                             enum rule_kind kind, const Dwarf_Op *operations, size_t count)
{
    /* libdw starts every expression with the CFA, whether or not that is used. */
    bool starts_anew = count == 2 && operand_register(&operations[1]) != NO_NUMBER;
    if (starts_anew && operations[0].atom == DW_OP_call_frame_cfa)
        operations++, count--;

    struct rule rule = {kind, 0, true, count, g_memdup2(operations, count * sizeof(*operations))};
    for (size_t i = 0; i < count; i++) {
        Dwarf_Op *operation = &rule.operations[i];
        int number = operand_register(operation), index = arch_register_by_dwarf(arch, number);
        if (number != NO_NUMBER) {
            /* From here on a register is read in one way, and named by its index. */
            bool short_form = operation->atom >= DW_OP_breg0 && operation->atom <= DW_OP_breg31;
            if (operation->atom != DW_OP_bregx)
                operation->number2 = short_form ? operation->number : 0;
            operation->atom = DW_OP_bregx;
            operation->number = index == NO_REGISTER ? MAX_REGISTERS : index;
            rule.reads |= index == NO_REGISTER ? 0 : REGISTER_BIT(index);
        } else if (operation->atom == DW_OP_call_frame_cfa) {
            rule.reads |= row->cfa.reads;
        }
        rule.simple &= i == 0 || (i == 1 && operation->atom == DW_OP_plus_uconst);
    }
    return rule;
}

static struct rule read_rule(const struct arch *arch, const struct cfi_row *row, Dwarf_Frame *frame,
                             int column)
{
    Dwarf_Op storage[3], *operations;
    size_t count;
    int index = arch_register_by_dwarf(arch, column);
    if (column < 0 || dwarf_frame_register(frame, column, storage, &operations, &count) != 0)
        return (struct rule){.kind = RULE_UNDEFINED, .simple = true};
    if (count == 0 && (operations || index == NO_REGISTER))
        return (struct rule){.kind = RULE_UNDEFINED, .simple = true};
    if (count == 0)
        return (struct rule){.kind = RULE_SAME, .reads = REGISTER_BIT(index), .simple = true};
    bool computed = operations[count - 1].atom == DW_OP_stack_value;
    bool in_register = count == 1 && operations[0].atom == DW_OP_regx;
    return make_rule(arch, row, computed || in_register ? RULE_VALUE : RULE_SAVED_AT, operations,
                     count - computed);
}

static struct cfi_row *read_row(const struct arch *arch, Dwarf_Frame *frame, uint64_t bias)
{
    struct cfi_row *row = g_new0(struct cfi_row, 1);
    Dwarf_Op *operations;
    size_t count;
    int column = dwarf_frame_info(frame, &row->start, &row->end, &row->signal_frame);
    row->start += bias;
    row->end += bias;
    row->return_column = arch_register_by_dwarf(arch, column);
    if (dwarf_frame_cfa(frame, &operations, &count) == 0 && count)
        row->cfa = make_rule(arch, row, RULE_VALUE, operations, count);
    for (int i = 0; i < arch->register_count; i++)
        row->rules[i] =
            read_rule(arch, row, frame, i == arch->pc ? column : arch->registers[i].dwarf);

    /* By convention the CFA is the caller's sp, unless a rule says otherwise. */
    if (row->rules[arch->sp].count == 0) {
        const Dwarf_Op cfa = {.atom = DW_OP_call_frame_cfa};
        row->rules[arch->sp] = make_rule(arch, row, RULE_VALUE, &cfa, 1);
    }
    return row;
}

static void free_row(void *argument)
{
    struct cfi_row *row = argument;
    if (!row)
        return;
    g_free(row->cfa.operations);
    for (int i = 0; i < MAX_REGISTERS; i++)
        g_free(row->rules[i].operations);
    g_free(row);
}

static struct cfi_row *find_row(struct elf_file *file, uint64_t address)
{
    Dwfl_Module *module = elf_file_dwfl(file);
    for (int debug_frame = 0; debug_frame <= 1; debug_frame++) {
        Dwarf_Addr bias;
        Dwarf_Frame *frame;
        Dwarf_CFI *table =
            (debug_frame ? dwfl_module_dwarf_cfi : dwfl_module_eh_cfi)(module, &bias);
        if (table && dwarf_cfi_addrframe(table, address - bias, &frame) == 0) {
            struct cfi_row *row = read_row(file->arch, frame, bias);
            row->debug_frame = debug_frame;
            free(frame);
            return row;
        }
    }
    return NULL;
}

const struct cfi_row *cfi_row_at(struct elf_file *file, uint64_t address)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    void *row;
    if (!file->rows)
        file->rows = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, free_row);
    if (!g_hash_table_lookup_extended(file->rows, &address, NULL, &row)) {
        row = find_row(file, address);
        g_hash_table_insert(file->rows, g_memdup2(&address, sizeof(address)), row);
    }
    return row;
}
