/*
 * Holds `audit` against the cfi column, at every instruction that ran in some recordings.
 *
 *   audit-against-runs <PATHS
 *
 * Each line of input names a recording, which is deleted once it has been read. It prints a line
 * for each instruction on which the two contradict each other, then the counts, and exits with 1 if
 * there was any. An instruction is right for the column if it was so at every snapshot.
 */
#include "harness/audit/account.h"
#include "harness/judge/rows.h"
#include "harness/recording/reader.h"

#include <unistd.h>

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
    const char *path;
};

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
        seen->recording = intern_text(gathering->path);
    seen->tested |= ~check.untested;
    seen->wrong |= check.wrong;
    seen->fails |= row_check_fails(&check);
    seen->in_callee |= level > 0;
}

static bool gather(struct gathering *gathering, GError **error)
{
    g_autoptr(reader) reader = reader_open(gathering->path, error);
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
    return finding->wrong & seen->tested && (!finding->only_in_callee || seen->in_callee);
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
        if (count == &counts->accused || count == &counts->passed)
            printf("%s: %s %s %s 0x%" PRIx64 " (wrong registers 0x%" PRIx64 ")\n",
                   count == &counts->accused ? "accused" : "passed",
                   ((struct seen *)seen)->recording, binary->file->name,
                   symbol ? symbol->name : "-", address, ((struct seen *)seen)->wrong);
    }
}

int main(void)
{
    g_autoptr(GHashTable) by_image =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, NULL, binary_free);
    g_autoptr(GHashTable) by_file = g_hash_table_new(NULL, NULL);
    g_autoptr(GError) error = NULL;
    g_autofree char *line = NULL;
    struct counts counts = {0};
    for (size_t size = 0; getline(&line, &size, stdin) > 0; unlink(line)) {
        if (!gather(&(struct gathering){by_image, by_file, g_strchomp(line)}, &error)) {
            (void)fprintf(stderr, "audit-against-runs: %s\n", error->message);
            return STATUS_BAD_INPUT;
        }
    }
    g_hash_table_foreach(by_image, compare, &counts);
    printf("%" PRIu64 " right, %" PRIu64 " wrong, %" PRIu64 " undecided, %" PRIu64
           " untestable, %" PRIu64 " falsely accused, %" PRIu64 " falsely passed\n",
           counts.both_right, counts.both_wrong, counts.undecided, counts.untested, counts.accused,
           counts.passed);
    return counts.accused || counts.passed;
}
