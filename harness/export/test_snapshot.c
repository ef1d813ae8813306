/* An excerpt as C: the definitions of what unwind/reproducer/snapshot.h declares. */
#include "harness/export/test_parts.h"
#include "unwind/walk.h"

#include <math.h>

struct writing {
    const struct test *test;
    const struct excerpt *excerpt;
    const char *directory;
    GString *source;
};

void append_c_string(GString *source, const char *text)
{
    g_autofree char *escaped = g_strescape(text, NULL);
    g_string_append_printf(source, "\"%s\"", escaped);
}

void append_registers(GString *source, const struct arch *arch, const uint64_t *values,
                      uint64_t which)
{
    g_string_append(source, "{\n");
    FOR_EACH_REGISTER (index, which)
        g_string_append_printf(source, "        [%d] = 0x%" PRIx64 ", /* %s */\n", (int)index,
                               values[index], arch->registers[index].name);
    g_string_append(source, "    }");
}

static void append_target(GString *source, const struct sw_target *target)
{
    g_string_append(source, "/* Each one's name, DWARF number and number in libunwind. */\n"
                            "static const struct sw_register registers[] = {");
    for (int i = 0; i < target->register_count; i++)
        g_string_append_printf(source, "%s{\"%s\", %d, %d},", i % 4 ? " " : "\n    ",
                               target->registers[i].name, target->registers[i].dwarf,
                               target->registers[i].libunwind);
    g_string_append_printf(
        source,
        "\n};\n\nstruct sw_target target = {\n"
        "    .name = \"%s\", .elf_machine = %d, .word_size = %d, .big_endian = %s,\n"
        "    .registers = registers, .register_count = %d,\n"
        "    .pc = %d, .sp = %d, .fp = %d, .link = %d, .pac_mask = %d,\n"
        "    .callee_saved = 0x%" PRIx64 ", .saved_floats = 0x%" PRIx64 ",\n"
        "    .unwinder = &stepwind_unwinder,\n};\n\n",
        target->name, target->elf_machine, target->word_size, target->big_endian ? "true" : "false",
        target->register_count, target->pc, target->sp, target->fp, target->link, target->pac_mask,
        target->callee_saved, target->saved_floats);
}

/* A recording's names are anyone's, and two modules may share one. */
static char *file_name(const struct sw_module *module, size_t index, const char *suffix)
{
    g_autofree char *name = g_path_get_basename(module->name);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".+-", '_');
    return g_strdup_printf("files/%zu-%.100s%s", index, name, suffix);
}

static void append_range(GString *source, uint64_t start, uint64_t size, const char *file,
                         uint64_t offset)
{
    if (size)
        g_string_append_printf(source,
                               "    {0x%" PRIx64 ", 0x%" PRIx64 ", \"%s\", 0x%" PRIx64 "},\n",
                               start, size, file, offset);
}

static void append_segments(GString *source, const GArray *modules, const struct walker *walker)
{
    g_string_append(source, "struct range segments[] = {\n");
    for (unsigned i = 0; i < modules->len; i++) {
        const struct module *module = &g_array_index(modules, struct module, i);
        g_autofree char *name = file_name(&walker->modules[i], i, "");
        FOR_EACH (const struct segment, segment, module->file->segments) {
            if (!segment->file_size)
                continue;
            struct readable pages = mapped_pages(module, segment);
            append_range(source, pages.start, pages.size, name,
                         pages.bytes - walker->modules[i].image);
        }
    }
    g_string_append(source, "    {0},\n};\n\n");
}

static bool write_module_files(const struct writing *writing, const struct sw_module *module,
                               size_t index, GError **error)
{
    g_autofree char *image = file_name(module, index, "");
    g_autofree char *debug = file_name(module, index, ".debug");
    g_string_append_printf(writing->source,
                           module->debug_image ? "    {\"%s\", \"%s\"},\n" : "    {\"%s\"},\n",
                           image, debug);
    return write_test_file(writing->directory, image, module->image, module->image_size, error) &&
           (!module->debug_image || write_test_file(writing->directory, debug, module->debug_image,
                                                    module->debug_image_size, error));
}

static bool write_modules(const struct writing *writing, const GArray *modules,
                          const struct walker *walker, GError **error)
{
    GString *source = writing->source;
    g_string_append_printf(source,
                           "const size_t module_count = %u;\n\n"
                           "/* Each one's name, start, end, bias and .eh_frame_hdr. */\n"
                           "struct sw_module modules[] = {\n",
                           modules->len);
    for (const struct sw_module *module = walker->modules; module < walker->modules + modules->len;
         module++) {
        g_string_append(source, "    {");
        append_c_string(source, module->name);
        g_string_append_printf(source,
                               ", 0x%" PRIx64 ", 0x%" PRIx64 ", 0x%" PRIx64 ", 0x%" PRIx64 "},\n",
                               module->start, module->end, module->bias, module->eh_frame_hdr);
    }
    g_string_append(source, "    {0},\n};\n\nconst struct module_files module_files[] = {\n");
    for (unsigned i = 0; i < modules->len; i++)
        if (!write_module_files(writing, &walker->modules[i], i, error))
            return false;
    g_string_append(source, "    {0},\n};\n\n");
    append_segments(source, modules, walker);
    return true;
}

static bool write_program(const struct writing *writing, GError **error)
{
    const struct snapshot *snapshot = &writing->excerpt->last->snapshot;
    g_autoptr(GArray) kept = excerpt_modules(writing->excerpt);
    struct walker *walker = walker_describe(snapshot->arch, kept);
    append_target(writing->source, &walker->target);
    bool written = write_modules(writing, kept, walker, error);
    walker_free(walker);
    return written;
}

static bool write_snapshot(void *argument, const struct replay *replay, GError **error)
{
    const struct writing *writing = argument;
    const struct test *test = writing->test;
    struct snapshot snapshot = replay->snapshot;
    snapshot.stack_size = column_stack_size(test->attempt->column, test->options->stack_size);
    g_string_append_printf(writing->source, "    /* Snapshot %" PRIu64 " */\n    {",
                           replay->number);
    append_registers(writing->source, snapshot.arch, snapshot.frame.registers,
                     snapshot.frame.valid);
    g_string_append_printf(writing->source, ", 0x%" PRIx64 ", (struct range[]){\n",
                           snapshot.frame.valid);
    FOR_EACH (const struct area, area, snapshot.areas) {
        struct area part = snapshot_visible(&snapshot, area);
        g_autofree char *name =
            g_strdup_printf("files/memory-%" PRIu64 "-%" PRIx64, replay->number, part.start);
        append_range(writing->source, part.start, part.end - part.start, name, 0);
        if (part.end > part.start &&
            !write_test_file(writing->directory, name, part.bytes, part.end - part.start, error))
            return false;
    }
    g_string_append(writing->source, "    {0}}},\n");
    return true;
}

static bool write_snapshots(struct writing *writing, GError **error)
{
    const struct excerpt *excerpt = writing->excerpt;
    g_string_append_printf(writing->source,
                           "const size_t snapshot_count = %u;\n\nstruct snapshot snapshots[] = {\n",
                           excerpt->earlier->len + 1);
    if (!excerpt_for_each(excerpt, write_snapshot, writing, error))
        return false;
    g_string_append(writing->source, "};\n\n");
    return true;
}

bool write_snapshot_source(const struct test *test, const struct excerpt *excerpt,
                           const char *directory, GError **error)
{
    g_autoptr(GString) source = g_string_new("#include \"snapshot.h\"\n\n");
    struct writing writing = {test, excerpt, directory, source};
    append_expectation(source, test);
    g_string_append_printf(source, "const unsigned timeout_seconds = %.0f;\n\n",
                           ceil(MIN(test->options->timeout, 3600)));
    return write_snapshots(&writing, error) && write_program(&writing, error) &&
           write_test_file(directory, "snapshot.c", source->str, source->len - 1, error);
}
