/* Divides the code into functions, and gives each its verdict. */
#include "harness/audit/ranges.h"

#include "unwind/code/part.h"

#define DOUBT_NAME(id, name, words) name,
static const char *const doubt_names[] = {DOUBTS(DOUBT_NAME)};

/* A function with no symbol is named by where it starts. */
static const char *name_of(struct audit *audit, uint64_t start, uint64_t address)
{
    const struct symbol *symbol = symbol_at(audit->file, address);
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

static void describe_fde(struct audit *audit, uint64_t start, uint64_t end, struct audited_file *out)
{
    unsigned first = list_length(out->faults);
    const struct mark *doubted = NULL;
    uint64_t doubted_at = 0;
    for (uint64_t at = start; at < end; at += audit->file->arch->instruction_alignment) {
        const struct mark *mark = audit_mark(audit, at);
        if (mark->outcome == OUTCOME_WRONG) {
            add_fault(audit, out, first, start, at);
        } else if (mark->outcome == OUTCOME_RIGHT) {
            out->right_instructions++;
        } else if (mark->outcome != OUTCOME_NO_CODE) {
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

/* Between functions, anything but padding has a call, a jump or a return in it. */
static bool shows_code(struct audit *audit, uint64_t address)
{
    struct instruction instruction;
    return audit_outcome(audit, address) != OUTCOME_NO_CODE &&
           program_decode(&audit->program, address, &instruction) &&
           instruction.class >= INSTRUCTION_BRANCH && instruction.class <= INSTRUCTION_SYSCALL;
}

/* Takes in all up to the next FDE or symbol, and returns where that is. */
static uint64_t describe_gap(struct audit *audit, uint64_t start, uint64_t limit,
                             struct audited_file *out)
{
    const struct symbol *symbol = symbol_at(audit->file, start);
    uint64_t at = start, unused;
    bool is_code = false;
    for (; at < limit && symbol_at(audit->file, at) == symbol &&
           !program_fde(&audit->program, at, &unused, &unused);
         at += audit->file->arch->instruction_alignment)
        is_code = is_code || ((symbol || audit->has_sections) && shows_code(audit, at));
    if (is_code && symbol && symbol->stub) {
        out->stubs++;
    } else if (is_code) {
        out->functions++;
        out->without_cfi++;
        LIST_ADD(&out->functions_without_cfi, struct open_function, name_of(audit, start, start),
                 .address = start);
    }
    return at;
}

void audit_describe(struct audit *audit, struct audited_file *out)
{
    out->arch = audit->file->arch->name;
    FOR_EACH (const struct code_range, range, audit->ranges) {
        for (uint64_t at = range->start, start, end; at < range->end; at = end) {
            if (program_fde(&audit->program, at, &start, &end))
                describe_fde(audit, at, MIN(end, range->end), out);
            else
                end = describe_gap(audit, at, range->end, out);
        }
    }
}
