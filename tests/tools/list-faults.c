/*
 * Audits files, and lists each place where a path passes from a right row to a wrong one.
 *
 *   list-faults PATH...
 *
 * Lines have tabs between their fields:
 *
 *   file   PATH FUNCTIONS RIGHT WRONG UNDECIDED WITHOUT_CFI
 *   fault  PATH NAME@START ADDRESS CAUSE AFTER
 *
 * AFTER says what the instruction before it on the path does. Faults of one origin mostly share it.
 */
#include "harness/audit/inputs.h"
#include "harness/audit/marks.h"
#include "harness/suite/catalogue.h"

static const char *deed_at(struct audit *audit, uint64_t address)
{
    const struct arch *arch = audit->lone.file->arch;
    struct instruction done;
    if (!address || !program_decode(&audit->lone.program, address, &done))
        return "entry";
    if (done.class != INSTRUCTION_PLAIN)
        return done.class == INSTRUCTION_CALL ? "call" : "jump";
    if (done.writes >> arch->sp & 1) {
        if (done.sum.destination != arch->sp || done.sum.source != arch->sp ||
            done.sum.index != NO_REGISTER)
            return "set-sp";
        return done.sum.addend > 0 ? "raise-sp" : "lower-sp";
    }
    if (done.formula.operation == OPERATION_SIGN || done.formula.operation == OPERATION_UNSIGN)
        return "signing";
    if (done.transfer.store)
        return "store";
    return done.transfer.count || done.transfer.floats[0] ? "load" : "other";
}

static void list_onsets(struct audit *audit, const char *path, uint64_t entry)
{
    g_autoptr(proof) proof = proof_new(&audit->lone.program, entry, PROVE_ALL);
    FOR_EACH (const struct finding, finding, proof->findings) {
        const struct wrong_instruction *wrong =
            g_hash_table_lookup(audit->wrong, GSIZE_TO_POINTER(finding->address));
        if (!wrong || wrong->entry != entry || audit_entry(audit, finding->from) == entry)
            continue;
        uint64_t start = program_entry(&audit->lone.program, finding->address);
        const struct symbol *symbol = symbol_at(audit->lone.file, finding->address);
        printf("fault\t%s\t%s@0x%" PRIx64 "\t0x%" PRIx64 "\t%s\t%s\n", path,
               symbol ? symbol->name : "", start, finding->address, cause_names[wrong->cause],
               deed_at(audit, finding->from));
    }
}

static void list_faults(void *failed, const struct audit_input *input)
{
    g_autoptr(GError) refusal = NULL;
    g_autoptr(audit) audit = input->file ? audit_new(input->file, &refusal) : NULL;
    if (!audit) {
        (void)fprintf(stderr, "list-faults: %s: %s\n", input->path,
                      (refusal ? refusal : input->refusal)->message);
        *(bool *)failed = true;
        return;
    }
    struct audited_file file = {0};
    audit_describe(audit, input->names, &file);
    printf("file\t%s\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\n",
           input->path, file.functions, file.right, file.wrong, file.undecided, file.without_cfi);
    fields_clear(&file, audited_fields);

    g_autoptr(GHashTable) entries = g_hash_table_new(NULL, NULL);
    GHashTableIter all;
    struct wrong_instruction *wrong;
    for (g_hash_table_iter_init(&all, audit->wrong);
         g_hash_table_iter_next(&all, NULL, (void **)&wrong);)
        if (g_hash_table_add(entries, GSIZE_TO_POINTER(wrong->entry)))
            list_onsets(audit, input->path, wrong->entry);
}

int main(int count, char **paths)
{
    g_autoptr(GPtrArray) arches = choose_architectures(NULL, NULL);
    g_auto(tools) tools = {0};
    bool failed = false;
    struct input_search search = {&tools, arches, NULL, list_faults, .data = &failed};
    for (int i = 1; i < count; i++)
        search_input(&search, paths[i], paths[i]);
    return failed ? STATUS_BAD_INPUT : 0;
}
