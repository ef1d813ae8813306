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

    struct rule rule = {kind, .simple = true, .count = count,
                        g_memdup2(operations, count * sizeof(*operations))};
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
                             int column, int index)
{
    Dwarf_Op storage[3], *operations;
    size_t count;
    if (column < 0 || dwarf_frame_register(frame, column, storage, &operations, &count) != 0)
        return (struct rule){.kind = RULE_UNDEFINED, .simple = true, .malformed = column >= 0};
    if (count == 0 && (operations || index == NO_REGISTER))
        return (struct rule){.kind = RULE_UNDEFINED, .simple = true};
    if (count == 0)
        return (struct rule){.kind = RULE_SAME, .reads = REGISTER_BIT(index), .simple = true};
    bool computed = operations[count - 1].atom == DW_OP_stack_value;
    bool in_register = count == 1 && operations[0].atom == DW_OP_regx;
    return make_rule(arch, row, computed || in_register ? RULE_VALUE : RULE_SAVED_AT, operations,
                     count - computed);
}

/* .eh_frame is read without a Dwfl, which takes longer to set up than a cold walk does. */
static bool find_frame(struct cfi_reader *reader, struct elf_file *file, uint64_t address,
                       Dwarf_Addr *bias)
{
    if (!file->eh_frame)
        file->eh_frame = dwarf_getcfi_elf(file->elf);
    reader->row.debug_frame = dwarf_cfi_addrframe(file->eh_frame, address, &reader->frame) != 0;
    if (!reader->row.debug_frame)
        return true;
    Dwarf_CFI *table = dwfl_module_dwarf_cfi(elf_file_dwfl(file), bias);
    return table && dwarf_cfi_addrframe(table, address - *bias, &reader->frame) == 0;
}

bool cfi_reader_open(struct cfi_reader *reader, struct elf_file *file, uint64_t address)
{
    struct cfi_row *row = &reader->row;
    Dwarf_Addr bias = 0;
    if (!find_frame(reader, file, address, &bias))
        return false;
    reader->arch = file->arch;
    reader->done = 0;
    int column = dwarf_frame_info(reader->frame, &row->start, &row->end, &row->signal_frame);
    row->start += bias;
    row->end += bias;
    row->return_column = arch_register_by_dwarf(file->arch, column);
    row->cfa = (struct rule){0};
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_frame_cfa(reader->frame, &operations, &count) == 0 && count)
        row->cfa = make_rule(file->arch, row, RULE_VALUE, operations, count);
    return true;
}

const struct rule *cfi_reader_rule(struct cfi_reader *reader, int index)
{
    const struct arch *arch = reader->arch;
    struct rule *rule = &reader->row.rules[index];
    if (reader->done & REGISTER_BIT(index))
        return rule;
    reader->done |= REGISTER_BIT(index);
    if (index == arch->pc)
        *rule =
            read_rule(arch, &reader->row, reader->frame,
                      dwarf_frame_info(reader->frame, NULL, NULL, NULL), reader->row.return_column);
    else
        *rule = read_rule(arch, &reader->row, reader->frame, arch->registers[index].dwarf, index);
    /* By convention the CFA is the caller's sp, unless a rule says otherwise. */
    const Dwarf_Op cfa = {.atom = DW_OP_call_frame_cfa};
    if (index == arch->sp && rule->count == 0)
        *rule = make_rule(arch, &reader->row, RULE_VALUE, &cfa, 1);
    return rule;
}

static void free_rules(struct cfi_row *row, uint64_t registers)
{
    g_free(row->cfa.operations);
    FOR_EACH_REGISTER (index, registers)
        g_free(row->rules[index].operations);
}

void cfi_reader_close(struct cfi_reader *reader)
{
    free_rules(&reader->row, reader->done);
    free(reader->frame);
}

static void free_row(void *row)
{
    if (row)
        free_rules(row, REGISTER_SPAN(0, MAX_REGISTERS - 1));
    g_free(row);
}

static struct cfi_row *read_row(struct elf_file *file, uint64_t address)
{
    struct cfi_reader reader = {0};
    if (!cfi_reader_open(&reader, file, address))
        return NULL;
    for (int i = 0; i < file->arch->register_count; i++)
        cfi_reader_rule(&reader, i);
    free(reader.frame);
    return g_memdup2(&reader.row, sizeof(reader.row));
}

const struct cfi_row *cfi_row_at(struct elf_file *file, uint64_t address)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    void *row;
    if (!file->rows)
        file->rows = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, free_row);
    if (!g_hash_table_lookup_extended(file->rows, &address, NULL, &row)) {
        row = read_row(file, address);
        g_hash_table_insert(file->rows, g_memdup2(&address, sizeof(address)), row);
    }
    return row;
}
