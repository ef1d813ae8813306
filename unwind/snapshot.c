#include "unwind/snapshot.h"

static void clear_area(void *argument)
{
    struct area *area = argument;
    g_free(area->bytes - area->headroom);
}

GArray *areas_new(void)
{
    GArray *areas = g_array_new(false, false, sizeof(struct area));
    g_array_set_clear_func(areas, clear_area);
    return areas;
}

uint8_t *areas_add(GArray *areas, enum area_kind kind, uint64_t start, size_t size)
{
    struct area area = {kind, start, start + size, g_malloc(MAX(size, 1)), 0};
    g_array_append_val(areas, area);
    return area.bytes;
}

uint8_t *area_grow(struct area *area, size_t size)
{
    if (size > area->headroom) {
        size_t held = area->end - area->start, headroom = size + held;
        uint8_t *bytes = (uint8_t *)g_malloc(headroom + held) + headroom;
        memcpy(bytes, area->bytes, held);
        clear_area(area);
        area->bytes = bytes;
        area->headroom = headroom;
    }
    area->start -= size;
    area->headroom -= size;
    return area->bytes -= size;
}

void areas_write(GArray *areas, uint64_t address, const uint8_t *bytes, size_t size)
{
    FOR_EACH (struct area, area, areas) {
        uint64_t start = MAX(address, area->start), end = MIN(address + size, area->end);
        if (start < end)
            memcpy(area->bytes + (start - area->start), bytes + (start - address), end - start);
    }
}

struct area snapshot_visible(const struct snapshot *snapshot, const struct area *area)
{
    uint64_t sp = snapshot_sp(snapshot), start = area->start, end = area->end;
    if (snapshot->stack_size) {
        start = MAX(start, sp);
        end = MIN(end, sp + snapshot->stack_size);
    } else if (area->kind == AREA_STACK) {
        start = MAX(start, sp - MIN(sp, snapshot->arch->red_zone));
    }
    return (struct area){area->kind, start, MAX(start, end),
                         .bytes = area->bytes + (MIN(start, area->end) - area->start)};
}

const uint8_t *snapshot_area_bytes(const struct snapshot *snapshot, uint64_t address,
                                   size_t *available)
{
    FOR_EACH (const struct area, area, snapshot->areas) {
        struct area part = snapshot_visible(snapshot, area);
        if (address >= part.start && address < part.end) {
            *available = part.end - address;
            return area->bytes + (address - area->start);
        }
    }
    return NULL;
}

const uint8_t *snapshot_bytes(const struct snapshot *snapshot, uint64_t address, size_t *available)
{
    const uint8_t *bytes = snapshot_area_bytes(snapshot, address, available);
    const struct module *module = bytes ? NULL : module_at(snapshot->modules, address);
    return module ? elf_file_bytes(module->file, address - module->bias, available) : bytes;
}

bool snapshot_integer(const struct snapshot *snapshot, uint64_t address, size_t size,
                      uint64_t *value)
{
    size_t available;
    const uint8_t *bytes = snapshot_bytes(snapshot, address, &available);
    if (!bytes || available < size)
        return false;
    *value = arch_integer(snapshot->arch, bytes, size);
    return true;
}

static bool has_page_at(const struct elf_file *file, uint64_t address)
{
    FOR_EACH (const struct segment, segment, file->segments)
        if ((address | (SMALLEST_PAGE - 1)) >= segment->address &&
            (address & -(uint64_t)SMALLEST_PAGE) < segment->address + segment->memory_size)
            return true;
    return false;
}

const struct module *module_at(const GArray *modules, uint64_t address)
{
    FOR_EACH (const struct module, module, modules) {
        uint64_t own = address - module->bias;
        if (own >= module->file->start && own < module->file->end && has_page_at(module->file, own))
            return module;
    }
    return NULL;
}

struct place place_of(const GArray *modules, uint64_t address)
{
    const struct module *module = module_at(modules, address);
    return (struct place){module, module ? symbol_at(module->file, address - module->bias) : NULL};
}

const char *place_module_name(struct place place)
{
    return place.module ? place.module->file->name : "[anonymous]";
}

const char *place_function_name(struct place place)
{
    return place.symbol ? place.symbol->name : UNKNOWN_FUNCTION;
}
