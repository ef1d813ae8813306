/*
 * The test of a library that unwinds its own process: the column's own replayer, and what its
 * worker would give that for each walk. unwind/reproducer/in_process.c stands in for the worker.
 */
#include "harness/export/test_parts.h"
#include "harness/support/process.h"
#include "harness/worker/replayer.h"

struct saving {
    const struct test *test;
    const char *directory;
    struct replayer *replayer;
    GArray *modules;
    GString *files, *parts; /* the rows of saved.c's tables */
    GHashTable *saved;      /* the descriptors that this walk already has */
    size_t walk;
};

/* A file is named by its content, so those that every walk has are written once. */
static bool save_bytes(const struct saving *saving, GString *rows, const void *bytes, size_t size,
                       uint64_t last, GError **error)
{
    g_autofree char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA1, bytes, size);
    g_autofree char *name = g_strdup_printf("files/%.12s", digest);
    g_string_append_printf(rows, "    {%zu, \"%s\", %zu, %" PRIu64 "},\n", saving->walk, name, size,
                           last);
    return write_test_file(saving->directory, name, bytes, size, error);
}

static bool save_descriptor(const struct saving *saving, uint64_t stored, GError **error)
{
    int descriptor = (int)le64toh(stored);
    if (stored == MAILBOX_NONE || !g_hash_table_add(saving->saved, GINT_TO_POINTER(descriptor)))
        return true;
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(descriptor, false, NULL);
    return file ? save_bytes(saving, saving->files, g_mapped_file_get_contents(file) ?: "",
                             g_mapped_file_get_length(file), descriptor, error)
                : fail(error, STATUS_BROKEN_TOOLS, "can't read a replayer's memory");
}

static bool save_descriptors(const struct saving *saving, const struct mailbox *mailbox,
                             GError **error)
{
    g_hash_table_remove_all(saving->saved);
    bool saved = save_descriptor(saving, mailbox->maps_file, error);
    for (size_t i = 0; saved && i < le64toh(mailbox->mapping_count); i++)
        saved = save_descriptor(saving, mailbox->mappings[i].file, error);
    for (size_t i = 0; saved && i < le64toh(mailbox->module_count); i++)
        saved = save_descriptor(saving, mailbox->modules[i].file, error) &&
                save_descriptor(saving, mailbox->modules[i].debug_file, error);
    return saved;
}

static bool save_mailbox(const struct saving *saving, const struct mailbox *mailbox, GError **error)
{
    const char *start = (const char *)mailbox;
    const struct {
        const void *from, *to;
    } parts[] = {
        {mailbox, mailbox->frames},
        {mailbox->frames + MAILBOX_FRAMES, mailbox->trace},
        {mailbox->mappings, mailbox->mappings + le64toh(mailbox->mapping_count)},
        {mailbox->modules, mailbox->modules + le64toh(mailbox->module_count)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        const char *from = parts[i].from, *to = parts[i].to;
        if (!save_bytes(saving, saving->parts, from, to - from, from - start, error))
            return false;
    }
    return true;
}

/* The test's QEMU may sign with other keys than the recording's did. */
static bool save_walk(void *argument, const struct replay *replay, GError **error)
{
    struct saving *saving = argument;
    struct snapshot snapshot = replay->snapshot;
    snapshot.modules = saving->modules;
    snapshot.stack_size =
        column_stack_size(saving->test->attempt->column, saving->test->options->stack_size);
    const struct mailbox *mailbox = replayer_prepare(
        saving->replayer, &(struct replay_request){&snapshot, .same_keys = false}, error);
    bool saved =
        mailbox && save_descriptors(saving, mailbox, error) && save_mailbox(saving, mailbox, error);
    saving->walk++;
    return saved;
}

static bool write_tables(const struct saving *saving, GError **error)
{
    g_autoptr(GString) source = g_string_new(NULL);
    g_autoptr(GArray) swaps = replayer_swaps(saving->replayer);
    g_autoptr(GPtrArray) command = replayer_command(saving->replayer);
    g_string_printf(source,
                    "#include \"saved.h\"\n\nconst bool fast_path = %s;\n\n"
                    "const struct saved_file saved_files[] = {\n%s    {0},\n};\n\n"
                    "const struct saved_part saved_parts[] = {\n%s    {0},\n};\n\n"
                    "const struct saved_swap saved_swaps[] = {\n",
                    saving->test->attempt->walk.fast_path ? "true" : "false", saving->files->str,
                    saving->parts->str);
    FOR_EACH (const struct swap, swap, swaps)
        g_string_append_printf(source, "    {0x%" PRIx64 ", 0x%" PRIx64 ", 0x%" PRIx64 "},\n",
                               swap->mask, swap->one, swap->other);
    g_string_append(source, "    {0},\n};\n\nconst char *const qemu_options[] = {");
    for (unsigned i = 1; i + 1 < command->len; i++) {
        append_c_string(source, command->pdata[i]);
        g_string_append(source, ", ");
    }
    g_string_append(source, "NULL};\n");
    return write_test_file(saving->directory, "saved.c", source->str, source->len, error);
}

static const char *replayer_fact(const struct test *test, const char *key)
{
    return tools_fact(test->options->tools, test->attempt->column->back_end,
                      test->position->reader->arch, key);
}

static bool write_saved(const struct test *test, const struct excerpt *excerpt,
                        const char *directory, GError **error)
{
    g_autoptr(GArray) modules = excerpt_modules(excerpt);
    g_autoptr(GString) files = g_string_new(NULL), parts = g_string_new(NULL);
    g_autoptr(GHashTable) saved = g_hash_table_new(NULL, NULL);
    struct replayer *replayer =
        replayer_new(test->position->reader->arch, replayer_fact(test, "emulator"),
                     replayer_fact(test, "adapter"), error);
    struct saving saving = {test, directory, replayer, modules, files, parts, saved, 0};
    return replayer && excerpt_for_each(excerpt, save_walk, &saving, error) &&
           write_tables(&saving, error);
}

static bool copy_sources(const char *directory, bool local, GError **error)
{
    const char *const sources[][2] = {
        {"unwind/reproducer/in_process.c", "adapter.c"},
        {"unwind/reproducer/saved.h", "saved.h"},
        {"unwind/replayer/main.c", "replayer.c"},
        {"unwind/replayer/modules.c", "modules.c"},
        {"unwind/replayer/replayer.h", "replayer.h"},
        {"unwind/replayer/mailbox.h", "mailbox.h"},
        {"unwind/replayer/flags", "flags"},
        {local ? "unwind/replayer/libunwind.c" : "unwind/replayer/backtrace.c",
         local ? "local.c" : "backtrace.c"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
        if (!copy_test_source(sources[i][0], directory, sources[i][1], error))
            return false;
    return !local || copy_test_source("unwind/reproducer/tree.sh", directory, "tree.sh", error);
}

static bool write_in_process(const struct test *test, const struct excerpt *excerpt,
                             const char *directory, GError **error)
{
    const struct column *column = test->attempt->column;
    g_autofree char *emulator = g_path_get_basename(replayer_fact(test, "emulator"));
    g_autofree char *settings =
        g_strdup_printf("library=%s\ntriplet=%s\nemulator=%s\n", column->back_end,
                        replayer_fact(test, "triplet"), emulator);
    /* The modules are among the saved files. */
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    struct excerpt bare = {excerpt->last, excerpt->earlier, none};
    return write_test_program(test, &bare, "unwind/reproducer/in-process.sh", directory, error) &&
           copy_sources(directory, g_str_equal(column->library, "libunwind"), error) &&
           write_saved(test, excerpt, directory, error) &&
           write_test_file(directory, "settings.sh", settings, strlen(settings), error);
}

const struct test_form in_process_test_form = {
    write_in_process,
    "    ./run.sh                             for libgcc, which is the compiler's\n"
    "    ./run.sh DIR [CONFIGURE_OPTION...]   for libunwind's source tree\n"
    "    ./run.sh libunwind.a                 for LLVM's, built for the target\n\n"
    "TARGET_CC and QEMU name the target's compiler and qemu-user, if they aren't\n"
    "those in settings.sh. backtrace.c or local.c has every call of the library.\n"
    "replayer.c and modules.c put the recorded program around it, from files/.\n"
    "snapshot.c has the true frames, and shows the registers.\n"};
