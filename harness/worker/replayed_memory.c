/*
 * An in-process unwinder reads memory directly, so all that it may read must be where it was.
 *
 * Modules are mapped from their files. Stacks lie in pages that are shared with the replayer, so a
 * snapshot is put in place with no emulated copying. Around a stack are zeros, as the process too
 * had pages there: a read of what no snapshot holds then gives a wrong frame, and not a crash.
 *
 * Not every address can be had. A real arm64 process spans 48 bits, and an x86-64 host gives QEMU
 * 47. So memory is divided into zones of 64 GiB, and a high zone that is in use changes places with
 * a low one that isn't. Every word of the stack and every register is swapped on the way in, and
 * again on the way out. An unwinder only adds offsets to pointers, so it can't tell.
 */
#include "harness/worker/replayed_memory.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#define ZONE_BITS 36
#define LOW_ZONES 10
#define MARGIN (UINT64_C(64) << 10)

struct range {
    uint64_t start, end;
};

/* Pages that are shared with the replayer. */
struct region {
    uint64_t start, end;
    uint8_t *bytes;
};

struct replayed_memory {
    const struct arch *arch;
    struct mailbox *mailbox;
    GHashTable *files; /* from the GBytes of an image to the descriptor of a copy */
    int maps, pages;   /* the text of /proc/self/maps, and the regions' pages */
    uint64_t pages_size;
    size_t mapping_count;
    GArray *regions; /* struct region */
    GArray *written; /* struct range: the last snapshot's areas */
    /* For each low zone, the zone whose content it has: its own number if unmoved, or 0 if free. */
    uint64_t zones[LOW_ZONES];
    bool swapping, registered;
};

static void close_file(void *file)
{
    close(GPOINTER_TO_INT(file));
}

static GHashTable *files_new(void)
{
    return g_hash_table_new_full(NULL, NULL, (GDestroyNotify)g_bytes_unref, close_file);
}

static void clear_region(void *argument)
{
    const struct region *region = argument;
    munmap(region->bytes, region->end - region->start);
}

struct replayed_memory *replayed_memory_new(const struct arch *arch, struct mailbox *mailbox)
{
    struct replayed_memory *memory = g_new(struct replayed_memory, 1);
    *memory = (struct replayed_memory){arch,
                                       mailbox,
                                       files_new(),
                                       memfd_create("maps", MFD_CLOEXEC),
                                       memfd_create("stacks", MFD_CLOEXEC),
                                       .regions = g_array_new(false, false, sizeof(struct region)),
                                       .written = g_array_new(false, false, sizeof(struct range))};
    g_array_set_clear_func(memory->regions, clear_region);
    mailbox->maps_file = htole64(memory->maps);
    mailbox->target.memory_end =
        htole64(arch->word_size == 8 ? (uint64_t)LOW_ZONES << ZONE_BITS : UINT64_C(1) << 31);
    return memory;
}

uint64_t replayed_memory_swap(const struct replayed_memory *memory, uint64_t value)
{
    uint64_t zone = (value & ~memory->arch->in_process.signature_mask) >> ZONE_BITS;
    for (uint64_t low = 1; memory->swapping && low < LOW_ZONES; low++)
        if (memory->zones[low] && (zone == low || zone == memory->zones[low]))
            return value ^ (low ^ memory->zones[low]) << ZONE_BITS;
    return value;
}

GArray *replayed_memory_swaps(const struct replayed_memory *memory)
{
    GArray *swaps = g_array_new(false, false, sizeof(struct swap));
    uint64_t mask = UINT64_MAX << ZONE_BITS & ~memory->arch->in_process.signature_mask;
    for (uint64_t low = 1; low < LOW_ZONES; low++) {
        struct swap swap = {mask, low << ZONE_BITS, memory->zones[low] << ZONE_BITS};
        if (swap.other && swap.other != swap.one)
            g_array_append_val(swaps, swap);
    }
    return swaps;
}

static bool give_zone(struct replayed_memory *memory, uint64_t zone)
{
    for (uint64_t low = 0; low < LOW_ZONES; low++)
        if (memory->zones[low] == zone)
            return true;
    uint64_t low = zone < LOW_ZONES ? zone : LOW_ZONES - 1;
    while (zone >= LOW_ZONES && low && memory->zones[low])
        low--;
    if (!low || memory->zones[low])
        return false;
    memory->zones[low] = zone;
    memory->swapping |= low != zone;
    return true;
}

static bool add_mapping(struct replayed_memory *memory, struct range range, uint64_t file,
                        uint64_t offset, GError **error)
{
    uint64_t zone = range.start >> ZONE_BITS;
    bool fits = range.start >= SMALLEST_PAGE && range.start < range.end &&
                zone == (range.end - 1) >> ZONE_BITS &&
                (range.end <= REPLAYER_START || range.start >= REPLAYER_END) &&
                memory->mapping_count < MAILBOX_MAPPINGS && give_zone(memory, zone);
    if (!fits)
        return fail(error, STATUS_BAD_INPUT, "the memory at %#" PRIx64 " can't be replayed",
                    range.start);
    memory->mailbox->mappings[memory->mapping_count++] =
        (struct mailbox_mapping){htole64(replayed_memory_swap(memory, range.start)),
                                 htole64(range.end - range.start), htole64(file), htole64(offset)};
    memory->mailbox->mapping_count = htole64(memory->mapping_count);
    return true;
}

static bool replace_content(int file, const void *bytes, size_t size)
{
    return ftruncate(file, 0) == 0 && pwrite(file, bytes, size, 0) == (ssize_t)size;
}

static bool lack_memory(GError **error)
{
    return fail(error, STATUS_BROKEN_TOOLS, "no shared memory: %s", g_strerror(errno));
}

/* Sets `file` to a copy of the image. One that the last modules had too moves over from `old`. */
static bool file_of(struct replayed_memory *memory, GHashTable *old, GBytes *image, uint64_t *file,
                    GError **error)
{
    void *known = image ? g_hash_table_lookup(memory->files, image) : NULL;
    *file = known ? (uint64_t)GPOINTER_TO_INT(known) : MAILBOX_NONE;
    if (!image || known)
        return true;
    if (!g_hash_table_steal_extended(old, image, NULL, &known)) {
        int copy = memfd_create("module", MFD_CLOEXEC);
        if (!replace_content(copy, g_bytes_get_data(image, NULL), g_bytes_get_size(image)))
            return lack_memory(error);
        known = GINT_TO_POINTER(copy);
        g_bytes_ref(image);
    }
    g_hash_table_insert(memory->files, image, known);
    *file = GPOINTER_TO_INT(known);
    return true;
}

static struct range rounded(uint64_t start, uint64_t size, uint64_t unit)
{
    return (struct range){start & -unit, (start + size + unit - 1) & -unit};
}

static bool map_segments(struct replayed_memory *memory, const struct module *module, uint64_t file,
                         const char *path, GString *maps, GError **error)
{
    FOR_EACH (const struct segment, segment, module->file->segments) {
        uint64_t address = segment->address + module->bias;
        uint64_t offset = segment->offset - address % SMALLEST_PAGE;
        struct range all = rounded(address, segment->memory_size, SMALLEST_PAGE);
        struct range held = rounded(address, segment->file_size, SMALLEST_PAGE);
        if (segment->memory_size > segment->file_size &&
            !add_mapping(memory, all, MAILBOX_NONE, 0, error))
            return false;
        if (!segment->file_size)
            continue;
        if (!add_mapping(memory, held, file, offset, error))
            return false;
        uint64_t start = replayed_memory_swap(memory, held.start);
        g_string_append_printf(maps, "%" PRIx64 "-%" PRIx64 " r%c%cp %08" PRIx64 " 00:01 1 %s\n",
                               start, start + (held.end - held.start), "-w"[segment->writable],
                               "-x"[segment->executable], offset, path);
    }
    return true;
}

/* GCC's start-up code for static programs does that, since they are linked with no header. */
static uint64_t registered_tables(const struct elf_file *file)
{
    if (file->eh_frame_hdr || file->dynamic)
        return 0;
    g_autoptr(Elf) elf = open_image(file->image);
    GElf_Shdr header;
    return elf_section_named(elf, ".eh_frame", &header) ? header.sh_addr : 0;
}

static bool add_module(struct replayed_memory *memory, const struct module *module, size_t index,
                       GHashTable *old, GString *maps, GError **error)
{
    const struct elf_file *file = module->file;
    struct mailbox_module *out = &memory->mailbox->modules[index];
    size_t image_size;
    const uint8_t *image = g_bytes_get_data(file->image, &image_size);
    uint64_t size = file->header_count *
                    (memory->arch->word_size == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr));
    if (size > sizeof(out->headers) || file->headers_offset > image_size - MIN(size, image_size))
        return fail(error, STATUS_BAD_INPUT, "%s has too many segments to be replayed", file->name);
    memcpy(out->headers, image + file->headers_offset, size);
    if (file->vdso)
        g_strlcpy(out->path, "[vdso]", sizeof(out->path));
    else
        g_snprintf(out->path, sizeof(out->path), MODULE_DIRECTORY "%zu/module", index);

    uint64_t own, debug, tables = registered_tables(file);
    if (!file_of(memory, old, file->image, &own, error) ||
        !file_of(memory, old, file->debug_image, &debug, error) ||
        !map_segments(memory, module, own, out->path, maps, error))
        return false;
    uint64_t start = replayed_memory_swap(memory, file->start + module->bias);
    uint64_t bias = start - file->start;
    out->bias = htole64(bias);
    out->start = htole64(start);
    out->end = htole64(file->end + bias);
    out->registered_tables = htole64(tables ? tables + bias : 0);
    out->file = htole64(own);
    out->debug_file = htole64(debug);
    out->header_count = htole64(file->header_count);
    memory->registered |= tables != 0;
    return true;
}

bool replayed_memory_set_modules(struct replayed_memory *memory, const struct snapshot *snapshot,
                                 GError **error)
{
    g_autoptr(GHashTable) old = memory->files;
    g_autoptr(GString) maps = g_string_new(NULL);
    memory->files = files_new();
    memory->mailbox->mapping_count = memory->pages_size = memory->mapping_count = 0;
    memory->swapping = memory->registered = false;
    memset(memory->zones, 0, sizeof(memory->zones));
    g_array_set_size(memory->regions, 0);
    g_array_set_size(memory->written, 0);

    size_t count = 0;
    FOR_EACH (const struct module, module, snapshot->modules)
        if (!add_module(memory, module, count++, old, maps, error))
            return false;
    memory->mailbox->module_count = htole64(count);
    return (ftruncate(memory->pages, 0) == 0 &&
            replace_content(memory->maps, maps->str, maps->len)) ||
           lack_memory(error);
}

bool replayed_memory_has_registered_tables(const struct replayed_memory *memory)
{
    return memory->registered;
}

static struct range common(struct range one, uint64_t start, uint64_t end)
{
    return (struct range){MAX(one.start, start), MIN(one.end, end)};
}

/* Writes zeros if `bytes` is NULL, and nothing where there is no region. */
static void write_range(const struct replayed_memory *memory, struct range range,
                        const uint8_t *bytes)
{
    FOR_EACH (const struct region, region, memory->regions) {
        struct range part = common(range, region->start, region->end);
        if (part.start >= part.end)
            continue;
        uint8_t *to = region->bytes + (part.start - region->start);
        if (bytes)
            memcpy(to, bytes + (part.start - range.start), part.end - part.start);
        else
            memset(to, 0, part.end - part.start);
    }
}

/* A stack may lie in a module's data, and a region then hides a part of the module. */
static void write_modules(const struct replayed_memory *memory, const GArray *modules,
                          struct range range)
{
    FOR_EACH (const struct module, module, modules) {
        const uint8_t *image = g_bytes_get_data(module->file->image, NULL);
        FOR_EACH (const struct segment, segment, module->file->segments) {
            uint64_t start = segment->address + module->bias;
            struct range part = common(range, start, start + segment->file_size);
            if (part.start < part.end)
                write_range(memory, part, image + segment->offset + (part.start - start));
        }
    }
}

static bool add_region(struct replayed_memory *memory, const GArray *modules, struct range range,
                       GError **error)
{
    uint64_t size = range.end - range.start, offset = memory->pages_size;
    if (!add_mapping(memory, range, memory->pages, offset, error))
        return false;
    memory->pages_size += size;
    struct region region = {
        range.start, range.end,
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory->pages, (off_t)offset)};
    if (region.bytes == MAP_FAILED || ftruncate(memory->pages, (off_t)memory->pages_size) != 0)
        return lack_memory(error);
    g_array_append_val(memory->regions, region);
    write_modules(memory, modules, range);
    return true;
}

/* A region lasts as long as the modules, since a library may remember that a page can be read. */
static bool cover(struct replayed_memory *memory, const GArray *modules, struct range range,
                  GError **error)
{
    if (range.start >= range.end)
        return true;
    FOR_EACH (const struct region, region, memory->regions) {
        struct range below = {range.start, region->start}, above = {region->end, range.end};
        if (region->start < range.end && range.start < region->end)
            return cover(memory, modules, below, error) && cover(memory, modules, above, error);
    }
    return add_region(memory, modules, range, error);
}

/* The margins stop at what can't be mapped. */
static struct range with_margins(struct range range)
{
    struct range wide = rounded(range.start, range.end - range.start, MARGIN);
    uint64_t zone_end = ((range.end - 1) | ((UINT64_C(1) << ZONE_BITS) - 1)) + 1;
    uint64_t zone_start = range.start >> ZONE_BITS << ZONE_BITS;
    wide.start = MAX(wide.start - MIN(wide.start, MARGIN), MAX(zone_start, SMALLEST_PAGE));
    wide.end = MIN(wide.end + MARGIN, zone_end);
    if (range.end <= REPLAYER_START)
        return common(wide, 0, REPLAYER_START);
    return range.start >= REPLAYER_END ? common(wide, REPLAYER_END, UINT64_MAX) : wide;
}

static void write_area(const struct replayed_memory *memory, const struct area *area)
{
    const struct arch *arch = memory->arch;
    size_t size = area->end - area->start;
    bool swapped = memory->swapping && area->kind != AREA_CODE;
    g_autofree uint8_t *copy = swapped ? g_memdup2(area->bytes, size) : NULL;
    for (size_t at = -area->start % 8; swapped && at + 8 <= size; at += 8)
        arch_put_integer(arch, copy + at, 8,
                         replayed_memory_swap(memory, arch_integer(arch, copy + at, 8)));
    write_range(memory, (struct range){area->start, area->end}, swapped ? copy : area->bytes);
}

bool replayed_memory_set_areas(struct replayed_memory *memory, const struct snapshot *snapshot,
                               GError **error)
{
    FOR_EACH (const struct range, range, memory->written) {
        write_range(memory, *range, NULL);
        write_modules(memory, snapshot->modules, *range);
    }
    g_array_set_size(memory->written, 0);
    FOR_EACH (const struct area, area, snapshot->areas) {
        struct area part = snapshot_visible(snapshot, area);
        struct range range = {part.start, part.end};
        if (range.start < range.end &&
            !cover(memory, snapshot->modules, with_margins(range), error))
            return false;
        g_array_append_val(memory->written, range);
    }
    /* Where areas overlap, the first is the one that counts. */
    for (unsigned i = snapshot->areas->len; i--;) {
        struct area part =
            snapshot_visible(snapshot, &g_array_index(snapshot->areas, struct area, i));
        write_area(memory, &part);
    }
    return true;
}
