#include "harness/capture/address_space.h"

#include <elf.h>

#define MAX_VDSO_SIZE (16 * GUEST_PAGE_SIZE)

void module_view_init(struct module_view *view)
{
    *view = (struct module_view){0, g_array_new(false, false, sizeof(struct module)),
                                 g_array_new(false, false, sizeof(struct mapped_file))};
}

void module_view_clear(struct module_view *view)
{
    g_array_unref(view->modules);
    g_array_unref(view->numbers);
}

void module_view_update(struct module_view *view, struct address_space *space)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&space->lock);
    view->generation = space->generation;
    g_array_append_vals(g_array_set_size(view->modules, 0), space->modules->data,
                        space->modules->len);
    g_array_append_vals(g_array_set_size(view->numbers, 0), space->numbers->data,
                        space->numbers->len);
}

void address_space_init(struct address_space *space, const struct guest *guest, struct store *store)
{
    *space = (struct address_space){
        .guest = guest,
        .store = store,
        .modules = g_array_new(false, false, sizeof(struct module)),
        .numbers = g_array_new(false, false, sizeof(struct mapped_file)),
        .nameless = g_hash_table_new(NULL, NULL),
    };
    g_mutex_init(&space->lock);
}

void address_space_clear(struct address_space *space)
{
    g_array_unref(space->modules);
    g_array_unref(space->numbers);
    g_hash_table_unref(space->nameless);
    g_mutex_clear(&space->lock);
}

static bool add_module(struct address_space *space, const struct stored_file *stored, uint64_t bias,
                       GError **error)
{
    if (space->modules->len == MAX_MODULES)
        return fail(error, STATUS_BAD_INPUT, "the guest has more than %d modules", MAX_MODULES);
    if (stored->is_program)
        space->program = stored->file;
    struct module module = {stored->file, bias};
    struct mapped_file mapped = {stored->number, bias};
    g_array_append_val(space->modules, module);
    g_array_append_val(space->numbers, mapped);
    space->generation++;
    return true;
}

static bool add_file(struct address_space *space, const struct mapping *mapping, uint64_t address,
                     GError **error)
{
    struct stored_file stored;
    if (!space->store->add_file(space->store, mapping->path, mapping->image, &stored, error))
        return false;
    uint64_t offset = address - mapping->start + mapping->offset;
    for (unsigned i = 0; stored.file && i < stored.file->segments->len; i++) {
        const struct segment *segment = &g_array_index(stored.file->segments, struct segment, i);
        if (segment->executable && offset - segment->offset < segment->file_size)
            return add_module(space, &stored,
                              address - (offset - segment->offset + segment->address), error);
    }
    return true;
}

/* The vDSO is an ELF image with no file, laid out in memory as it would be on disk. */
static bool add_vdso(struct address_space *space, const struct mapping *mapping, uint64_t address,
                     GError **error)
{
    uint64_t base = address & -GUEST_PAGE_SIZE;
    uint8_t magic[SELFMAG];
    while (!space->guest->read_memory(space->guest->source, base, magic, SELFMAG) ||
           memcmp(magic, ELFMAG, SELFMAG) != 0) {
        if (base <= mapping->start || address - base >= MAX_VDSO_SIZE)
            return true;
        base -= GUEST_PAGE_SIZE;
    }
    size_t size = MIN(mapping->end - base, MAX_VDSO_SIZE);
    uint8_t *bytes = g_malloc(size);
    g_autoptr(GBytes) image =
        g_bytes_new_take(bytes, guest_read_some(space->guest, base, bytes, size));
    g_autoptr(elf_file) file = elf_file_new("[vdso]", image, NULL);
    if (!file || file->arch != space->guest->arch)
        return true;
    const struct segment *first = &g_array_index(file->segments, struct segment, 0);
    uint64_t bias = base - (first->address - first->offset);
    struct stored_file stored;
    return !elf_file_segment(file, address - bias) ||
           (space->store->add_file(space->store, NULL, image, &stored, error) &&
            add_module(space, &stored, bias, error));
}

bool address_space_discover(struct address_space *space, uint64_t address, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&space->lock);
    void *page = GSIZE_TO_POINTER(address & -GUEST_PAGE_SIZE);
    struct mapping mapping = {0};
    if (module_at(space->modules, address) || g_hash_table_contains(space->nameless, page) ||
        !space->guest->find_mapping(space->guest->source, address, &mapping))
        return true;
    bool stored = (mapping.path ? add_file : add_vdso)(space, &mapping, address, error);
    g_free(mapping.path);
    g_bytes_unref(mapping.image);
    if (!module_at(space->modules, address))
        g_hash_table_add(space->nameless, page);
    return stored;
}

static bool has_code_in(const struct module *module, uint64_t start, uint64_t size)
{
    const GArray *segments = module->file->segments;
    for (unsigned i = 0; i < segments->len; i++) {
        const struct segment *segment = &g_array_index(segments, struct segment, i);
        uint64_t code = segment->address + module->bias;
        if (segment->executable && code < start + size && start < code + segment->memory_size)
            return true;
    }
    return false;
}

void address_space_forget(struct address_space *space, uint64_t start, uint64_t size)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&space->lock);
    for (unsigned i = space->modules->len; i-- > 0;) {
        if (has_code_in(&g_array_index(space->modules, struct module, i), start, size)) {
            g_array_remove_index(space->modules, i);
            g_array_remove_index(space->numbers, i);
            space->generation++;
        }
    }
    GHashTableIter pages;
    void *page;
    for (g_hash_table_iter_init(&pages, space->nameless); g_hash_table_iter_next(&pages, &page, 0);)
        if (GPOINTER_TO_SIZE(page) - start < size) {
            g_hash_table_iter_remove(&pages);
            space->generation++;
        }
}
