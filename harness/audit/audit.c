/*
 * Each FDE is proved from its start. An instruction can be reached from several entries, and is
 * wrong if it is wrong from any. Functions go first, since they reach their cold parts with the
 * real frame. A part that is then proved by itself only fills in what they left unreached.
 */
#include "harness/audit/marks.h"

#include "unwind/code/part.h"

#define MAX_CODE_SIZE (UINT64_C(256) << 20)
#define BUDGET_PER_BYTE 16 /* a glibc needs about 1 */
#define LEAST_BUDGET (1 << 22)

struct mark *audit_mark(const struct audit *audit, uint64_t address)
{
    unsigned i = 0;
    FOR_EACH (const struct stretch, range, audit->lone.ranges) {
        struct mark *marks = audit->marks->pdata[i++];
        if (address >= range->start && address < range->end)
            return &marks[(address - range->start) / audit->lone.file->arch->instruction_alignment];
    }
    return NULL;
}

enum conclusion audit_conclusion(const struct audit *audit, uint64_t address)
{
    const struct mark *mark = audit_mark(audit, address);
    return mark ? mark->conclusion : FOUND_NO_CODE;
}

uint64_t audit_entry(const struct audit *audit, uint64_t address)
{
    const struct wrong_instruction *wrong =
        g_hash_table_lookup(audit->wrong, GSIZE_TO_POINTER(address));
    return wrong ? wrong->entry : 0;
}

static enum cause cause_of(const struct arch *arch, const struct finding *finding)
{
    if (finding->outermost)
        return CAUSE_RETURN_ADDRESS_UNDEFINED;
    if (finding->wrong >> arch->sp & 1)
        return CAUSE_WRONG_CFA;
    if (finding->wrong >> arch->pc & 1)
        return CAUSE_WRONG_RETURN_ADDRESS_RULE;
    return finding->wrong ? CAUSE_WRONG_REGISTER_RULE : CAUSE_WRONG_SIGNING_STATE;
}

static void note(struct audit *audit, uint64_t entry, const struct finding *finding,
                 bool only_fills)
{
    const struct arch *arch = audit->lone.file->arch;
    struct mark *mark = audit_mark(audit, finding->address), *rest;
    bool malformed = finding->malformed;
    enum conclusion conclusion = malformed ? FOUND_WRONG : finding->conclusion;
    if (!mark || (only_fills && mark->conclusion > FOUND_NO_CODE) ||
        conclusion < mark->conclusion ||
        (conclusion == mark->conclusion && (conclusion != FOUND_UNREACHED || mark->doubt)))
        return;
    *mark = (struct mark){conclusion, conclusion == FOUND_RIGHT ? 0 : finding->doubt};
    for (unsigned at = 0; (at += arch->instruction_alignment) < finding->size;)
        if ((rest = audit_mark(audit, finding->address + at)) && !rest->conclusion)
            rest->conclusion = FOUND_NO_CODE;
    if (conclusion == FOUND_WRONG)
        g_hash_table_insert(audit->wrong, GSIZE_TO_POINTER(finding->address),
                            NEW(struct wrong_instruction, entry,
                                malformed ? CAUSE_MALFORMED_CFI : cause_of(arch, finding)));
}

static void prove(struct audit *audit, uint64_t entry, bool only_fills)
{
    if (audit->budget < 0)
        return note(audit, entry, &(struct finding){entry, .doubt = DOUBT_TOO_LARGE}, only_fills);
    g_autoptr(proof) proof = proof_new(&audit->lone.program, entry, PROVE_ALL);
    audit->budget -= (int64_t)proof->cost;
    only_fills &= !proof->is_called;
    FOR_EACH (const struct finding, finding, proof->findings)
        if (!only_fills || (finding->address >= proof->start && finding->address < proof->end))
            note(audit, entry, finding, only_fills);
    g_array_append_vals(audit->misentered, proof->misentered->data, proof->misentered->len);
}

/* Assembly often has several functions under one FDE. */
static void prove_other_entries(struct audit *audit, uint64_t start, uint64_t end)
{
    for (uint64_t at = start; at < end; at += audit->lone.file->arch->instruction_alignment) {
        const struct symbol *symbol =
            audit_conclusion(audit, at) <= FOUND_NO_CODE ? symbol_at(audit->lone.file, at) : NULL;
        if (symbol && symbol->start == at && at != start && !symbol->stub)
            prove(audit, at, true);
    }
}

static void prove_all(struct audit *audit, bool functions)
{
    for (struct stretch next = {0}; next_stretch(&audit->lone, &next);) {
        g_autofree struct claim *first =
            audit->budget < 0 ? NULL : claim_new(&audit->lone.program, next.start);
        if (next.has_fde &&
            functions == (first && claim_is_for_entry(audit->lone.file->arch, first)))
            prove(audit, next.start, !functions);
        if (next.has_fde && !functions)
            prove_other_entries(audit, next.start, next.end);
    }
}

/* Such a function's rows are right for its callers, and can't be for what jumps to it. */
static void doubt_misentered(struct audit *audit)
{
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    uint64_t start, end;
    struct mark *mark;
    FOR_EACH (const uint64_t, target, audit->misentered) {
        if (!program_fde(&audit->lone.program, *target, &start, &end) ||
            !g_hash_table_add(done, GSIZE_TO_POINTER(start)))
            continue;
        for (uint64_t at = start; at < end && (mark = audit_mark(audit, at));
             at += audit->lone.file->arch->instruction_alignment)
            if (mark->conclusion == FOUND_RIGHT)
                *mark = (struct mark){FOUND_UNDECIDED, DOUBT_UNKNOWN_ENTRY};
    }
}

struct audit *audit_new(struct elf_file *file, GError **error)
{
    g_autoptr(audit) audit = NEW(struct audit, .marks = g_ptr_array_new_with_free_func(g_free),
                                 .misentered = g_array_new(false, false, sizeof(uint64_t)),
                                 .wrong = g_hash_table_new_full(NULL, NULL, NULL, g_free));
    uint64_t room = MAX_CODE_SIZE;
    lone_file_init(&audit->lone, file);
    FOR_EACH (const struct stretch, range, audit->lone.ranges) {
        uint64_t size = range->end - range->start;
        if (size > room)
            return fail_null(error, STATUS_BAD_INPUT, "has more than %" PRIu64 " MiB of code",
                             MAX_CODE_SIZE >> 20);
        room -= size;
        g_ptr_array_add(audit->marks,
                        g_new0(struct mark, size / file->arch->instruction_alignment + 1));
    }
    audit->budget = LEAST_BUDGET + BUDGET_PER_BYTE * (int64_t)(MAX_CODE_SIZE - room);
    prove_all(audit, true);
    prove_all(audit, false);
    doubt_misentered(audit);
    return g_steal_pointer(&audit);
}

void audit_free(void *argument)
{
    struct audit *audit = argument;
    g_ptr_array_unref(audit->marks);
    g_array_unref(audit->misentered);
    g_hash_table_unref(audit->wrong);
    lone_file_clear(&audit->lone);
    g_free(audit);
}
