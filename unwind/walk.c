#include "unwind/walk.h"

/* Back ends take a module for one range, so it ends where another starts between its segments. */
static uint64_t end_before_others(const struct module *module, const GArray *modules)
{
    uint64_t end = module->file->end + module->bias;
    FOR_EACH (const struct module, other, modules)
        if (other->file->start + other->bias > module->file->start + module->bias)
            end = MIN(end, other->file->start + other->bias);
    return end;
}

static struct sw_module describe_module(const struct module *module, const GArray *modules)
{
    const struct elf_file *file = module->file;
    struct sw_module described = {
        .name = file->name,
        .start = file->start + module->bias,
        .end = end_before_others(module, modules),
        .bias = module->bias,
        .eh_frame_hdr = file->eh_frame_hdr ? file->eh_frame_hdr + module->bias : 0,
    };
    described.image = g_bytes_get_data(file->image, &described.image_size);
    if (file->debug_image)
        described.debug_image = g_bytes_get_data(file->debug_image, &described.debug_image_size);
    return described;
}

struct walker *walker_describe(const struct arch *arch, const GArray *modules)
{
    struct walker *walker = g_new0(struct walker, 1);
    for (int i = 0; i < arch->register_count; i++) {
        const struct arch_register *own = &arch->registers[i];
        walker->registers[i] = (struct sw_register){own->name, own->dwarf, own->libunwind};
    }
    walker->target = (struct sw_target){
        .name = arch->name,
        .elf_machine = arch->elf_machine,
        .word_size = arch->word_size,
        .big_endian = arch->big_endian,
        .registers = walker->registers,
        .register_count = arch->register_count,
        .pc = arch->pc,
        .sp = arch->sp,
        .fp = arch->fp,
        .link = arch->link,
        .pac_mask = arch->pac_mask,
        .callee_saved = arch->callee_saved,
        .saved_floats = arch->saved_floats,
    };
    walker->modules = g_new(struct sw_module, modules->len);
    for (unsigned i = 0; i < modules->len; i++)
        walker->modules[i] = describe_module(&g_array_index(modules, struct module, i), modules);
    return walker;
}

struct walker *walker_new(const struct sw_unwinder *unwinder, const struct arch *arch,
                          const GArray *modules)
{
    struct walker *walker = walker_describe(arch, modules);
    walker->unwinder = walker->target.unwinder = unwinder;
    walker->state = unwinder->create(&walker->target, walker->modules, modules->len);
    return walker;
}

void walker_free(struct walker *walker)
{
    if (walker->state)
        walker->unwinder->destroy(walker->state);
    g_free(walker->modules);
    g_free(walker);
}

static inline bool holds(const struct readable *readable, uint64_t address, size_t size)
{
    return address - readable->start < readable->size &&
           size <= readable->size - (address - readable->start);
}

/*
 * Files are mapped by whole pages, and libunwind reads a table's last field as part of a word.
 * Where .bss follows, the rest of the page never holds the file's bytes.
 */
struct readable mapped_pages(const struct module *module, const struct segment *segment)
{
    size_t image_size;
    const uint8_t *image = g_bytes_get_data(module->file->image, &image_size);
    uint64_t before = MIN(segment->address % SMALLEST_PAGE, segment->offset);
    uint64_t after = MIN(-(segment->address + segment->file_size) % SMALLEST_PAGE,
                         image_size - segment->offset - segment->file_size);
    if (segment->memory_size > segment->file_size)
        after = 0;
    return (struct readable){segment->address + module->bias - before,
                             before + segment->file_size + after, image + segment->offset - before};
}

static void find_segment(struct snapshot_walk *walk, uint64_t address)
{
    const struct module *module = module_at(walk->snapshot->modules, address);
    FOR_EACH (const struct segment, segment, module ? module->file->segments : NULL) {
        struct readable pages =
            segment->file_size ? mapped_pages(module, segment) : (struct readable){0};
        if (holds(&pages, address, 1)) {
            walk->last_segment = pages;
            return;
        }
    }
}

static const uint8_t *locate_elsewhere(struct snapshot_walk *walk, uint64_t address, size_t size)
{
    /* A stack may lie in a module's data, so the areas come first. */
    size_t available = 0;
    const uint8_t *bytes = walk->snapshot->areas->len > 1
                               ? snapshot_area_bytes(walk->snapshot, address, &available)
                               : NULL;
    if (!bytes && !holds(&walk->last_segment, address, size))
        find_segment(walk, address);
    bool in_module = !bytes && holds(&walk->last_segment, address, size);
    if ((in_module ? --walk->module_reads : --walk->other_reads) < 0)
        walk->exhausted(walk);
    if (in_module)
        return walk->last_segment.bytes + (address - walk->last_segment.start);
    return size <= available ? bytes : NULL;
}

static inline const uint8_t *locate(struct snapshot_walk *walk, uint64_t address, size_t size)
{
    if (!holds(&walk->stack, address, size))
        return locate_elsewhere(walk, address, size);
    if (--walk->other_reads < 0)
        walk->exhausted(walk);
    walk->highest_read = MAX(walk->highest_read, address + size);
    return walk->stack.bytes + (address - walk->stack.start);
}

static bool read_bytes(const struct sw_walk *public, uint64_t address, void *buffer, size_t size)
{
    const uint8_t *bytes = locate((struct snapshot_walk *)public, address, size);
    if (bytes)
        memcpy(buffer, bytes, size);
    return bytes;
}

static bool read_word(const struct sw_walk *public, uint64_t address, uint64_t *value)
{
    struct snapshot_walk *walk = (struct snapshot_walk *)public;
    const struct arch *arch = walk->snapshot->arch;
    const uint8_t *bytes = locate(walk, address, arch->word_size);
    if (bytes)
        *value = arch->word_size == 8 ? arch_integer(arch, bytes, 8) : arch_integer(arch, bytes, 4);
    return bytes;
}

void snapshot_walk_start(struct snapshot_walk *walk, const struct snapshot *snapshot)
{
    walk->public.registers = snapshot->frame.registers;
    walk->public.valid = snapshot->frame.valid;
    walk->public.read = read_bytes;
    walk->public.read_word = read_word;
    walk->public.stack_size = 0;
    walk->snapshot = snapshot;
    walk->stack = walk->last_segment = (struct readable){0};
    walk->highest_read = snapshot_sp(snapshot);
    walk->module_reads = walk->other_reads = INT64_MAX;
    if (snapshot->areas->len) {
        struct area part = snapshot_visible(snapshot, (const struct area *)snapshot->areas->data);
        walk->stack = (struct readable){part.start, part.end - part.start, part.bytes};
    }
}

void snapshot_walk_offer_stack(struct snapshot_walk *walk)
{
    walk->public.stack = walk->stack.bytes;
    walk->public.stack_start = walk->stack.start;
    walk->public.stack_size = walk->stack.size;
}
