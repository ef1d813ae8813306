#include "harness/export/core_memory.h"

#include "harness/export/elf_bytes.h"
#include "harness/support/cursor.h"

#include <gelf.h>

#define DEBUG_WORDS 5 /* struct r_debug */
#define LINK_WORDS 5  /* the public part of struct link_map */

static Elf *elf_of(const struct module *module)
{
    Dwarf_Addr bias;
    return dwfl_module_getelf(elf_file_dwfl(module->file), &bias);
}

uint64_t module_base(const struct module *module)
{
    const struct segment *first = &g_array_index(module->file->segments, struct segment, 0);
    return module->bias + first->address - first->offset;
}

uint64_t module_headers(const struct module *module, uint64_t *count)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&module->file->lock);
    GElf_Ehdr header = {0};
    gelf_getehdr(elf_of(module), &header);
    *count = header.e_phnum;
    return module_base(module) + header.e_phoff;
}

/* Its size is 0 if there is none. */
static GElf_Phdr dynamic_segment(const struct module *module)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&module->file->lock);
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(elf_of(module), i, &header); i++)
        if (header.p_type == PT_DYNAMIC)
            return header;
    return (GElf_Phdr){0};
}

static void add_range(GArray *ranges, uint64_t address, uint32_t flags, const void *bytes,
                      size_t size)
{
    if (!size)
        return;
    struct core_range range = {address, flags, g_bytes_new(bytes, size)};
    g_array_append_val(ranges, range);
}

static void add_areas(GArray *ranges, const struct snapshot *snapshot)
{
    for (unsigned i = 0; i < snapshot->areas->len; i++) {
        const struct area *area = &g_array_index(snapshot->areas, struct area, i);
        uint64_t start, end;
        snapshot_visible(snapshot, area, &start, &end);
        if (start < end)
            add_range(ranges, start, PF_R | (area->kind == AREA_CODE ? PF_X : PF_W),
                      area->bytes + (start - area->start), end - start);
    }
}

/* Like the kernel, it keeps only the page that identifies a file. */
static void add_module(GArray *ranges, const struct module *module)
{
    const struct elf_file *file = module->file;
    const struct segment *first = &g_array_index(file->segments, struct segment, 0);
    size_t size;
    const void *image = g_bytes_get_data(file->image, &size);
    if (!file->vdso)
        size = MIN(size, MIN(first->offset + first->file_size, EXPORT_PAGE_SIZE));
    add_range(ranges, module_base(module), PF_R | (first->executable ? PF_X : 0), image, size);
}

/* The program comes first, with no name, as the loader lists it. */
static GPtrArray *listed_modules(const GArray *modules, const struct module *program)
{
    GPtrArray *listed = g_ptr_array_new();
    g_ptr_array_add(listed, (void *)program);
    for (unsigned i = 0; i < modules->len; i++) {
        struct module *module = &g_array_index(modules, struct module, i);
        if (module != program && !module->file->vdso)
            g_ptr_array_add(listed, module);
    }
    return listed;
}

static GString *link_map(const struct arch *arch, const GPtrArray *listed, uint64_t address,
                         const struct export_target *target)
{
    GString *out = g_string_new(NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    uint64_t link_size = (uint64_t)LINK_WORDS * arch->word_size;
    uint64_t first = address + (uint64_t)DEBUG_WORDS * arch->word_size;
    put_target(out, arch, 1, 4); /* r_version */
    put_padding(out, arch->word_size);
    put_word(out, arch, first);
    put_zeros(out, first - address - out->len);
    for (unsigned i = 0; i < listed->len; i++) {
        const struct module *module = listed->pdata[i];
        const char *name = i ? g_hash_table_lookup(target->paths, module->file) : "";
        put_word(out, arch, module->bias);
        put_word(out, arch, first + listed->len * link_size + names->len);
        put_word(out, arch, module->bias + dynamic_segment(module).p_vaddr);
        put_word(out, arch, i + 1 < listed->len ? first + (i + 1) * link_size : 0);
        put_word(out, arch, i ? first + (i - 1) * link_size : 0);
        put_bytes(names, name, strlen(name) + 1);
    }
    put_bytes(out, names->str, names->len);
    return out;
}

static bool overlaps(uint64_t start, uint64_t end, uint64_t *address, uint64_t size)
{
    bool inside = *address < end && start < *address + size && end < UINT64_MAX / 2;
    if (inside)
        *address = (end + EXPORT_PAGE_SIZE) & -EXPORT_PAGE_SIZE;
    return inside;
}

static uint64_t free_address(const struct snapshot *snapshot, uint64_t size)
{
    uint64_t address = EXPORT_PAGE_SIZE;
    for (bool moved = true; moved;) {
        moved = false;
        for (unsigned i = 0; i < snapshot->areas->len; i++) {
            const struct area *area = &g_array_index(snapshot->areas, struct area, i);
            moved |= overlaps(area->start, area->end, &address, size);
        }
        for (unsigned i = 0; i < snapshot->modules->len; i++) {
            const struct module *module = &g_array_index(snapshot->modules, struct module, i);
            moved |=
                overlaps(module_base(module), module->bias + module->file->end, &address, size);
        }
    }
    return address;
}

/* A snapshot has none of the loader's data, so this makes the list that DT_DEBUG leads to. */
static void add_loader_data(GArray *ranges, const struct snapshot *snapshot,
                            const struct module *program, const struct export_target *target)
{
    const struct arch *arch = snapshot->arch;
    GElf_Phdr segment = dynamic_segment(program);
    size_t available = 0, word = arch->word_size;
    const uint8_t *entries = elf_file_bytes(program->file, segment.p_vaddr, &available);
    if (!entries || !segment.p_filesz)
        return;
    g_autoptr(GPtrArray) listed = listed_modules(snapshot->modules, program);
    g_autoptr(GString) measured = link_map(arch, listed, 0, target);
    uint64_t address = free_address(snapshot, measured->len);
    g_autoptr(GString) map = link_map(arch, listed, address, target), dynamic = g_string_new(NULL);
    for (size_t at = 0; at + 2 * word <= MIN(available, segment.p_filesz); at += 2 * word) {
        uint64_t tag = arch_integer(arch, entries + at, word);
        put_word(dynamic, arch, tag);
        put_word(dynamic, arch,
                 tag == DT_DEBUG ? address : arch_integer(arch, entries + at + word, word));
    }
    add_range(ranges, address, PF_R | PF_W, map->str, map->len);
    add_range(ranges, program->bias + segment.p_vaddr, PF_R | PF_W, dynamic->str, dynamic->len);
}

static void clear_range(void *range)
{
    g_bytes_unref(((struct core_range *)range)->bytes);
}

static int by_address(const void *left, const void *right)
{
    const struct core_range *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

GArray *core_memory(const struct snapshot *snapshot, const struct module *program,
                    const struct export_target *target)
{
    GArray *ranges = g_array_new(false, false, sizeof(struct core_range));
    g_array_set_clear_func(ranges, clear_range);
    add_areas(ranges, snapshot);
    for (unsigned i = 0; i < snapshot->modules->len; i++)
        add_module(ranges, &g_array_index(snapshot->modules, struct module, i));
    if (program)
        add_loader_data(ranges, snapshot, program, target);
    g_array_sort(ranges, by_address);
    return ranges;
}
