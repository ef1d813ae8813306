/*
 * Writes a well-formed recording of one snapshot, with AMOUNT of one thing that has a limit.
 *
 *   make-oversized THING AMOUNT ELF OUTPUT [NAME]
 *
 * THING is modules, areas, stack, growth, depth, snapshots, heading, amendments or far-amendments.
 * NAME is what the recording calls the ELF file.
 */
#include "harness/recording/writer.h"

#include <stdio.h>

#define STACK_START (UINT64_C(1) << 30)

static const char *thing;
static size_t given_amount;

static size_t amount_of(const char *name, size_t usual)
{
    return g_str_equal(name, thing) ? given_amount : usual;
}

static void encode_memory(struct encoder *encoder)
{
    g_autoptr(GArray) areas = areas_new();
    size_t size = amount_of("stack", 64), growth = amount_of("growth", 0);
    for (size_t i = 0; i < amount_of("areas", 1); i++)
        memset(areas_add(areas, i ? AREA_CODE : AREA_STACK, STACK_START + i * size, size), 0, size);
    encode_areas(encoder, areas);
    g_autofree uint8_t *zeros = g_malloc0(growth + 1);
    encode_growth(encoder, zeros, growth);
}

static void put_amendments(GString *out, size_t count)
{
    for (uint64_t id = 1; id <= count; id++)
        put_amendment(out, &(struct amendment){.id = id});
}

static void encode_batch(struct encoder *encoder)
{
    size_t count = amount_of("modules", 1), depth = amount_of("depth", 1);
    g_autofree struct mapped_file *modules = g_new0(struct mapped_file, count);
    struct frame frame = {.valid = REGISTER_BIT(encoder->arch->pc)};
    encode_modules(encoder, modules, count);
    encode_memory(encoder);
    encode_snapshot(encoder, &frame, ALL_REGISTERS);
    encode_chain(encoder, 0, depth, 0, true);
    while (depth--)
        encode_frame(encoder, &frame, NULL);
    while (encoder->count < amount_of("snapshots", 1))
        encode_snapshot(encoder, &frame, 0);
    put_amendments(encoder->amendments, amount_of("amendments", 0));
    put_amendments(encoder->far_amendments, amount_of("far-amendments", 0));
}

static bool write_recording(const struct elf_file *file, const char *path, GError **error)
{
    g_autofree char *padding = g_strnfill(amount_of("heading", 0), ' ');
    struct head head = {.capture = padding};
    g_autoptr(writer) writer = writer_new(path);
    struct encoder encoder;
    unsigned number;
    encoder_init(&encoder, file->arch);
    encode_batch(&encoder);
    bool written = recording_create(path, file->arch, &head, error) &&
                   writer_add_file(writer, file, &number, error) &&
                   writer_add_batch(writer, &encoder, 0, error) &&
                   writer_finish(writer, "exit", NULL, error);
    encoder_clear(&encoder);
    return written;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (argc < 5)
        return STATUS_BAD_INPUT;
    thing = argv[1];
    given_amount = g_ascii_strtoull(argv[2], NULL, 10);
    g_autoptr(elf_file) file = elf_file_open(argv[3], &error);
    if (file && argv[5]) {
        g_free(file->name);
        file->name = g_strdup(argv[5]);
    }
    if (file && write_recording(file, argv[4], &error))
        return STATUS_EXPECTED;
    g_printerr("%s\n", error->message);
    return error_status(error);
}
