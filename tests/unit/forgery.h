/* What the tests of the importers share: a guest to describe, foreign bytes, and the outcome. */
#pragma once

#include "harness/import/import.h"
#include "harness/import/limits.h"
#include "harness/recording/note.h"
#include "harness/recording/position.h"
#include "harness/results/results.h"
#include "harness/support/cleanup.h"
#include "tests/unit/suite.h"

#define ARCH_COUNT 6
#define GUEST_PATH "/opt/guest"
#define GUEST_BIAS 0x20000000
#define STACK_START 0x7f000000
#define PAGE 4096

static const struct arch *arch;
static char *directory;
static struct elf_file *guest;

/* What the last import gave. */
static struct {
    char *error;    /* the failure, or else the damage, or "" */
    char *warnings; /* joined by newlines */
    uint64_t snapshots;
} outcome;

static void save(const char *inside, GBytes *content)
{
    g_autofree char *path = g_build_filename(directory, inside, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    ck_assert(g_mkdir_with_parents(parent, 0700) == 0);
    ck_assert(g_file_set_contents_full(path, g_bytes_get_data(content, NULL),
                                       (gssize)g_bytes_get_size(content), 0, 0600, NULL));
}

static struct elf_file *recorded_program(const char *name)
{
    g_autofree char *path = g_strdup_printf("fixtures/replay/%s/%s.swr", arch->name, name);
    g_autoptr(position) position = position_open_first(path, NULL);
    const struct snapshot *snapshot = &position->replay.snapshot;
    return elf_file_ref(module_at(snapshot->modules, snapshot_pc(snapshot))->file);
}

static void use_architecture(int index)
{
    arch = architectures[index];
    guest = recorded_program("recursion");
    save("input.root" GUEST_PATH, guest->image);
}

static void set_up(void)
{
    directory = g_dir_make_tmp(NULL, NULL);
    g_setenv("HOME", directory, true);
    g_unsetenv("PERF_BUILDID_DIR");
}

static void tear_down(void)
{
    remove_tree(directory);
}

static void put(GString *out, uint64_t value, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        g_string_append_c(out, (char)(value >> 8 * (arch->big_endian ? size - 1 - i : i)));
}

static void put_filler(GString *out, int byte, size_t count)
{
    g_string_set_size(out, out->len + count);
    memset(out->str + out->len - count, byte, count);
}

static void put_text(GString *out, const char *text, unsigned alignment)
{
    g_string_append(out, text);
    put_filler(out, 0, alignment - strlen(text) % alignment);
}

/* A value that tells which register of which thread it is. */
static uint64_t register_value(int index, uint32_t tid)
{
    if (index == arch->pc)
        return GUEST_BIAS + guest->entry;
    return index == arch->sp ? STACK_START + 512 : arch_wrap(arch, -(uint64_t)(tid << 8 | index));
}

static char *imported_path(void)
{
    return g_build_filename(directory, "imported.swr", NULL);
}

/* Imports the first `size` bytes. */
static bool import(const GString *content, size_t size)
{
    g_autofree char *path = g_build_filename(directory, "input", NULL), *out = imported_path();
    g_autoptr(GBytes) bytes = g_bytes_new(content->str, MIN(size, content->len));
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_null_terminated(1, g_free, true);
    g_autoptr(GError) error = NULL;
    struct import_options options = {.warnings = warnings};
    bool imported = import_bytes(path, bytes, &options, out, &error);
    g_autoptr(reader) reader = imported ? reader_open(out, NULL) : NULL;
    outcome.snapshots = 0;
    for (struct batch *batch; reader && (batch = reader_next(reader, &error)); batch_free(batch))
        outcome.snapshots += batch->count;
    ck_assert(imported == !error);
    if (imported)
        import_was_whole(reader, &error);
    ck_assert(!error || error_status(error) == STATUS_BAD_INPUT);
    g_free(outcome.error);
    g_free(outcome.warnings);
    outcome.error = g_strdup(error ? error->message : "");
    outcome.warnings = g_strjoinv("\n", (char **)warnings->pdata);
    return imported;
}

static void import_whole(const GString *content, uint64_t snapshots)
{
    import(content, SIZE_MAX);
    ck_assert_str_eq(outcome.error, "");
    ck_assert_uint_eq(outcome.snapshots, snapshots);
}

static struct position *imported(int64_t number)
{
    g_autofree char *path = imported_path();
    struct position *position = position_open(path, number, NULL);
    ck_assert_ptr_nonnull(position);
    return position;
}

/* The module at a snapshot's pc must be the guest, where it was put. */
static bool is_in_guest(const struct position *position)
{
    const struct snapshot *snapshot = &position->replay.snapshot;
    const struct module *module = module_at(snapshot->modules, snapshot_pc(snapshot));
    return module && module->bias == GUEST_BIAS && g_bytes_equal(module->file->image, guest->image);
}

#define ck_assert_says(text, part) ck_assert_msg(strstr(text, part), "'%s' lacks '%s'", text, part)
