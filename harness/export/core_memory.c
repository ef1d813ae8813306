#include "harness/export/core_memory.h"

#include "harness/export/elf_bytes.h"
#include "harness/support/cursor.h"

#define DEBUG_WORDS 5 /* struct r_debug */
#define LINK_WORDS 5  /* the public part of struct link_map */

uint64_t module_base(const struct module *module)
{
    const struct segment *first = &g_array_index(module->file->segments, struct segment, 0);
    return module->bias + first->address - first->offset;
}

static void add_range(GArray *ranges, uint64_t address, uint32_t flags, const void *bytes,
                      size_t size)
{
    if (size)
        g_array_append_vals(ranges, &(struct core_range){address, flags, g_bytes_new(bytes, size)},
                            1);
}

static void add_area(GArray *ranges, struct area area)
{
    add_range(ranges, area.start, PF_R | (area.kind == AREA_CODE ? PF_X : PF_W), area.bytes,
              area.end - area.start);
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
    FOR_EACH (struct module, module, modules)
        if (module != program && !module->file->vdso)
            g_ptr_array_add(listed, module);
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
        const char *name = i ? g_hash_table_lookup(target->draft.paths, module->file) : "";
        put_word(out, arch, module->bias);
        put_word(out, arch, first + listed->len * link_size + names->len);
        put_word(out, arch, module->bias + module->file->dynamic);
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
        FOR_EACH (const struct area, area, snapshot->areas)
            moved |= overlaps(area->start, area->end, &address, size);
        FOR_EACH (const struct module, module, snapshot->modules)
            moved |=
                overlaps(module_base(module), module->bias + module->file->end, &address, size);
    }
    return address;
}

/* A snapshot has none of the loader's data, so this makes the list that DT_DEBUG leads to. */
static void add_loader_data(GArray *ranges, const struct snapshot *snapshot,
                            const struct module *program, const struct export_target *target)
{
    const struct arch *arch = snapshot->arch;
    const struct elf_file *file = program->file;
    size_t available = 0, word = arch->word_size;
    const uint8_t *entries = elf_file_bytes(file, file->dynamic, &available);
    if (!entries || !file->dynamic_size)
        return;
    g_autoptr(GPtrArray) listed = listed_modules(snapshot->modules, program);
    g_autoptr(GString) measured = link_map(arch, listed, 0, target);
    uint64_t address = free_address(snapshot, measured->len);
    g_autoptr(GString) map = link_map(arch, listed, address, target), dynamic = g_string_new(NULL);
    for (size_t at = 0; at + 2 * word <= MIN(available, file->dynamic_size); at += 2 * word) {
        uint64_t tag = arch_integer(arch, entries + at, word);
        put_word(dynamic, arch, tag);
        put_word(dynamic, arch,
                 tag == DT_DEBUG ? address : arch_integer(arch, entries + at + word, word));
    }
    add_range(ranges, address, PF_R | PF_W, map->str, map->len);
    add_range(ranges, program->bias + file->dynamic, PF_R | PF_W, dynamic->str, dynamic->len);
}

static void clear_range(void *range)
{
    g_bytes_unref(((struct core_range *)range)->bytes);
}

DEFINE_ORDER(by_address, struct core_range, item->address)

GArray *core_memory(const struct snapshot *snapshot, const struct module *program,
                    const struct export_target *target)
{
    GArray *ranges = g_array_new(false, false, sizeof(struct core_range));
    g_array_set_clear_func(ranges, clear_range);
    FOR_EACH (const struct area, area, snapshot->areas)
        add_area(ranges, snapshot_visible(snapshot, area));
    FOR_EACH (const struct module, module, snapshot->modules)
        add_module(ranges, module);
    if (program)
        add_loader_data(ranges, snapshot, program, target);
    g_array_sort(ranges, by_address);
    return ranges;
}
