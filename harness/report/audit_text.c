#include "harness/report/audit_text.h"

#include "harness/names/functions.h"
#include "harness/report/summary.h"

#define MAX_FAULTS_SHOWN 12
#define MAX_NAMES_SHOWN 4

#define DOUBT_WORDS(id, name, words) {name, words},
static const struct {
    const char *name, *words;
} doubts[] = {DOUBTS(DOUBT_WORDS)};

static void print_counts(const char *title, const struct audited_file *file)
{
    print_line(file->wrong ? COLOUR_BOLD : COLOUR_NONE,
               "%s: %" PRIu64 " function%s: %" PRIu64 " right, %" PRIu64 " wrong, %" PRIu64
               " undecided, %" PRIu64 " without CFI",
               title, file->functions, file->functions == 1 ? "" : "s", file->right, file->wrong,
               file->undecided, file->without_cfi);
}

static void print_names(const char *title, const GPtrArray *functions)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(functions->len, MAX_NAMES_SHOWN); i++) {
        const struct open_function *open = functions->pdata[i];
        g_string_append_printf(names, "%s%s", i ? ", " : "",
                               name_within(open->function, open->name, SCREEN_WIDTH / 2));
    }
    if (functions->len > MAX_NAMES_SHOWN)
        g_string_append_printf(names, " and %u more", functions->len - MAX_NAMES_SHOWN);
    print_line(COLOUR_NONE, "  %s: %s", title, names->str);
}

static void print_faults(const struct audited_file *file, const struct cell *cell)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    bool counts = cell->status == CELL_FAIL && !cell->changes;
    for (unsigned i = 0; i < MIN(list_length(file->faults), MAX_FAULTS_SHOWN); i++) {
        const struct fault *fault = file->faults->pdata[i];
        print_line(counts ? COLOUR_RED : COLOUR_YELLOW,
                   "  %s in %s: %" PRIu64 " instruction%s from 0x%" PRIx64,
                   cause_names[fault->cause],
                   name_within(fault->function, fault->name, MAX_FUNCTION_WIDTH),
                   fault->instructions, fault->instructions == 1 ? "" : "s", fault->address);
    }
    if (list_length(file->faults) > MAX_FAULTS_SHOWN)
        printf("  and %u more faults, which --json lists\n", file->faults->len - MAX_FAULTS_SHOWN);
    if (cell->changes) {
        add_reason_and_changes(lines, cell, 0);
        print_line(cell->allowed ? COLOUR_GREEN : COLOUR_RED,
                   "  %s against the baseline:", status_names[cell->status]);
    } else if (file->faults && !counts) {
        printf("  These don't set the status: %s.\n",
               cell->elsewhere ? "--module leaves the file out" : "the baseline has them");
    }
    FOR_EACH (const char, line, lines)
        print_line(COLOUR_NONE, "    %s", line);
}

void print_audited(const struct audited_file *file, const struct cell *cell)
{
    print_counts(intern_printf("%s %s", file->arch, file->path), file);
    print_faults(file, cell);
    g_autoptr(groups) reasons =
        group_by(file->undecided_functions, offsetof(struct open_function, reason));
    FOR_EACH (const struct group, reason, reasons->all)
        print_names(intern_printf("undecided (%s)", reason->name), reason->items);
    if (file->functions_without_cfi)
        print_names("without CFI", file->functions_without_cfi);
    if (file->stubs)
        printf("  not counted: %" PRIu64 " of the linker's stubs, which have no CFI\n",
               file->stubs);
}

bool print_open_function(const struct audited_file *file, const char *name)
{
    bool found = false;
    FOR_EACH (const struct open_function, open, file->undecided_functions)
        for (size_t i = 0; i < G_N_ELEMENTS(doubts); i++)
            if (g_str_equal(doubts[i].name, open->reason) &&
                is_called(open->function, open->name, name) && (found = true))
                print_line(COLOUR_NONE, "%s is undecided at 0x%" PRIx64 " (%s): %s.", open->name,
                           open->address, open->reason, doubts[i].words);
    FOR_EACH (const struct open_function, open, file->functions_without_cfi)
        if (is_called(open->function, open->name, name) && (found = true))
            print_line(COLOUR_NONE, "%s has no CFI from 0x%" PRIx64 ".", open->name, open->address);
    return found;
}

void print_audit_totals(const GPtrArray *files)
{
    struct audited_file sum = {0};
    unsigned count = 0;
    FOR_EACH (const struct audited_file, file, files) {
        count += !file->error;
        sum.functions += file->functions;
        sum.right += file->right;
        sum.wrong += file->wrong;
        sum.undecided += file->undecided;
        sum.without_cfi += file->without_cfi;
    }
    if (count > 1)
        print_counts(intern_printf("In all, %u files", count), &sum);
}
