#include "harness/judge/modules.h"

#include "harness/support/names.h"
#include "unwind/code/proof.h"
#include "unwind/code/stretches.h"

/* By its file, and not by the name that it was run under, which may be a link's. */
static bool is_program(const struct reader *reader, const char *module)
{
    FOR_EACH (const struct elf_file, file, reader->files)
        if (g_str_equal(file->name, module) && !file->vdso && !elf_file_is_library(file))
            return true;
    return false;
}

static bool is_chosen(const struct judge_options *options, const struct reader *reader,
                      const char *module)
{
    return options->modules ? matches_any(options->modules, module) : is_program(reader, module);
}

static bool is_narrowed(const struct judge_options *options, const struct column *column)
{
    return options->narrows_status && (options->modules || column->origin == ORIGIN_JUDGE);
}

bool sets_status(const struct judge_options *options, const struct column *column,
                 const struct reader *reader, const struct mismatch_key *key)
{
    return !is_narrowed(options, column) ||
           (is_chosen(options, reader, key->module) &&
            (column->origin != ORIGIN_JUDGE || !is_stub_name(key->function)));
}

static bool has_run(const struct tally *tally, unsigned file, uint64_t address)
{
    return g_hash_table_contains(tally->instructions,
                                 GSIZE_TO_POINTER(file_instruction_key(file, address)));
}

/* Padding and data are told from instructions as `audit` tells them. */
static void count_function(struct lone_file *lone, const struct stretch *function,
                           const struct tally *tally, unsigned file, struct module_coverage *out)
{
    g_autoptr(proof) proof = function->has_fde || function->symbol
                                 ? proof_new(&lone->program, function->start, PROVE_ALL)
                                 : NULL;
    uint64_t count = 0, run = 0;
    bool has_control = false;
    struct instruction next;
    for (uint64_t at = function->start; at < function->end;) {
        const struct finding *finding = proof ? proof_finding(proof, at) : NULL;
        bool ran = has_run(tally, file, at),
             is_code = !finding || finding->conclusion != FOUND_NO_CODE;
        count += ran || is_code;
        run += ran;
        has_control = has_control || (is_code && is_control_at(lone, at));
        at += finding                                     ? finding->size
              : program_decode(&lone->program, at, &next) ? next.size
                                                          : function->end - at;
    }
    if (!run && !function->has_fde && !(has_control && (proof || lone->has_sections)))
        return;
    out->functions++;
    out->functions_run += run > 0;
    out->instructions += count;
    out->instructions_run += run;
}

static void add_coverage(struct cell *cell, const struct judge_options *options,
                         const struct reader *reader, const struct tally *tally)
{
    for (unsigned i = 0; i < reader->files->len; i++) {
        struct elf_file *file = reader->files->pdata[i];
        if (!is_chosen(options, reader, file->name))
            continue;
        struct module_coverage *coverage =
            LIST_ADD(&cell->coverage, struct module_coverage, .module = intern_text(file->name));
        g_auto(lone_file) lone;
        lone_file_init(&lone, file);
        for (struct stretch next = {0}; next_stretch(&lone, &next);)
            if (!next.symbol || !next.symbol->stub)
                count_function(&lone, &next, tally, i, coverage);
    }
}

void cell_narrow(struct cell *cell, const struct judge_options *options,
                 const struct column *column, const struct reader *reader,
                 const struct tally *tally)
{
    GPtrArray **lists[] = {&cell->mismatches, &cell->flaws};
    if (!is_narrowed(options, column) || !cell_is_judged(cell))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_autoptr(GPtrArray) all = g_steal_pointer(lists[i]);
        FOR_EACH (struct mismatch, fault, all)
            list_add(sets_status(options, column, reader, &fault->key) ? lists[i]
                                                                       : &cell->elsewhere,
                     fault);
    }
    cell->status = cell_status_alone(cell);
    if (column->origin == ORIGIN_JUDGE)
        add_coverage(cell, options, reader, tally);
}

bool check_modules_ran(const struct judge_options *options, const struct column *column,
                       const struct reader *reader, const struct tally *tally, GError **error)
{
    g_autoptr(groups) ran = groups_new();
    GHashTableIter instructions;
    void *key;
    if (!is_narrowed(options, column))
        return true;
    g_hash_table_iter_init(&instructions, tally->instructions);
    while (g_hash_table_iter_next(&instructions, &key, NULL)) {
        uint64_t number = file_of_instruction_key(GPOINTER_TO_SIZE(key));
        const struct elf_file *file =
            number < reader->files->len ? reader->files->pdata[number] : NULL;
        const char *name = file ? file->name : place_module_name((struct place){0});
        if (is_chosen(options, reader, name))
            return true;
        groups_add(ran, name, file);
    }
    g_autofree char *names = groups_names(ran);
    return !ran->all->len ||
           fail(error, STATUS_BAD_INPUT, "no instruction ran in %s; --module can name %s",
                options->modules ? "a module that --module matches" : "the program itself", names);
}
