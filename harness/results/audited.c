#include "harness/results/audited.h"

static const struct field fault_fields[] = {
    {"function", TEXT_AT(struct fault, function), REQUIRED},
    {"name", TEXT_AT(struct fault, name)},
    {"address", ADDRESS_AT(struct fault, address)},
    {"instructions", COUNT_AT(struct fault, instructions)},
    {"cause", ENUM_AT(struct fault, cause, cause_names), REQUIRED},
    {0},
};

static const struct field open_fields[] = {
    {"function", TEXT_AT(struct open_function, function), REQUIRED},
    {"name", TEXT_AT(struct open_function, name)},
    {"address", ADDRESS_AT(struct open_function, address)},
    {"reason", TEXT_AT(struct open_function, reason)},
    {0},
};

const struct field audited_fields[] = {
    {"path", TEXT_AT(struct audited_file, path), REQUIRED},
    {"arch", TEXT_AT(struct audited_file, arch)},
    {"error", TEXT_AT(struct audited_file, error)},
    {"functions", COUNT_AT(struct audited_file, functions)},
    {"right", COUNT_AT(struct audited_file, right)},
    {"wrong", COUNT_AT(struct audited_file, wrong)},
    {"undecided", COUNT_AT(struct audited_file, undecided)},
    {"without_cfi", COUNT_AT(struct audited_file, without_cfi)},
    {"stubs", COUNT_AT(struct audited_file, stubs)},
    {"right_instructions", COUNT_AT(struct audited_file, right_instructions)},
    {"wrong_instructions", COUNT_AT(struct audited_file, wrong_instructions)},
    {"undecided_instructions", COUNT_AT(struct audited_file, undecided_instructions)},
    {"faults", LIST_AT(struct audited_file, faults, struct fault, fault_fields), .noun = "fault"},
    {"undecided_functions",
     LIST_AT(struct audited_file, undecided_functions, struct open_function, open_fields),
     .noun = "function"},
    {"functions_without_cfi",
     LIST_AT(struct audited_file, functions_without_cfi, struct open_function, open_fields),
     .noun = "function"},
    {0},
};

/* Static functions may share a name, and a cell has one entry for each name and cause. */
static void add_mismatch(GPtrArray **list, GHashTable *known, const char *module,
                         const struct fault *fault)
{
    char *key = g_strdup_printf("%d %s", fault->cause, fault->function);
    struct mismatch *mismatch = g_hash_table_lookup(known, key);
    if (!mismatch)
        mismatch = LIST_ADD(list, struct mismatch,
                            {KIND_WRONG_ROW, cause_blame(fault->cause), fault->cause, module,
                             fault->function, fault->name},
                            .address = fault->address);
    g_hash_table_insert(known, key, mismatch);
    mismatch->snapshots = mismatch->instructions += fault->instructions;
}

struct cell *audited_cell(const struct audited_file *file, const char *name, bool sets_status)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *module = g_path_get_basename(name);
    struct cell *cell = NEW(struct cell, file->arch, intern_text(name), AUDIT_COLUMN,
                            .unwinder = AUDIT_COLUMN, .checked = true);
    cell->scores.snapshots = file->right_instructions + file->wrong_instructions;
    cell->scores.exact = file->right_instructions;
    FOR_EACH (const struct fault, fault, file->faults)
        add_mismatch(sets_status ? &cell->mismatches : &cell->elsewhere, known, intern_text(module),
                     fault);
    cell->status = cell_status_alone(cell);
    if (!cell->scores.snapshots) {
        cell->status = CELL_SKIP;
        cell->reason = file->undecided ? "no instruction could be decided" : "it has no CFI";
    }
    return cell;
}
