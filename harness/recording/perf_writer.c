/*
 * The layout is that of Linux's perf.data-file-format.txt and linux/perf_event.h.
 *
 * It differs from a kernel's file in one way that no reader minds: the kernel pads each copy of the
 * stack to the size that was asked for, and here the padding is left out.
 */
#include "harness/recording/perf_writer.h"

#include "harness/recording/note.h"
#include "harness/recording/target_bytes.h"

#include <linux/perf_event.h>
#include <sys/mman.h>

#define MAGIC UINT64_C(0x32454c4946524550) /* "PERFILE2", if written little-endian */
#define HEADER_SIZE 104
#define SECTION_SIZE 16
#define ATTRIBUTES_SIZE PERF_ATTR_SIZE_VER3
#define DATA_OFFSET (HEADER_SIZE + ATTRIBUTES_SIZE + SECTION_SIZE)
#define STRING_ALIGNMENT 64
/* A record has 16 bits for its size, and a sample's other parts take less than the rest. */
#define MAX_STACK_COPY (65528 - 512)
#define BUILD_ID_ROOM 20
#define BUILD_ID_HAS_SIZE (1 << 15)
#define NAME_SIZE 16

/* Bits of perf_event_attr. */
enum {
    FLAG_EXCLUDE_KERNEL = 5,
    FLAG_EXCLUDE_HYPERVISOR = 6,
    FLAG_MMAP = 8,
    FLAG_COMM = 9,
    FLAG_MMAP_DATA = 17,
    FLAG_SAMPLE_ID_ALL = 18,
    FLAG_EXCLUDE_USER_CALLCHAIN = 22,
    FLAG_MMAP2 = 23,
    FLAG_COMM_EXEC = 24,
    FLAG_BUILD_ID = 34,
};

/* Sections that follow the records. */
enum {
    FEATURE_BUILD_IDS = 2,
    FEATURE_HOST = 3, /* perf tells the byte order of the other bits by this one */
    FEATURE_ARCH = 6,
    FEATURE_PROCESSOR_COUNT = 7,
    FEATURE_PROCESSOR = 9,
    FEATURE_ELF_MACHINE = 33,
};

/* What the reader takes one process to have mapped. */
struct mapped {
    GArray *modules; /* struct module */
    GArray *areas;   /* struct mapped_range */
};

struct perf_writer {
    FILE *stream;
    struct binary_root *root;
    struct perf_settings settings;
    const struct arch *arch;
    uint64_t mask;         /* of the registers in a sample, by perf's numbers; 0 until known */
    uint64_t needed;       /* the registers that a snapshot must have for that, by our indexes */
    int indexes[64];       /* ours, by perf's numbers; NO_REGISTER for those that are left zero */
    uint32_t elf_flags;    /* of the first module */
    struct elf_file *vdso; /* or NULL */
    GHashTable *threads;   /* those that have been named */
    GHashTable *processes; /* struct mapped, by id */
    struct perf_sample_id id;
    GString *record;
    uint64_t data_size, features;
};

struct perf_sample_id perf_sample_id_of(const struct replay *replay)
{
    g_autoptr(note) note = replay->note ? note_of(replay) : NULL;
    if (note && note->parsed)
        return (struct perf_sample_id){note->pid, note->tid, replay->number};
    return (struct perf_sample_id){FIRST_UNUSED_PID, FIRST_UNUSED_PID + replay->batch->thread,
                                   replay->number};
}

uint64_t perf_stack_size(uint64_t wanted)
{
    return wanted ? MIN(wanted, MAX_STACK_COPY) : MAX_STACK_COPY;
}

static void put(struct perf_writer *writer, uint64_t value, unsigned size)
{
    put_target(writer->record, writer->arch, value, size);
}

static void flush(struct perf_writer *writer)
{
    (void)fwrite(writer->record->str, 1, writer->record->len, writer->stream);
    g_string_truncate(writer->record, 0);
}

/* Puts a header before what has been gathered. */
static void close_record(struct perf_writer *writer, uint32_t type, uint16_t misc)
{
    g_autoptr(GString) header = g_string_new(NULL);
    put_target(header, writer->arch, type, 4);
    put_target(header, writer->arch, misc | PERF_RECORD_MISC_USER, 2);
    put_target(header, writer->arch, sizeof(struct perf_event_header) + writer->record->len, 2);
    g_string_prepend_len(writer->record, header->str, (gssize)header->len);
}

static void put_id(struct perf_writer *writer, int64_t nanoseconds)
{
    put(writer, writer->id.process, 4);
    put(writer, writer->id.thread, 4);
    put(writer, (G_USEC_PER_SEC + writer->id.number) * 1000 + nanoseconds, 8);
}

/* perf sorts records by time, so any other comes a nanosecond before its sample. */
static void write_record(struct perf_writer *writer, uint32_t type, uint16_t misc)
{
    put_padding(writer->record, sizeof(uint64_t));
    if (type != PERF_RECORD_SAMPLE)
        put_id(writer, -1);
    close_record(writer, type, misc);
    writer->data_size += writer->record->len;
    flush(writer);
}

static void name_thread(struct perf_writer *writer, uint32_t thread)
{
    if (!g_hash_table_add(writer->threads, GUINT_TO_POINTER(thread)))
        return;
    g_autofree char *whole = harmless_name(writer->root->program);
    g_autofree char *name = g_strndup(whole, NAME_SIZE - 1);
    put(writer, writer->id.process, 4);
    put(writer, thread, 4);
    put_bytes(writer->record, name, strlen(name) + 1);
    write_record(writer, PERF_RECORD_COMM,
                 thread == writer->id.process ? PERF_RECORD_MISC_COMM_EXEC : 0);
}

static void write_mapping(struct perf_writer *writer, struct mapped_range range, bool writable,
                          GBytes *id, const char *path)
{
    size_t id_size = id ? g_bytes_get_size(id) : 0;
    put(writer, writer->id.process, 4);
    put(writer, writer->id.thread, 4);
    put(writer, range.start, 8);
    put(writer, range.end - range.start, 8);
    put(writer, range.offset, 8);
    put_integer(writer->record, id_size, 4);
    put_bytes(writer->record, id ? g_bytes_get_data(id, NULL) : "", id_size);
    put_zeros(writer->record, BUILD_ID_ROOM - id_size);
    put(writer, PROT_READ | (writable ? PROT_WRITE : 0) | (range.executable ? PROT_EXEC : 0), 4);
    put(writer, MAP_PRIVATE, 4);
    put_bytes(writer->record, path, strlen(path) + 1);
    write_record(writer, PERF_RECORD_MMAP2,
                 (id ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0) |
                     (range.executable ? 0 : PERF_RECORD_MISC_MMAP_DATA));
}

/* The kernel maps its vDSO whole, and has no file to take a build id from. */
static void map_vdso(struct perf_writer *writer, const struct module *module)
{
    uint64_t start = (module->bias + module->file->start) & -EXPORT_PAGE_SIZE;
    uint64_t size = g_bytes_get_size(module->file->image);
    if (!writer->vdso)
        writer->vdso = elf_file_ref(module->file);
    write_mapping(writer,
                  (struct mapped_range){start, start + size + -size % EXPORT_PAGE_SIZE, 0, true},
                  false, NULL, VDSO_PATH);
}

static bool map_module(struct perf_writer *writer, const struct module *module, GError **error)
{
    const char *path = binary_root_add(writer->root, module->file, error);
    g_autoptr(GBytes) id = file_build_id(module->file);
    if (path && module->file->vdso)
        map_vdso(writer, module);
    FOR_EACH (const struct segment, segment,
              path && !module->file->vdso ? module->file->segments : NULL) {
        struct mapped_range range = segment_mapping(module, segment);
        if (range.start < range.end)
            write_mapping(writer, range, segment->writable, id, path);
    }
    return path;
}

static bool is_mapped(const GArray *mapped, const struct module *module)
{
    FOR_EACH (const struct module, known, mapped)
        if (known->file == module->file && known->bias == module->bias)
            return true;
    return false;
}

/* perf.data has no record for an unmapping: a later mapping simply covers an earlier one. */
static bool map_modules(struct perf_writer *writer, struct mapped *mapped, const GArray *modules,
                        GError **error)
{
    if (modules->len == mapped->modules->len &&
        (!modules->len ||
         !memcmp(modules->data, mapped->modules->data, modules->len * sizeof(struct module))))
        return true;
    if (modules->len && !writer->elf_flags)
        writer->elf_flags = g_array_index(modules, struct module, 0).file->flags;
    FOR_EACH (const struct module, module, modules)
        if (!is_mapped(mapped->modules, module) && !map_module(writer, module, error))
            return false;
    g_array_append_vals(g_array_set_size(mapped->modules, 0), modules->data, modules->len);
    g_array_set_size(mapped->areas, 0);
    return true;
}

static bool is_covered(const GArray *ranges, struct mapped_range range)
{
    FOR_EACH (const struct mapped_range, known, ranges)
        if (known->start <= range.start && range.end <= known->end &&
            known->executable >= range.executable)
            return true;
    return false;
}

/* Stacks and generated code. One that lies in a module's data has that mapping already. */
static void map_areas(struct perf_writer *writer, struct mapped *mapped,
                      const struct snapshot *snapshot)
{
    FOR_EACH (const struct area, area, snapshot->areas) {
        uint64_t start = area->start & -EXPORT_PAGE_SIZE;
        struct mapped_range range = {start, area->end + -area->end % EXPORT_PAGE_SIZE, start,
                                     area->kind == AREA_CODE};
        if (range.start >= range.end || is_covered(mapped->areas, range) ||
            module_at(snapshot->modules, area->start) ||
            module_at(snapshot->modules, area->end - 1))
            continue;
        g_array_append_val(mapped->areas, range);
        bool main_stack = area->kind == AREA_STACK && writer->id.thread == writer->id.process;
        write_mapping(writer, range, true, NULL, main_stack ? "[stack]" : "//anon");
    }
}

static void mapped_free(void *argument)
{
    struct mapped *mapped = argument;
    g_array_unref(mapped->modules);
    g_array_unref(mapped->areas);
    g_free(mapped);
}

/* Writes what must come before a sample, and then gathers the sample up to its chain. */
static bool start_sample(struct perf_writer *writer, const struct snapshot *snapshot,
                         struct perf_sample_id id, GError **error)
{
    struct mapped *mapped = g_hash_table_lookup(writer->processes, GUINT_TO_POINTER(id.process));
    if (!mapped)
        g_hash_table_insert(writer->processes, GUINT_TO_POINTER(id.process),
                            mapped =
                                NEW(struct mapped, g_array_new(false, false, sizeof(struct module)),
                                    g_array_new(false, false, sizeof(struct mapped_range))));
    writer->id = id;
    name_thread(writer, id.process);
    name_thread(writer, id.thread);
    if (!map_modules(writer, mapped, snapshot->modules, error))
        return false;
    map_areas(writer, mapped, snapshot);
    put(writer, snapshot_pc(snapshot), 8);
    put_id(writer, 0);
    put(writer, writer->settings.period, 8);
    return true;
}

/*
 * A kernel gives every register that it has a number for, and some of those no snapshot holds, such
 * as orig_a0. A snapshot that lacks a general register came from a perf.data that asked for fewer.
 */
static void choose_registers(struct perf_writer *writer, const struct frame *frame)
{
    const struct arch *arch = writer->arch;
    bool whole = (frame->valid & arch->callee_saved) == arch->callee_saved;
    writer->mask = whole ? REGISTER_BIT(arch->perf_register_count) - 1 : 0;
    FOR_EACH_REGISTER (index, frame->valid) {
        int number = arch->registers[index].perf;
        if (number == NO_NUMBER)
            continue;
        writer->mask |= REGISTER_BIT(number);
        writer->needed |= REGISTER_BIT(index);
        writer->indexes[number] = (int)index;
    }
}

static void put_registers(struct perf_writer *writer, const struct snapshot *snapshot)
{
    const struct frame *frame = &snapshot->frame;
    if (!writer->mask && frame_has(frame, writer->arch->sp))
        choose_registers(writer, frame);
    if (!writer->mask || writer->needed & ~frame->valid)
        return put(writer, PERF_SAMPLE_REGS_ABI_NONE, 8);
    put(writer, writer->arch->word_size == 8 ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_32,
        8);
    FOR_EACH_REGISTER (number, writer->mask) {
        int index = writer->indexes[number];
        put(writer, index == NO_REGISTER ? 0 : frame->registers[index], 8);
    }
}

/* The copy runs on into any other stack that lies within its reach, as the kernel's would. */
static void put_stack(struct perf_writer *writer, const struct snapshot *snapshot)
{
    struct snapshot view = *snapshot;
    uint64_t sp = snapshot_sp(snapshot);
    size_t size = 0;
    view.stack_size = perf_stack_size(writer->settings.stack_size);
    FOR_EACH (const struct area, area, snapshot_area_bytes(&view, sp, &size) ? view.areas : NULL) {
        struct area part = snapshot_visible(&view, area);
        size = part.start < part.end ? MAX(size, part.end - sp) : size;
    }
    size_t padded = size + -size % sizeof(uint64_t);
    put(writer, padded, 8);
    if (!size)
        return;
    put_zeros(writer->record, padded);
    char *copy = writer->record->str + writer->record->len - padded;
    for (unsigned i = view.areas->len; i--;) {
        struct area part = snapshot_visible(&view, &g_array_index(view.areas, struct area, i));
        if (part.start < part.end)
            memcpy(copy + (part.start - sp), part.bytes, part.end - part.start);
    }
    put(writer, size, 8);
}

bool perf_writer_add(struct perf_writer *writer, const struct snapshot *snapshot,
                     struct perf_sample_id id, GError **error)
{
    if (!start_sample(writer, snapshot, id, error))
        return false;
    put(writer, 0, 8); /* no frames in the kernel */
    put_registers(writer, snapshot);
    put_stack(writer, snapshot);
    write_record(writer, PERF_RECORD_SAMPLE, 0);
    return true;
}

bool perf_writer_add_address(struct perf_writer *writer, const struct snapshot *snapshot,
                             struct perf_sample_id id, uint64_t address, GError **error)
{
    const uint64_t rest[] = {2, PERF_CONTEXT_USER, address, PERF_SAMPLE_REGS_ABI_NONE, 0};
    if (!start_sample(writer, snapshot, id, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(rest); i++)
        put(writer, rest[i], 8);
    write_record(writer, PERF_RECORD_SAMPLE, 0);
    return true;
}

/* A big-endian compiler lays out bit fields from the top. */
static uint64_t attribute_flags(const struct arch *arch)
{
    static const int bits[] = {
        FLAG_EXCLUDE_KERNEL, FLAG_EXCLUDE_HYPERVISOR,    FLAG_MMAP,  FLAG_COMM,
        FLAG_MMAP_DATA,      FLAG_SAMPLE_ID_ALL,         FLAG_MMAP2, FLAG_COMM_EXEC,
        FLAG_BUILD_ID,       FLAG_EXCLUDE_USER_CALLCHAIN};
    uint64_t flags = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(bits); i++)
        flags |= UINT64_C(1) << (arch->big_endian ? 63 - bits[i] : bits[i]);
    return flags;
}

static void put_attributes(struct perf_writer *writer)
{
    uint64_t stack_size = perf_stack_size(writer->settings.stack_size);
    put(writer, PERF_TYPE_HARDWARE, 4);
    put(writer, ATTRIBUTES_SIZE, 4);
    put(writer, PERF_COUNT_HW_INSTRUCTIONS, 8);
    put(writer, writer->settings.period, 8);
    put(writer,
        PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD |
            PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        8);
    put(writer, 0, 8);
    put(writer, attribute_flags(writer->arch), 8);
    put_zeros(writer->record, offsetof(struct perf_event_attr, sample_regs_user) -
                                  offsetof(struct perf_event_attr, wakeup_events));
    put(writer, writer->mask, 8);
    put(writer, stack_size + -stack_size % 8, 4);
    put(writer, 0, 4);
    put_zeros(writer->record, SECTION_SIZE); /* one event needs no ids */
}

static void write_header(struct perf_writer *writer)
{
    const uint64_t entry = ATTRIBUTES_SIZE + SECTION_SIZE;
    const uint64_t words[HEADER_SIZE / sizeof(uint64_t)] = {
        MAGIC,       HEADER_SIZE,       entry, HEADER_SIZE, entry,
        DATA_OFFSET, writer->data_size, 0,     0,           writer->features};
    rewind(writer->stream);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        put(writer, words[i], 8);
    put_attributes(writer);
    flush(writer);
}

static void put_string(struct perf_writer *writer, const char *text)
{
    put_bytes(writer->record, text, strlen(text));
    put_zeros(writer->record, STRING_ALIGNMENT - strlen(text));
}

/* Without this entry, perf takes the vDSO to be that of its own machine. */
static void put_vdso_id(struct perf_writer *writer)
{
    g_autoptr(GBytes) id = file_build_id(writer->vdso);
    size_t size = id ? g_bytes_get_size(id) : 0;
    put(writer, -1, 4); /* the host, and no virtual machine */
    put_bytes(writer->record, id ? g_bytes_get_data(id, NULL) : "", size);
    put_zeros(writer->record, BUILD_ID_ROOM - size);
    put_integer(writer->record, size, 4);
    put_string(writer, VDSO_PATH);
    close_record(writer, 0, BUILD_ID_HAS_SIZE);
}

static void put_feature(struct perf_writer *writer, int feature)
{
    switch (feature) {
    case FEATURE_BUILD_IDS:
        return put_vdso_id(writer);
    case FEATURE_PROCESSOR_COUNT:
        put(writer, 1, 4);
        return put(writer, 1, 4);
    case FEATURE_ELF_MACHINE:
        put(writer, writer->arch->elf_machine, 4);
        return put(writer, writer->elf_flags, 4);
    default:
        /* With no processor named, perf asks its own machine, and riscv64's crashes under QEMU. */
        put(writer, STRING_ALIGNMENT, 4);
        put_string(writer, feature == FEATURE_ARCH ? writer->settings.machine : "unknown");
    }
}

static void write_features(struct perf_writer *writer)
{
    g_autoptr(GString) table = g_string_new(NULL), sections = g_string_new(NULL);
    writer->features = (uint64_t)(writer->vdso != NULL) << FEATURE_BUILD_IDS | 1 << FEATURE_HOST |
                       1 << FEATURE_ARCH | 1 << FEATURE_PROCESSOR_COUNT | 1 << FEATURE_PROCESSOR |
                       UINT64_C(1) << FEATURE_ELF_MACHINE;
    uint64_t start = DATA_OFFSET + writer->data_size +
                     SECTION_SIZE * (uint64_t)__builtin_popcountll(writer->features);
    for (uint64_t rest = writer->features; rest; rest &= rest - 1) {
        put_feature(writer, __builtin_ctzll(rest));
        put_target(table, writer->arch, start + sections->len, 8);
        put_target(table, writer->arch, writer->record->len, 8);
        put_bytes(sections, writer->record->str, writer->record->len);
        g_string_truncate(writer->record, 0);
    }
    put_bytes(writer->record, table->str, table->len);
    put_bytes(writer->record, sections->str, sections->len);
    flush(writer);
}

uint64_t perf_writer_size(const struct perf_writer *writer)
{
    return writer->data_size;
}

void perf_writer_finish(struct perf_writer *writer)
{
    write_features(writer);
    /* rewind() forgets that a write has failed. */
    if (fflush(writer->stream) == 0 && !ferror(writer->stream))
        write_header(writer);
}

struct perf_writer *perf_writer_new(FILE *stream, struct binary_root *root,
                                    struct perf_settings settings)
{
    struct perf_writer *writer =
        NEW(struct perf_writer, stream, root, settings, settings.arch,
            .threads = g_hash_table_new(NULL, NULL),
            .processes = g_hash_table_new_full(NULL, NULL, NULL, mapped_free),
            .record = g_string_new(NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(writer->indexes); i++)
        writer->indexes[i] = NO_REGISTER;
    write_header(writer);
    return writer;
}

void perf_writer_free(struct perf_writer *writer)
{
    g_clear_pointer(&writer->vdso, elf_file_unref);
    g_hash_table_unref(writer->threads);
    g_hash_table_unref(writer->processes);
    g_string_free(writer->record, true);
    g_free(writer);
}
