/*
 * Each FDE is proved from its start. An instruction can be reached from several entries, and is
 * wrong if it is wrong from any. Functions go first, since they reach their cold parts with the
 * real frame. A part that is then proved by itself only fills in what they left unreached.
 */
#include "harness/audit/ranges.h"

#include "unwind/code/part.h"

#define CAUSE_MALFORMED_CFI CAUSE_NO_CFI //TEMP
#define CAUSE_WRONG_SIGNING_STATE CAUSE_UNSTATED_RULE //TEMP
#define MAX_CODE_SIZE (UINT64_C(512) << 20)

struct mark *audit_mark(const struct audit *audit, uint64_t address)
{
    FOR_EACH (const struct code_range, range, audit->ranges)
        if (address >= range->start && address < range->end)
            return &range->marks[(address - range->start) / audit->file->arch->instruction_alignment];
    return NULL;
}

enum outcome audit_outcome(const struct audit *audit, uint64_t address)
{
    const struct mark *mark = audit_mark(audit, address);
    return mark ? mark->outcome : OUTCOME_NO_CODE;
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

static void note(struct audit *audit, uint64_t entry, const struct finding *finding, bool only_fills)
{
    const struct arch *arch = audit->file->arch;
    struct mark *mark = audit_mark(audit, finding->address), *rest;
    uint8_t opcode;
    bool malformed = finding->outcome == OUTCOME_UNDECIDED && finding->doubt == DOUBT_UNREADABLE_ROW &&
                     cfi_status_at(audit->file, finding->address, &opcode) == CFI_MALFORMED;
    enum outcome outcome = malformed ? OUTCOME_WRONG : finding->outcome;
    if (!mark || (only_fills && mark->outcome > OUTCOME_NO_CODE) || outcome < mark->outcome ||
        (outcome == mark->outcome && (outcome != OUTCOME_UNREACHED || mark->doubt)))
        return;
    *mark = (struct mark){outcome, outcome == OUTCOME_RIGHT ? 0 : finding->doubt};
    for (unsigned at = 0; (at += arch->instruction_alignment) < finding->size;)
        if ((rest = audit_mark(audit, finding->address + at)) && !rest->outcome)
            rest->outcome = OUTCOME_NO_CODE;
    if (outcome == OUTCOME_WRONG)
        g_hash_table_insert(audit->wrong, GSIZE_TO_POINTER(finding->address),
                            NEW(struct wrong_instruction, entry,
                                malformed ? CAUSE_MALFORMED_CFI : cause_of(arch, finding)));
}

static void prove(struct audit *audit, uint64_t entry, bool only_fills)
{
    g_autoptr(proof) proof = proof_new(&audit->program, entry, PROVE_ALL);
    FOR_EACH (const struct finding, finding, proof->findings)
        if (!only_fills || (finding->address >= proof->start && finding->address < proof->end))
            note(audit, entry, finding, only_fills);
    FOR_EACH (const uint64_t, target, proof->framed)
        note(audit, entry,
             &(struct finding){*target, .outcome = OUTCOME_UNDECIDED, .doubt = DOUBT_UNKNOWN_ENTRY},
             only_fills);
}

/* Assembly often has several functions under one FDE. */
static void prove_other_entries(struct audit *audit, uint64_t start, uint64_t end)
{
    for (uint64_t at = start; at < end; at += audit->file->arch->instruction_alignment) {
        const struct symbol *symbol =
            audit_outcome(audit, at) <= OUTCOME_NO_CODE ? symbol_at(audit->file, at) : NULL;
        if (symbol && symbol->start == at && at != start && !symbol->stub)
            prove(audit, at, true);
    }
}

static void prove_range(struct audit *audit, const struct code_range *range, bool functions)
{
    const struct arch *arch = audit->file->arch;
    for (uint64_t at = range->start, start, end; at < range->end;) {
        if (!program_fde(&audit->program, at, &start, &end)) {
            at += arch->instruction_alignment;
            continue;
        }
        g_autofree struct claim *first = claim_new(&audit->program, start);
        if (functions == (first && claim_is_for_entry(arch, first)))
            prove(audit, start, !functions);
        if (!functions)
            prove_other_entries(audit, at, MIN(end, range->end));
        at = end;
    }
}

/* A damaged header may claim any size, but only what is loaded from the file can be code. */
static void add_range(struct audit *audit, uint64_t start, uint64_t size)
{
    const struct segment *segment = elf_file_segment(audit->file, start);
    if (!segment || !segment->executable || !size ||
        start % audit->file->arch->instruction_alignment)
        return;
    size = MIN(size, segment->address + segment->file_size - start);
    if (start + size > start)
        g_array_append_vals(audit->ranges, &(struct code_range){start, .end = start + size}, 1);
}

DEFINE_ORDER(by_start, struct code_range, item->start)

static uint64_t find_code(struct audit *audit)
{
    GArray *ranges = audit->ranges;
    GElf_Shdr header;
    uint64_t size = 0;
    unsigned kept = 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(audit->file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR &&
            header.sh_type != SHT_NOBITS)
            add_range(audit, header.sh_addr, header.sh_size);
    audit->has_sections = ranges->len;
    FOR_EACH (const struct segment, segment, audit->has_sections ? NULL : audit->file->segments)
        add_range(audit, segment->address, segment->file_size);
    g_array_sort(ranges, by_start);
    struct code_range *all = (struct code_range *)ranges->data;
    for (unsigned i = 0; i < ranges->len; i++) {
        if (kept && all[i].start <= all[kept - 1].end)
            all[kept - 1].end = MAX(all[kept - 1].end, all[i].end);
        else
            all[kept++] = all[i];
    }
    g_array_set_size(ranges, kept);
    FOR_EACH (const struct code_range, range, ranges)
        size += MIN(range->end - range->start, MAX_CODE_SIZE + 1);
    return size;
}

struct audit *audit_new(struct elf_file *file, GError **error)
{
    g_autoptr(audit) audit =
        NEW(struct audit, elf_file_ref(file), .module = {file->name, file->start, .end = file->end},
            .ranges = g_array_new(false, false, sizeof(struct code_range)),
            .wrong = g_hash_table_new_full(NULL, NULL, NULL, g_free));
    program_init(&audit->program, &(struct sw_target){.name = file->arch->name}, &audit->module, 1);
    audit->program.files[0] = elf_file_ref(file);
    if (find_code(audit) > MAX_CODE_SIZE)
        return fail_null(error, STATUS_BAD_INPUT, "has more than %" PRIu64 " MiB of code",
                         MAX_CODE_SIZE >> 20);
    FOR_EACH (struct code_range, range, audit->ranges)
        range->marks = g_new0(struct mark,
                              (range->end - range->start) / file->arch->instruction_alignment + 1);
    for (int functions = 1; functions >= 0; functions--)
        FOR_EACH (const struct code_range, range, audit->ranges)
            prove_range(audit, range, functions);
    return g_steal_pointer(&audit);
}

void audit_free(void *argument)
{
    struct audit *audit = argument;
    FOR_EACH (const struct code_range, range, audit->ranges)
        g_free(range->marks);
    g_array_unref(audit->ranges);
    g_hash_table_unref(audit->wrong);
    program_clear(&audit->program);
    elf_file_unref(audit->file);
    g_free(audit);
}
