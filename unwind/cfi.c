#include "unwind/cfi.h"

#include "unwind/cfi_operations.h"

#include <dwarf.h>

static const Dwarf_Op cfa_operation = {.atom = DW_OP_call_frame_cfa};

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

static struct rule make_rule(const struct cfi_reader *reader, enum rule_kind kind,
                             const Dwarf_Op *operations, size_t count)
{
    const struct arch *arch = reader->arch;
    /* An expression of one register doesn't use the CFA that it starts with. */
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
            rule.reads |= reader->row.cfa.reads;
        }
        rule.simple &= i == 0 || (i == 1 && operation->atom == DW_OP_plus_uconst);
    }
    return rule;
}

/* The expression of a register's rule starts with the CFA on its stack. The CFA's own doesn't. */
static struct rule read_expression(const struct cfi_reader *reader,
                                   const struct stated_rule *stated, bool pushes_cfa)
{
    g_autoptr(GArray) operations = g_array_new(false, false, sizeof(Dwarf_Op));
    g_array_append_vals(operations, &cfa_operation, pushes_cfa);
    if (!cfi_read_operations(&reader->state, stated, operations) || !operations->len)
        return (struct rule){.kind = RULE_UNDEFINED, .simple = true, .malformed = true};
    struct rule rule =
        make_rule(reader, stated->kind == STATED_EXPRESSION ? RULE_SAVED_AT : RULE_VALUE,
                  (const Dwarf_Op *)operations->data, operations->len);
    rule.is_expression = true;
    return rule;
}

static bool is_unchanged_by_default(const struct arch *arch, int index)
{
    return index == arch->link ||
           (arch->callee_saved | arch->saved_floats | arch->cfi.also_unchanged) >> index & 1;
}

/* `index` is the register that the rule is for, or NO_REGISTER. */
static struct rule read_rule(const struct cfi_reader *reader, const struct stated_rule *stated,
                             int index)
{
    const Dwarf_Op sum[] = {cfa_operation, {DW_OP_plus_uconst, .number = stated->value}};
    switch (stated->kind) {
    case STATED_NOT:
    case STATED_SAME:
        if (index != NO_REGISTER &&
            (stated->kind == STATED_SAME || is_unchanged_by_default(reader->arch, index)))
            return (struct rule){.kind = RULE_SAME, .reads = REGISTER_BIT(index), .simple = true};
        break;
    case STATED_OFFSET:
    case STATED_VALUE_OFFSET:
        return make_rule(reader, stated->kind == STATED_OFFSET ? RULE_SAVED_AT : RULE_VALUE, sum,
                         stated->value ? 2 : 1);
    case STATED_REGISTER:
    case STATED_CONSTANT:
        return make_rule(reader, RULE_VALUE,
                         &(Dwarf_Op){stated->kind == STATED_REGISTER ? DW_OP_regx : DW_OP_constu,
                                     .number = stated->value},
                         1);
    case STATED_EXPRESSION:
    case STATED_VALUE_EXPRESSION:
        return read_expression(reader, stated, true);
    case STATED_UNDEFINED:
        break;
    }
    return (struct rule){.kind = RULE_UNDEFINED, .simple = true};
}

static struct rule read_cfa(const struct cfi_reader *reader)
{
    const struct stated_row *stated = &reader->state.row;
    const Dwarf_Op sum = {DW_OP_bregx, stated->cfa.value, .number2 = stated->cfa_offset};
    if (stated->cfa.kind == STATED_REGISTER)
        return make_rule(reader, RULE_VALUE, &sum, 1);
    return stated->cfa.kind == STATED_VALUE_EXPRESSION
               ? read_expression(reader, &stated->cfa, false)
               : (struct rule){0};
}

static unsigned rare_forms(const struct cfi_state *state)
{
    const struct cfi_entry *entry = &state->entry;
    const char *letters = entry->cie.augmentation;
    const uint8_t *length = (const uint8_t *)state->section->data->d_buf + entry->offset;
    uint8_t version = letters[-1];
    unsigned usual = state->section->eh_frame ? DW_EH_PE_pcrel | DW_EH_PE_sdata4 : DW_EH_PE_absptr;
    return (memcmp(length, "\xff\xff\xff\xff", 4) == 0 ? FORM_64_BIT : 0) |
           (entry->encoding != usual ? FORM_ENCODING : 0) |
           (letters[strspn(letters, "zPLRSBG")] ? FORM_AUGMENTATION : 0) |
           (entry->has_rare_pointer ? FORM_POINTER : 0) |
           (state->section->eh_frame && version > 3 ? FORM_VERSION : 0);
}

bool cfi_reader_open(struct cfi_reader *reader, struct elf_file *file, uint64_t address)
{
    struct cfi_row *row = &reader->row;
    const struct cfi_state *state = &reader->state;
    const Dwarf_CIE *cie = &state->entry.cie;
    if (cfi_state_at(file, address, &reader->state) != CFI_FOUND)
        return false;
    reader->file = file;
    reader->arch = file->arch;
    reader->done = 0;
    row->start = state->start;
    row->end = state->end;
    row->debug_frame = !state->section->eh_frame;
    row->signal_frame = strchr(cie->augmentation, 'S');
    row->return_column =
        arch_register_by_dwarf(file->arch, (int)MIN(cie->return_address_register, INT_MAX));
    row->rare_opcodes = state->rare_opcodes;
    row->rare_forms = rare_forms(state);
    row->encoding = state->entry.encoding;
    row->cfa = row->signing = (struct rule){0};
    row->cfa = read_cfa(reader);
    return true;
}

const struct rule *cfi_reader_rule(struct cfi_reader *reader, int index)
{
    const struct arch *arch = reader->arch;
    struct rule *rule = &reader->row.rules[index];
    if (reader->done & REGISTER_BIT(index))
        return rule;
    reader->done |= REGISTER_BIT(index);
    *rule = read_rule(reader, &reader->state.row.rules[index],
                      index == arch->pc ? reader->row.return_column : index);
    /* By convention the CFA is the caller's sp, unless a rule says otherwise. */
    if (index == arch->sp && rule->count == 0)
        *rule = make_rule(reader, RULE_VALUE, &cfa_operation, 1);
    return rule;
}

static void free_rules(struct cfi_row *row, uint64_t registers)
{
    g_free(row->cfa.operations);
    g_free(row->signing.operations);
    FOR_EACH_REGISTER (index, registers)
        g_free(row->rules[index].operations);
}

void cfi_reader_close(struct cfi_reader *reader)
{
    free_rules(&reader->row, reader->done);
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
    reader.row.signing = read_rule(&reader, &reader.state.row.signing, NO_REGISTER);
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

enum cfi_status cfi_status_at(struct elf_file *file, uint64_t address, uint8_t *opcode)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    struct cfi_state state = {0};
    enum cfi_status status = cfi_state_at(file, address, &state);
    *opcode = state.last_opcode;
    return status;
}
