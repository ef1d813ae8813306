/*
 * Holds `audit` against the cfi column, at every instruction that runs.
 *
 *   audit-against-runs [--arch A,..] [--profile P,..] [--every N] [--random N]
 *   audit-against-runs [--wrong] RECORDING...
 *
 * It prints a line for each instruction on which the two contradict each other, then the counts,
 * and exits with 1 if there was any. An instruction is right for the column if it was so at every
 * snapshot. A file is audited once, however many recordings have it.
 */
#include "harness/audit/account.h"
#include "harness/judge/rows.h"
#include "harness/recording/reader.h"
#include "harness/suite/matrix.h"
#include "harness/suite/random.h"
#include "harness/support/cleanup.h"
#include "harness/support/process.h"

static char **arch_lists, **profile_lists;
static gboolean lists_wrong;
static int every = 1, random_count = 100;

static const GOptionEntry entries[] = {
    {"arch", 0, 0, G_OPTION_ARG_STRING_ARRAY, &arch_lists, "Only these architectures", "A,.."},
    {"profile", 0, 0, G_OPTION_ARG_STRING_ARRAY, &profile_lists, "Only these profiles", "P,.."},
    {"every", 0, 0, G_OPTION_ARG_INT, &every, "Only every Nth pair of a case and a profile", "N"},
    {"random", 0, 0, G_OPTION_ARG_INT, &random_count, "Csmith programs, from seed 1 (100)", "N"},
    {"wrong", 0, 0, G_OPTION_ARG_NONE, &lists_wrong, "List what both find wrong too", NULL},
    {0},
};

/* Each Csmith program is built in one of these, in turn. */
static char *random_profiles[] = {"O0,O2,fp,Os,O3-lto", NULL};

struct seen {
    uint64_t tested, wrong; /* registers */
    bool fails, in_callee;
    const char *recording; /* the first that failed it, or else the first that ran it */
};

struct binary {
    struct elf_file *file;
    GHashTable *seen; /* by address */
};

struct counts {
    uint64_t both_right, both_wrong, undecided, untested, accused, passed;
};

static void binary_free(void *argument)
{
    struct binary *binary = argument;
    elf_file_unref(binary->file);
    g_hash_table_unref(binary->seen);
    g_free(binary);
}

struct gathering {
    GHashTable *by_image, *by_file; /* struct binary; the second is for one recording */
    const char *name;               /* of the recording at hand */
    unsigned recordings;
};

static void gathering_init(struct gathering *gathering)
{
    *gathering =
        (struct gathering){g_hash_table_new_full(g_bytes_hash, g_bytes_equal, NULL, binary_free),
                           .by_file = g_hash_table_new(NULL, NULL)};
}

static void gathering_clear(struct gathering *gathering)
{
    g_hash_table_unref(gathering->by_image);
    g_hash_table_unref(gathering->by_file);
}
AUTO_CLEARED(gathering, gathering_clear)

static struct binary *binary_of(struct gathering *gathering, struct elf_file *file)
{
    struct binary *binary = g_hash_table_lookup(gathering->by_file, file);
    if (!binary && !(binary = g_hash_table_lookup(gathering->by_image, file->image))) {
        binary =
            NEW(struct binary, elf_file_ref(file), g_hash_table_new_full(NULL, NULL, NULL, g_free));
        g_hash_table_insert(gathering->by_image, file->image, binary);
    }
    g_hash_table_insert(gathering->by_file, file, binary);
    return binary;
}

/* Zeros are everywhere, so one that is still in a register doesn't show that it was left alone. */
static uint64_t unchanged_zeros(const struct replay *replay, const struct row_check *check)
{
    const struct arch *arch = replay->snapshot.arch;
    const struct frame *frame = replay_frame(replay, check->level);
    uint64_t zeros = 0;
    FOR_EACH_REGISTER (index, (arch->callee_saved | arch->saved_floats) & frame->valid)
        if (check->row->rules[index].kind < RULE_SAVED_AT && !frame->registers[index])
            zeros |= REGISTER_BIT(index);
    return zeros;
}

static void gather_row(struct gathering *gathering, const struct replay *replay, size_t level)
{
    struct row_check check = check_row(replay, level);
    uint64_t address = checked_instruction(replay, level);
    const struct module *module = module_at(replay->snapshot.modules, address);
    /* A tracer's stub is entered by a return, which is the program's doing and not the row's. */
    if (!module || !check.judged || !check.row ||
        replay_amendment(replay, level + 1)->flags & REDIRECTED)
        return;
    GHashTable *all = binary_of(gathering, module->file)->seen;
    void *key = GSIZE_TO_POINTER(address - module->bias);
    struct seen *seen = g_hash_table_lookup(all, key);
    if (!seen)
        g_hash_table_insert(all, key, seen = g_new0(struct seen, 1));
    if (!seen->recording || (!seen->fails && row_check_fails(&check)))
        seen->recording = gathering->name;
    seen->tested |= ~(check.untested | unchanged_zeros(replay, &check));
    seen->wrong |= check.wrong;
    seen->fails |= row_check_fails(&check);
    seen->in_callee |= level > 0;
}

static bool gather(struct gathering *gathering, const char *name, const char *path, GError **error)
{
    g_autoptr(reader) reader = reader_open(path, error);
    gathering->name = name;
    gathering->recordings++;
    g_hash_table_remove_all(gathering->by_file);
    for (struct batch *batch; reader && !*error && (batch = reader_next(reader, error));
         batch_free(batch)) {
        g_auto(replay) replay;
        replay_init(&replay, reader->arch, batch);
        while (batch->truth && replay_next(&replay, error))
            for (size_t level = 0; !replay.truth.unjudged && level <= meets_callers_row(&replay);
                 level++)
                gather_row(gathering, &replay, level);
    }
    return !*error;
}

/* The slot of a register that is about to be saved may still have its value, from an earlier call.
 */
static uint64_t saved_next(struct audit *audit, uint64_t address)
{
    struct instruction next;
    const struct transfer *transfer = &next.transfer;
    uint64_t saved = 0, written = 0;
    for (; program_decode(&audit->lone.program, address, &next) && next.class == INSTRUCTION_PLAIN;
         address += next.size, written |= next.writes)
        for (int i = 0; transfer->store && i < transfer->count; i++)
            if (transfer->registers[i] != NO_REGISTER)
                saved |= REGISTER_BIT(transfer->registers[i]) & ~written;
    return saved;
}

/* The column can't speak of a register that isn't given back, or of a signature that is absent. */
static bool was_tested(struct audit *audit, uint64_t address, const struct seen *seen)
{
    g_autoptr(account) account = account_new(audit, address);
    const struct finding *finding = account->finding;
    const struct arch *arch = audit->lone.file->arch;
    if (finding->wrong >> arch->sp & 1)
        return seen->tested >> arch->sp & 1;
    if (!finding->wrong)
        return !account->claim || account->claim->signing != SAYS_SIGNED;
    uint64_t stale = 0;
    FOR_EACH_REGISTER (index, account->claim ? saved_next(audit, address) : 0)
        if (account->claim->layout.registers[index].origin == ORIGIN_SLOT &&
            value_is_initial(finding->layout->registers[index], (int)index))
            stale |= REGISTER_BIT(index);
    return finding->wrong & seen->tested & ~stale && (!finding->only_in_callee || seen->in_callee);
}

static uint64_t *count_for(struct counts *counts, struct audit *audit, uint64_t address,
                           const struct seen *seen)
{
    switch (audit_conclusion(audit, address)) {
    case FOUND_RIGHT:
        return seen->fails ? &counts->passed : &counts->both_right;
    case FOUND_WRONG:
        return seen->fails                        ? &counts->both_wrong
               : was_tested(audit, address, seen) ? &counts->accused
                                                  : &counts->untested;
    default:
        return &counts->undecided;
    }
}

static void compare(void *unused, void *argument, void *totals)
{
    const struct binary *binary = argument;
    struct counts *counts = totals;
    g_autoptr(audit) audit = audit_new(binary->file, NULL);
    GHashTableIter all;
    void *key, *seen;
    (void)unused;
    for (g_hash_table_iter_init(&all, binary->seen); g_hash_table_iter_next(&all, &key, &seen);) {
        uint64_t address = GPOINTER_TO_SIZE(key), *count = count_for(counts, audit, address, seen);
        const struct symbol *symbol = symbol_at(binary->file, address);
        ++*count;
        if (count == &counts->both_wrong && lists_wrong)
            printf("wrong\t%s\t0x%" PRIx64 "\n", binary->file->name, address);
        if (count == &counts->accused || count == &counts->passed)
            printf("%s: %s %s %s 0x%" PRIx64 " (wrong registers 0x%" PRIx64 ")\n",
                   count == &counts->accused ? "accused" : "passed",
                   ((struct seen *)seen)->recording, binary->file->name,
                   symbol ? symbol->name : "-", address, ((struct seen *)seen)->wrong);
    }
}

/* Returns false if the two contradict each other. */
static bool print_counts(const char *title, const struct gathering *gathering)
{
    struct counts counts = {0};
    g_hash_table_foreach(gathering->by_image, compare, &counts);
    printf("%s: %u recordings, %" PRIu64 " right, %" PRIu64 " wrong, %" PRIu64
           " undecided, %" PRIu64 " untestable, %" PRIu64 " falsely accused, %" PRIu64
           " falsely passed\n",
           title, gathering->recordings, counts.both_right, counts.both_wrong, counts.undecided,
           counts.untested, counts.accused, counts.passed);
    (void)fflush(stdout);
    return !counts.accused && !counts.passed;
}

static bool run_job(struct gathering *gathering, const struct job *job, struct tools *tools,
                    GError **error)
{
    const char *name =
        intern_printf("%s/%s/%s", job->arch->name, job->test_case->name, job->profile->name);
    bool is_random = g_str_has_prefix(job->test_case->name, RANDOM_PREFIX);
    g_autofree char *reason = skip_reason(job->arch, job->test_case, job->profile);
    g_autoptr(GPtrArray) components = arguments_new();
    if (reason)
        return true;
    add_guest_components(components, job->arch, job->profile);
    if (is_random)
        components_add(components, "csmith", NULL);
    if (!tools_set_up(tools, components, error))
        return false;
    if (compiler_skip_reason(tools, job->arch, job->profile))
        return true;
    g_autofree char *directory = scratch_directory(error);
    if (!directory)
        return false;
    g_autofree char *path = (is_random ? random_record : job_record)(
        job, &(struct guest_tools){.pinned = tools}, DEFAULT_GUEST_TIMEOUT, directory, error);
    bool fine = path && gather(gathering, name, path, error);
    remove_tree(directory);
    return fine || fail_in(error, "%s: ", name);
}

static GArray *plan(const GPtrArray *arches, const struct catalogue *catalogue,
                    const GPtrArray *programs, GError **error)
{
    g_autoptr(GPtrArray) profiles =
        choose_profiles(catalogue, profile_lists ? profile_lists : (char *[]){"all", NULL}, error);
    g_autoptr(GPtrArray) levels =
        profiles ? choose_profiles(catalogue, random_profiles, error) : NULL;
    if (!levels)
        return NULL;
    GArray *jobs = matrix_plan(arches, catalogue->cases, profiles, false);
    g_autoptr(GPtrArray) no_columns = g_ptr_array_new();
    matrix_shard(jobs, no_columns, 1, MAX(every, 1));
    FOR_EACH (const struct arch, arch, arches)
        for (unsigned i = 0; i < programs->len; i++)
            g_array_append_vals(
                jobs, &(struct job){arch, programs->pdata[i], levels->pdata[i % levels->len]}, 1);
    return jobs;
}

static bool run_matrix(GError **error)
{
    g_autoptr(GPtrArray) arches = choose_architectures(arch_lists, error);
    g_autoptr(catalogue) catalogue = arches ? catalogue_load(NULL, error) : NULL;
    g_autoptr(GPtrArray) programs =
        catalogue ? random_cases(1, MAX(random_count, 0), DEFAULT_RANDOM_LIMIT, error) : NULL;
    g_autoptr(GArray) jobs = programs ? plan(arches, catalogue, programs, error) : NULL;
    g_auto(tools) tools = {0};
    bool agree = true;
    FOR_EACH (const struct arch, arch, jobs ? arches : NULL) {
        g_auto(gathering) gathering;
        gathering_init(&gathering);
        FOR_EACH (const struct job, job, jobs)
            if (job->arch == arch && !run_job(&gathering, job, &tools, error))
                return false;
        agree &= print_counts(arch->name, &gathering);
    }
    return agree;
}

static bool read_recordings(char **paths, GError **error)
{
    g_auto(gathering) gathering;
    gathering_init(&gathering);
    for (; *paths; paths++)
        if (!gather(&gathering, *paths, *paths, error))
            return false;
    return print_counts("in all", &gathering);
}

int main(int count, char **words)
{
    g_autoptr(GOptionContext) options = g_option_context_new("[RECORDING...]");
    g_autoptr(GError) error = NULL;
    cleanup_install();
    g_option_context_add_main_entries(options, entries, NULL);
    bool agree = g_option_context_parse(options, &count, &words, &error) &&
                 (count > 1 ? read_recordings(words + 1, &error) : run_matrix(&error));
    if (error)
        (void)fprintf(stderr, "audit-against-runs: %s\n", error->message);
    return error ? STATUS_BAD_INPUT : !agree;
}
