/* The layout is that of Linux's perf.data-file-format.txt and linux/perf_event.h. */
#include "harness/export/export.h"

#include "harness/export/elf_bytes.h"
#include "harness/export/sysroot.h"
#include "harness/recording/note.h"

#include <linux/perf_event.h>
#include <sys/mman.h>

#define MAGIC UINT64_C(0x32454c4946524550) /* "PERFILE2", if written little-endian */
#define HEADER_SIZE 104
#define SECTION_SIZE 16
#define ATTRIBUTES_SIZE PERF_ATTR_SIZE_VER3
#define DATA_OFFSET (HEADER_SIZE + ATTRIBUTES_SIZE + SECTION_SIZE)
#define FEATURE_ARCH 6
#define FEATURE_PROCESSOR 9
#define FEATURE_STRING_ALIGNMENT 64
#define MAX_RECORD_SIZE 65528
#define BUILD_ID_ROOM 20
#define NAME_SIZE 16

/* Bits of perf_event_attr. */
enum {
    FLAG_EXCLUDE_KERNEL = 5,
    FLAG_EXCLUDE_HYPERVISOR = 6,
    FLAG_MMAP = 8,
    FLAG_COMM = 9,
    FLAG_MMAP_DATA = 17,
    FLAG_EXCLUDE_USER_CALLCHAIN = 22,
    FLAG_MMAP2 = 23,
    FLAG_BUILD_ID = 34,
};

struct perf_writer {
    const struct arch *arch;
    struct perf_export *request;
    struct export_target *target;
    uint64_t period, registers; /* the latter by our indexes */
    uint32_t process;
    GHashTable *threads; /* those that have been named */
    GArray *mapped;      /* struct module: what the reader takes to be mapped */
    GString *record;
    uint64_t data_size;
};

static void put(struct perf_writer *writer, uint64_t value, unsigned size)
{
    put_target(writer->record, writer->arch, value, size);
}

static void flush(struct perf_writer *writer)
{
    (void)fwrite(writer->record->str, 1, writer->record->len, writer->target->output->stream);
    g_string_truncate(writer->record, 0);
}

/* Puts a header before what has been gathered, and writes both. */
static void write_record(struct perf_writer *writer, uint32_t type, uint16_t misc)
{
    g_autoptr(GString) header = g_string_new(NULL);
    put_padding(writer->record, sizeof(uint64_t));
    put_target(header, writer->arch, type, 4);
    put_target(header, writer->arch, misc | PERF_RECORD_MISC_USER, 2);
    put_target(header, writer->arch, sizeof(struct perf_event_header) + writer->record->len, 2);
    g_string_prepend_len(writer->record, header->str, (gssize)header->len);
    writer->data_size += writer->record->len;
    flush(writer);
}

static void name_thread(struct perf_writer *writer, uint32_t thread)
{
    g_autofree char *whole = harmless_name(writer->target->program);
    g_autofree char *name = g_strndup(whole, NAME_SIZE - 1);
    if (!g_hash_table_add(writer->threads, GUINT_TO_POINTER(thread)))
        return;
    put(writer, writer->process, 4);
    put(writer, thread, 4);
    put_bytes(writer->record, name, strlen(name) + 1);
    write_record(writer, PERF_RECORD_COMM, 0);
}

static void map_segment(struct perf_writer *writer, struct mapped_range range, GBytes *id,
                        const char *path)
{
    size_t id_size = id ? g_bytes_get_size(id) : 0;
    put(writer, writer->process, 4);
    put(writer, writer->process, 4);
    put(writer, range.start, 8);
    put(writer, range.end - range.start, 8);
    put(writer, range.offset, 8);
    put_integer(writer->record, id_size, 4);
    put_bytes(writer->record, id ? g_bytes_get_data(id, NULL) : "", id_size);
    put_zeros(writer->record, BUILD_ID_ROOM - id_size);
    put(writer, PROT_READ | (range.executable ? PROT_EXEC : 0), 4);
    put(writer, MAP_PRIVATE, 4);
    put_bytes(writer->record, path, strlen(path) + 1);
    write_record(writer, PERF_RECORD_MMAP2,
                 (id ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0) |
                     (range.executable ? 0 : PERF_RECORD_MISC_MMAP_DATA));
}

static bool is_mapped(const GArray *mapped, const struct module *module)
{
    FOR_EACH (const struct module, known, mapped)
        if (memcmp(known, module, sizeof(*module)) == 0)
            return true;
    return false;
}

/* perf.data has no record for an unmapping: a later mapping simply covers an earlier one. */
static bool map_modules(struct perf_writer *writer, const GArray *modules, GError **error)
{
    FOR_EACH (const struct module, module, modules) {
        if (is_mapped(writer->mapped, module))
            continue;
        const char *path = export_target_add(writer->target, module->file, error);
        g_autoptr(GBytes) id = file_build_id(module->file);
        if (!path)
            return false;
        FOR_EACH (const struct segment, segment, module->file->segments) {
            struct mapped_range range = segment_mapping(module, segment);
            if (range.start < range.end)
                map_segment(writer, range, id, path);
        }
    }
    g_array_append_vals(g_array_set_size(writer->mapped, 0), modules->data, modules->len);
    return true;
}

static void put_stack(struct perf_writer *writer, const struct snapshot *snapshot)
{
    struct snapshot view = *snapshot;
    size_t size = 0, room = MAX_RECORD_SIZE - sizeof(struct perf_event_header) -
                            writer->record->len - 2 * sizeof(uint64_t);
    view.stack_size = MIN(writer->request->stack_size ? writer->request->stack_size : room, room);
    const uint8_t *bytes = snapshot_area_bytes(&view, snapshot_sp(snapshot), &size);
    put(writer, size + -size % sizeof(uint64_t), 8);
    if (!size)
        return;
    put_bytes(writer->record, bytes, size);
    put_padding(writer->record, sizeof(uint64_t));
    put(writer, size, 8);
}

/* A snapshot has no time, so its number stands for one: 1.000041 s is snapshot 41. */
static void write_sample(struct perf_writer *writer, const struct replay *replay, uint32_t thread)
{
    const struct frame *frame = &replay->snapshot.frame;
    bool complete = (frame->valid & writer->registers) == writer->registers;
    uint64_t abi = writer->arch->word_size == 8 ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_32;
    put(writer, snapshot_pc(&replay->snapshot), 8);
    put(writer, writer->process, 4);
    put(writer, thread, 4);
    put(writer, (G_USEC_PER_SEC + replay->number) * 1000, 8);
    put(writer, writer->period, 8);
    put(writer, 0, 8); /* no frames in the kernel */
    put(writer, complete ? abi : PERF_SAMPLE_REGS_ABI_NONE, 8);
    FOR_EACH_REGISTER (index, complete ? writer->registers : 0)
        put(writer, frame->registers[index], 8);
    put_stack(writer, &replay->snapshot);
    write_record(writer, PERF_RECORD_SAMPLE, 0);
    writer->request->samples++;
}

static bool write_snapshot(struct perf_writer *writer, const struct replay *replay, GError **error)
{
    uint32_t thread = MAX(thread_of(replay), 1);
    name_thread(writer, writer->process);
    name_thread(writer, thread);
    if ((replay->modules_changed || !writer->request->samples) &&
        !map_modules(writer, replay->snapshot.modules, error))
        return false;
    write_sample(writer, replay, thread);
    return true;
}

static bool write_batch(void *writer, const struct reader *reader, const struct batch *batch,
                        GError **error)
{
    g_auto(replay) replay;
    GError *cause = NULL;
    replay_init(&replay, reader->arch, batch);
    while (replay_next(&replay, &cause) && write_snapshot(writer, &replay, &cause))
        continue;
    return pass_on(error, cause);
}

/* A big-endian compiler lays out bit fields from the top. */
static uint64_t attribute_flags(const struct arch *arch)
{
    static const int bits[] = {FLAG_EXCLUDE_KERNEL, FLAG_EXCLUDE_HYPERVISOR,
                               FLAG_MMAP,           FLAG_COMM,
                               FLAG_MMAP_DATA,      FLAG_MMAP2,
                               FLAG_BUILD_ID,       FLAG_EXCLUDE_USER_CALLCHAIN};
    uint64_t flags = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(bits); i++)
        flags |= UINT64_C(1) << (arch->big_endian ? 63 - bits[i] : bits[i]);
    return flags;
}

static void put_attributes(struct perf_writer *writer)
{
    uint64_t mask = 0, stack_size = writer->request->stack_size;
    FOR_EACH_REGISTER (index, writer->registers)
        mask |= REGISTER_BIT(writer->arch->registers[index].perf);
    put(writer, PERF_TYPE_HARDWARE, 4);
    put(writer, ATTRIBUTES_SIZE, 4);
    put(writer, PERF_COUNT_HW_INSTRUCTIONS, 8);
    put(writer, writer->period, 8);
    put(writer,
        PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |
            PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        8);
    put(writer, 0, 8);
    put(writer, attribute_flags(writer->arch), 8);
    put_zeros(writer->record, offsetof(struct perf_event_attr, sample_regs_user) -
                                  offsetof(struct perf_event_attr, wakeup_events));
    put(writer, mask, 8);
    put(writer, MIN(stack_size ? stack_size + -stack_size % 8 : UINT_MAX, MAX_RECORD_SIZE), 4);
    put(writer, 0, 4);
    put_zeros(writer->record, SECTION_SIZE); /* one event needs no ids */
}

static void write_header(struct perf_writer *writer)
{
    const uint64_t entry = ATTRIBUTES_SIZE + SECTION_SIZE;
    const uint64_t words[HEADER_SIZE / sizeof(uint64_t)] = {
        MAGIC,
        HEADER_SIZE,
        entry,
        HEADER_SIZE,
        entry,
        DATA_OFFSET,
        writer->data_size,
        0,
        0,
        1 << FEATURE_ARCH | 1 << FEATURE_PROCESSOR};
    rewind(writer->target->output->stream);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        put(writer, words[i], 8);
    put_attributes(writer);
    flush(writer);
}

/* With no processor named, perf asks its own machine, and riscv64's crashes under qemu-user. */
static void write_features(struct perf_writer *writer)
{
    const char *const texts[] = {writer->arch->perf_machine, "unknown"};
    const uint64_t size = sizeof(uint32_t) + FEATURE_STRING_ALIGNMENT;
    uint64_t start = DATA_OFFSET + writer->data_size + G_N_ELEMENTS(texts) * SECTION_SIZE;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        put(writer, start + i * size, 8);
        put(writer, size, 8);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        put(writer, FEATURE_STRING_ALIGNMENT, 4);
        put_bytes(writer->record, texts[i], strlen(texts[i]));
        put_zeros(writer->record, FEATURE_STRING_ALIGNMENT - strlen(texts[i]));
    }
    flush(writer);
}

static uint64_t registers_in_perf(const struct snapshot *snapshot)
{
    uint64_t registers = 0;
    FOR_EACH_REGISTER (index, snapshot->frame.valid)
        if (snapshot->arch->registers[index].perf != NO_NUMBER)
            registers |= REGISTER_BIT(index);
    return registers;
}

static bool finish(struct perf_writer *writer, GError **error)
{
    write_features(writer);
    /* rewind() forgets that a write has failed. */
    FILE *stream = writer->target->output->stream;
    if (fflush(stream) == 0 && !ferror(stream))
        write_header(writer);
    return export_target_commit(writer->target, error);
}

bool export_perf_data(const char *recording, struct perf_export *request, const char *path,
                      GError **error)
{
    g_autoptr(position) first = request->one_snapshot
                                    ? position_open(recording, request->snapshot, error)
                                    : position_open_first(recording, error);
    g_autoptr(export_target) target =
        first ? export_target_open(path, head_program(&first->reader->head, "guest"), error) : NULL;
    if (!target)
        return false;
    g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) mapped = g_array_new(false, false, sizeof(struct module));
    g_autoptr(GString) record = g_string_new(NULL);
    struct perf_writer writer = {.arch = first->reader->arch,
                                 .request = request,
                                 .target = target,
                                 .period = MAX(first->reader->head.stride, 1),
                                 .registers = registers_in_perf(&first->replay.snapshot),
                                 .process = MAX(thread_of(&first->replay), 1),
                                 .threads = threads,
                                 .mapped = mapped,
                                 .record = record};
    write_header(&writer);
    bool whole = request->one_snapshot ? write_snapshot(&writer, &first->replay, error)
                                       : for_each_batch(recording, write_batch, &writer, error);
    if (!request->samples || !finish(&writer, whole ? error : NULL))
        request->samples = 0;
    return whole && request->samples;
}
