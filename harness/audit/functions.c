/* Divides the code into functions, and gives each its verdict. */
#include "harness/audit/marks.h"

#define DOUBT_NAME(id, name, words) name,
static const char *const doubt_names[] = {DOUBTS(DOUBT_NAME)};

/* A function with no symbol is named by where it starts. */
static const char *name_of(struct audit *audit, uint64_t start, uint64_t address)
{
    const struct symbol *symbol = symbol_at(audit->lone.file, address);
    return symbol ? intern_text(symbol->name) : intern_printf("0x%" PRIx64, start);
}

static void add_fault(struct audit *audit, struct audited_file *out, unsigned first, uint64_t start,
                      uint64_t address)
{
    const struct wrong_instruction *wrong =
        g_hash_table_lookup(audit->wrong, GSIZE_TO_POINTER(address));
    const char *name = name_of(audit, start, address);
    struct fault *fault = NULL;
    for (unsigned i = list_length(out->faults); i-- > first && !fault;) {
        struct fault *earlier = out->faults->pdata[i];
        if (earlier->function != name)
            break;
        fault = earlier->cause == wrong->cause ? earlier : NULL;
    }
    if (!fault)
        fault = LIST_ADD(&out->faults, struct fault, name, address, .cause = wrong->cause);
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
        LIST_ADD(&out->undecided_functions, struct open_function, name_of(audit, start, doubted_at),
                 doubted_at, doubt_names[doubted->doubt]);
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
                 name_of(audit, gap->start, gap->start), .address = gap->start);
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
            describe_gap(audit, &next, out);
    }
}
