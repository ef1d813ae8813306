#include "harness/import/sink.h"

#define BATCH_SNAPSHOTS 4096
#define BATCH_BYTES (16 << 20)
/* More than a FILE chunk spends on anything but the images. */
#define FILE_OVERHEAD 65536

struct sink *sink_new(const char *input, const struct import_options *options,
                      const char *recording)
{
    struct sink *sink = g_new(struct sink, 1);
    *sink = (struct sink){
        .input = input,
        .recording = recording,
        .options = options,
        .binaries = binaries_new(input, options->sysroot, options->debug_directory),
        .writer = writer_new(recording),
        .modules = g_array_new(false, false, sizeof(struct mapped_file)),
    };
    return sink;
}

void sink_free(struct sink *sink)
{
    if (sink->arch)
        encoder_clear(&sink->encoder);
    binaries_free(sink->binaries);
    writer_free(sink->writer);
    g_array_unref(sink->modules);
    g_free(sink);
}

void sink_warn(struct sink *sink, const char *format, ...)
{
    if (sink->options->warnings)
        g_ptr_array_add(sink->options->warnings, FORMATTED(format));
}

void sink_name_missing(struct sink *sink, struct binary *binary)
{
    if (!binary->reported)
        sink_warn(sink, "missing %s%s%s: %s", binary->path,
                  binary->build_id[0] ? ", with build id " : "", binary->build_id,
                  binary->complaint);
    binary->reported = true;
}

bool sink_start(struct sink *sink, const struct arch *arch, struct head *head, const GError *damage,
                GError **error)
{
    g_autofree char *name = g_path_get_basename(sink->input);
    sink->arch = sink->binaries->arch = arch;
    encoder_init(&sink->encoder, arch);
    head->lacks_truth = true;
    head->imported_from = sink->input;
    head->program = name;
    head->damage = damage ? damage->message : NULL;
    return recording_create(sink->recording, arch, head, error);
}

static void use(const struct arch *arch, const struct imported_snapshot *snapshot, uint64_t word)
{
    /* A return address can be the first byte after a mapping. */
    uint64_t address = frame_strip(arch, &snapshot->frame, word);
    struct mapped_code *mapping = mappings_find(snapshot->mappings, address);
    if (mapping || (mapping = mappings_find(snapshot->mappings, address - 1)))
        mapping->used = true;
}

/*
 * A walk finds its pcs in the registers and on the stack, so it can need only the binaries that
 * those point into. The others are neither read nor missed.
 */
static void mark_used(const struct arch *arch, const struct imported_snapshot *snapshot)
{
    FOR_EACH (const uint64_t, pc, snapshot->note->chain)
        use(arch, snapshot, *pc);
    FOR_EACH_REGISTER (index, snapshot->frame.valid)
        use(arch, snapshot, snapshot->frame.registers[index]);
    FOR_EACH (const struct area, area, snapshot->areas) {
        unsigned word = arch->word_size;
        for (uint64_t at = -area->start % word; at + word <= area->end - area->start; at += word)
            use(arch, snapshot, arch_integer(arch, area->bytes + at, word));
    }
}

static bool is_same_module(const GArray *modules, unsigned index, struct mapped_file module)
{
    const struct mapped_file *held = &g_array_index(modules, struct mapped_file, index);
    return held->file == module.file && held->bias == module.bias;
}

/* A binary that the recording has no room for is as good as missing. */
static bool record_binary(struct sink *sink, struct binary *binary, GError **error)
{
    const struct elf_file *file = binary->file;
    uint64_t size = FILE_OVERHEAD + g_bytes_get_size(file->image) +
                    (file->debug_image ? g_bytes_get_size(file->debug_image) : 0);
    if (size > MAX_CHUNK_SIZE || sink->file_bytes + size > MAX_TOTAL_FILE_SIZE) {
        binary_reject(binary, "it is beyond the limit of 1 GiB for a binary, or 4 GiB for all");
        return true;
    }
    sink->file_bytes += size;
    binary->recorded = true;
    return writer_add_file(sink->writer, file, &binary->number, error);
}

static bool list_modules(struct sink *sink, struct imported_snapshot *snapshot, GArray *modules,
                         GError **error)
{
    for (unsigned i = 0, used = 0; i < snapshot->mappings->len; i++) {
        const struct mapped_code *code = &g_array_index(snapshot->mappings, struct mapped_code, i);
        struct binary *binary = code->binary;
        if (!code->used || !binary)
            continue;
        if (!within_limit(++used, MAX_MODULES, "modules in use by one process", error) ||
            (binaries_find(sink->binaries, binary) && !binary->recorded &&
             !record_binary(sink, binary, error)))
            return false;
        struct mapped_file module = {.file = binary->number};
        if (!binary->file) {
            sink_name_missing(sink, binary);
            struct missing_binary missing = {code->start, code->end, binary->path};
            g_array_append_val(snapshot->note->missing, missing);
        } else if (mappings_bias(snapshot->mappings, code, &module.bias) &&
                   !(modules->len && is_same_module(modules, modules->len - 1, module))) {
            g_array_append_val(modules, module);
        }
    }
    return true;
}

/* Unwinders start afresh whenever the modules are stated. */
static void state_modules(struct sink *sink, const GArray *modules)
{
    bool same = sink->encoder.count && modules->len == sink->modules->len;
    for (unsigned i = 0; same && i < modules->len; i++)
        same = is_same_module(sink->modules, i, g_array_index(modules, struct mapped_file, i));
    if (same)
        return;
    g_array_append_vals(g_array_set_size(sink->modules, 0), modules->data, modules->len);
    encode_modules(&sink->encoder, (struct mapped_file *)modules->data, modules->len);
}

bool sink_add(struct sink *sink, struct imported_snapshot *snapshot, GError **error)
{
    const struct arch *arch = sink->arch;
    struct encoder *encoder = &sink->encoder;
    if (!within_limit(snapshot->mappings->len, MAX_MAPPINGS, "mappings of code in one process",
                      error) ||
        ((encoder->count == BATCH_SNAPSHOTS || encoder->snapshots->len >= BATCH_BYTES) &&
         !writer_add_batch(sink->writer, encoder, 0, error)))
        return false;

    g_autoptr(GArray) modules = g_array_new(false, false, sizeof(struct mapped_file));
    mark_used(arch, snapshot);
    if (!list_modules(sink, snapshot, modules, error))
        return false;
    g_autofree char *note = note_json(snapshot->note);
    state_modules(sink, modules);
    encode_areas(encoder, snapshot->areas);
    encode_note(encoder, note);
    encode_snapshot(encoder, &snapshot->frame, ALL_REGISTERS);
    return true;
}

bool sink_finish(struct sink *sink, GError **error)
{
    return writer_add_batch(sink->writer, &sink->encoder, 0, error) &&
           writer_finish(sink->writer, "imported", NULL, error);
}
