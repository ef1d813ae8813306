/* Divides the code into functions, and gives each its verdict. */
#include "harness/names/functions.h"
#include "harness/audit/marks.h"

#define DOUBT_NAME(id, name, words) name,
static const char *const doubt_names[] = {DOUBTS(DOUBT_NAME)};

/* A function with no symbol is known by where it starts. */
static const char *symbol_of(struct audit *audit, uint64_t start, uint64_t address)
{
    const struct symbol *symbol = symbol_at(audit->lone.file, address);
    return symbol ? intern_text(symbol->name) : intern_printf("0x%" PRIx64, start);
}

static const char *name_of(struct audit *audit, uint64_t start, uint64_t address)
{
    const char *name = function_at(audit->lone.file, address).name;
    return name ? name : name_by_address(audit->lone.file, start);
}

static void add_fault(struct audit *audit, struct audited_file *out, unsigned first, uint64_t start,
                      uint64_t address)
{
    const struct wrong_instruction *wrong =
        g_hash_table_lookup(audit->wrong, GSIZE_TO_POINTER(address));
    const char *symbol = symbol_of(audit, start, address);
    struct fault *fault = NULL;
    for (unsigned i = list_length(out->faults); i-- > first && !fault;) {
        struct fault *earlier = out->faults->pdata[i];
        if (earlier->function != symbol)
            break;
        fault = earlier->cause == wrong->cause ? earlier : NULL;
    }
    if (!fault)
        fault = LIST_ADD(&out->faults, struct fault, symbol, address, .cause = wrong->cause,
                         name_of(audit, start, address));
    fault->instructions++;
    out->wrong_instructions++;
}

static void describe_fde(struct audit *audit, uint64_t start, uint64_t end,
                         struct audited_file *out)
{
    unsigned first = list_length(out->faults);
    const struct mark *doubted = NULL;
    uint64_t doubted_at = 0;
    for (uint64_t at = start; at < end; at += audit->lone.file->arch->instruction_alignment) {
        const struct mark *mark = audit_mark(audit, at);
        if (mark->conclusion == FOUND_WRONG) {
            add_fault(audit, out, first, start, at);
        } else if (mark->conclusion == FOUND_RIGHT) {
            out->right_instructions++;
        } else if (mark->conclusion != FOUND_NO_CODE) {
            out->undecided_instructions++;
            doubted_at = doubted ? doubted_at : at;
            doubted = doubted ? doubted : mark;
        }
    }
    bool wrong = list_length(out->faults) > first;
    out->functions++;
    ++*(wrong ? &out->wrong : doubted ? &out->undecided : &out->right);
    if (doubted && !wrong)
        LIST_ADD(&out->undecided_functions, struct open_function,
                 symbol_of(audit, start, doubted_at), doubted_at, doubt_names[doubted->doubt],
                 name_of(audit, start, doubted_at));
}

static void describe_gap(struct audit *audit, const struct stretch *gap, struct audited_file *out)
{
    bool is_code = false;
    for (uint64_t at = gap->start;
         at < gap->end && !is_code && (gap->symbol || audit->lone.has_sections);
         at += audit->lone.file->arch->instruction_alignment)
        is_code = audit_conclusion(audit, at) != FOUND_NO_CODE && is_control_at(&audit->lone, at);
    if (is_code && gap->symbol && gap->symbol->stub) {
        out->stubs++;
    } else if (is_code) {
        out->functions++;
        out->without_cfi++;
        LIST_ADD(&out->functions_without_cfi, struct open_function,
                 symbol_of(audit, gap->start, gap->start), gap->start, NULL,
                 name_of(audit, gap->start, gap->start));
    }
}

/* Go's own table divides code that has neither symbols nor FDEs. */
static void describe_gaps(struct audit *audit, struct stretch rest, struct audited_file *out)
{
    unsigned step = audit->lone.file->arch->instruction_alignment;
    for (struct stretch gap = rest; gap.start < rest.end; gap.start = gap.end) {
        uint64_t end = rest.symbol ? 0 : go_boundary_after(audit->lone.file, gap.start);
        gap.end = end > gap.start && end % step == 0 ? MIN(end, rest.end) : rest.end;
        describe_gap(audit, &gap, out);
    }
}

void audit_describe(struct audit *audit, GHashTable *names, struct audited_file *out)
{
    out->arch = audit->lone.file->arch->name;
    for (struct stretch next = {0}; next_stretch(&audit->lone, &next);) {
        if (names && next.symbol && !g_hash_table_contains(names, next.symbol->name))
            continue;
        if (next.has_fde)
            describe_fde(audit, next.start, next.end, out);
        else
            describe_gaps(audit, next, out);
    }
}
