#include "harness/capture/gdb/window_entry.h"

#include "harness/capture/gdb/single_step.h"
#include "harness/capture/window.h"

/* glibc's and musl's loaders call this whenever the set of libraries changes. */
#define LOADER_HOOK "_dl_debug_state"
#define THREAD_START "pthread_create"

static void add_entries(struct elf_file *file, uint64_t bias, bool is_program, const char *name,
                        GArray *addresses)
{
    unsigned first = addresses->len;
    window_entries(file, is_program, name, addresses);
    for (; first < addresses->len; first++)
        g_array_index(addresses, uint64_t, first) += bias;
}

static void search_region(struct window_entry *entry, const struct region *region, bool for_window)
{
    struct memory_map *map = entry->map;
    const struct mapping *mapping = &region->mapping;
    const char *path = region->executable ? memory_map_file(map, region) : NULL;
    g_autoptr(elf_file) file = path ? elf_file_open(path, NULL) : NULL;
    for (unsigned i = 0; file && file->arch == map->remote->arch && i < file->segments->len; i++) {
        const struct segment *segment = &g_array_index(file->segments, struct segment, i);
        uint64_t start = mapping->start + segment->offset - mapping->offset;
        if (!segment->executable || start < mapping->start || start >= mapping->end)
            continue;
        uint64_t bias = start - segment->address;
        if (for_window)
            add_entries(file, bias, false, entry->from, entry->entries);
        if (map->emulator)
            add_entries(file, bias, false, THREAD_START, entry->thread_starts);
        add_entries(file, bias, false, LOADER_HOOK, entry->hooks);
    }
}

static bool contains(const GArray *addresses, uint64_t address)
{
    for (unsigned i = 0; i < addresses->len; i++)
        if (g_array_index(addresses, uint64_t, i) == address)
            return true;
    return false;
}

static bool awaits_thread_start(const struct window_entry *entry)
{
    return entry->map->emulator && !entry->thread_starts->len;
}

/* The loader is watched as long as anything that we look for could be in a library to come. */
static void find_entries(struct window_entry *entry)
{
    struct memory_map *map = entry->map;
    g_array_set_size(entry->entries, 0);
    g_array_set_size(entry->hooks, 0);
    g_array_set_size(entry->thread_starts, 0);
    memory_map_forget(map);
    add_entries(map->program, map->bias, true, entry->from, entry->entries);
    if (map->emulator)
        add_entries(map->program, map->bias, false, THREAD_START, entry->thread_starts);
    bool in_library = !entry->entries->len;
    if (in_library || (map->program->interpreter && awaits_thread_start(entry))) {
        const GArray *regions = memory_map_regions(map);
        for (unsigned i = 0; i < regions->len; i++)
            search_region(entry, &g_array_index(regions, struct region, i), in_library);
    }
    if (!in_library && !awaits_thread_start(entry))
        g_array_set_size(entry->hooks, 0);
    entry->function_found |= entry->entries->len > 0;
}

/* Returns a signal that has come meanwhile, or 0. */
static int leave_hook(struct memory_map *map)
{
    uint8_t bytes[MAX_INSTRUCTION_SIZE];
    struct instruction first;
    bool fetched = memory_map_decode(map, remote_pc(map->remote), bytes, &first);
    single_step(map->remote, fetched ? &first : NULL);
    return remote_signal(map->remote);
}

void window_entry_init(struct window_entry *entry, struct memory_map *map, const char *from)
{
    *entry = (struct window_entry){map,
                                   from,
                                   false,
                                   g_array_new(false, false, sizeof(uint64_t)),
                                   g_array_new(false, false, sizeof(uint64_t)),
                                   g_array_new(false, false, sizeof(uint64_t))};
}

void window_entry_clear(struct window_entry *entry)
{
    g_array_unref(entry->entries);
    g_array_unref(entry->hooks);
    g_array_unref(entry->thread_starts);
}

bool is_at_window(struct window_entry *entry)
{
    uint64_t pc = remote_pc(entry->map->remote);
    if (contains(entry->hooks, pc))
        find_entries(entry);
    return contains(entry->entries, pc);
}

bool run_to_window(struct window_entry *entry)
{
    struct remote *remote = entry->map->remote;
    /* A stub that has attached to a process reports a SIGSTOP that isn't the guest's. */
    int signal = 0;
    while (remote_alive(remote)) {
        uint64_t pc = remote_pc(remote);
        if (!signal)
            find_entries(entry);
        if (!signal && (contains(entry->entries, pc) || contains(entry->thread_starts, pc)))
            return true;
        if (!signal && contains(entry->hooks, pc))
            signal = leave_hook(entry->map);
        g_autoptr(GArray) all = g_array_copy(entry->hooks);
        g_array_append_vals(all, entry->entries->data, entry->entries->len);
        g_array_append_vals(all, entry->thread_starts->data, entry->thread_starts->len);
        run_guest(remote, (struct run){(uint64_t *)all->data, all->len, signal, .all_threads = true,
                                       .syscalls = true});
        signal = remote_signal(remote);
        if (remote->stop.kind == STOP_EXECED)
            connection_fail(&remote->connection, STATUS_BAD_INPUT,
                            "the guest ran another program in its place before the window; start "
                            "the gdb stub on that one");
    }
    return false;
}
