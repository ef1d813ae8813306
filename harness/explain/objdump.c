/* The text of instructions, from the architecture's own objdump. */
#include "harness/explain/disassembly.h"

#include "harness/export/elf_bytes.h"
#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/process.h"
#include "harness/support/terminal.h"

#define OBJDUMP_SECONDS 60

/* TRIPLET-objdump, whatever the triplet's vendor and system. */
static char *find_in_directory(const char *path, const struct arch *arch)
{
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        if (!g_str_has_suffix(name, "-objdump"))
            continue;
        g_autofree char *processor = g_strndup(name, strcspn(name, "-"));
        g_autofree char *program = g_build_filename(path, name, NULL);
        if (arch_by_name(processor) == arch && g_file_test(program, G_FILE_TEST_IS_EXECUTABLE))
            return g_steal_pointer(&program);
    }
    return NULL;
}

char *find_objdump(struct tools *tools, const struct arch *arch)
{
    if (tools_are_ready(tools, "gcc", arch))
        return tools_program(tools, "gcc", arch, "objdump");
    const char *path = g_getenv("PATH");
    g_auto(GStrv) directories = g_strsplit(path ? path : "", ":", -1);
    char *found = NULL;
    for (char **directory = directories; *directory && !found; directory++)
        found = find_in_directory(*directory, arch);
    return found;
}

/* Drops the comment and the symbol, and leaves single spaces. */
static const char *tidy(const char *raw)
{
    g_autoptr(GRegex) comment = g_regex_new("\\s*(<|//|#\\s|;).*", 0, 0, NULL);
    g_autoptr(GRegex) space = g_regex_new("\\s+", 0, 0, NULL);
    g_autofree char *bare = g_regex_replace_literal(comment, raw, -1, 0, "", 0, NULL);
    g_autofree char *text = g_regex_replace_literal(space, bare, -1, 0, " ", 0, NULL);
    g_autofree char *safe = printable(g_strstrip(text));
    return intern_text(safe);
}

static void parse_listing(const char *listing, GHashTable *texts)
{
    g_autofree char *valid = g_utf8_make_valid(listing, -1);
    g_auto(GStrv) lines = g_strsplit(valid, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *rest;
        uint64_t address = g_ascii_strtoull(*line, &rest, 16);
        if (g_str_has_prefix(rest, ":\t"))
            g_hash_table_insert(texts, GSIZE_TO_POINTER(address), (char *)tidy(rest + 2));
    }
}

static bool run_objdump(const char *objdump, const struct disassembly *code, GBytes *image,
                        GHashTable *texts, GError **error)
{
    g_autofree char *scratch = scratch_directory(error);
    if (!scratch)
        return false;
    g_autofree char *path = g_build_filename(scratch, "code", NULL);
    g_autofree char *answer = g_build_filename(scratch, "listing", NULL);
    g_autofree char *start = g_strdup_printf("--start-address=0x%" PRIx64, code->start);
    g_autofree char *stop = g_strdup_printf("--stop-address=0x%" PRIx64, code->end);
    const char *arguments[] = {objdump, "-dz", "--no-show-raw-insn", start, stop, path, NULL};
    /* objdump follows a debug link even to disassemble, and would ask servers for the file. */
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "DEBUGINFOD_URLS");
    struct process_options options = {scratch, environment, .output = answer,
                                      .errors_to_output = true};
    struct process process;
    if (!g_file_set_contents_full(path, g_bytes_get_data(image, NULL),
                                  (gssize)g_bytes_get_size(image), 0, 0600, error) ||
        !process_start(&process, arguments, &options, error))
        return false;
    process_wait(&process, OBJDUMP_SECONDS);
    process_kill(&process);
    g_autofree char *listing = read_text(answer, error);
    if (listing)
        parse_listing(listing, texts);
    remove_tree(scratch);
    return listing;
}

GHashTable *disassemble(const char *objdump, const struct disassembly *code, GError **error)
{
    g_autoptr(GHashTable) texts = g_hash_table_new(NULL, NULL);
    const struct module *module = code->place.module;
    if (module && !run_objdump(objdump, code, module->file->image, texts, error))
        return NULL;
    if (g_hash_table_size(texts))
        return g_steal_pointer(&texts);

    /* Generated code, and a file with no section headers, have nothing that objdump would read. */
    g_autoptr(GBytes) wrapped =
        g_string_free_to_bytes(elf_around_code(code->snapshot->arch, snapshot_flags(code->snapshot),
                                               code->start, code->bytes, code->end - code->start));
    if (!run_objdump(objdump, code, wrapped, texts, error))
        return NULL;
    return g_hash_table_size(texts)
               ? g_steal_pointer(&texts)
               : fail_null(error, STATUS_BROKEN_TOOLS, "%s printed no instructions", objdump);
}
