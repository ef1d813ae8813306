#include "harness/capture/gdb/window_entry.h"

#include "harness/capture/gdb/single_step.h"
#include "harness/capture/window.h"

/* glibc's and musl's loaders call this whenever the set of libraries changes. */
#define LOADER_HOOK "_dl_debug_state"

static void add_entries(struct elf_file *file, uint64_t bias, bool is_program, const char *name,
                        GArray *addresses)
{
    unsigned first = addresses->len;
    window_entries(file, is_program, name, addresses);
    for (; first < addresses->len; first++)
        g_array_index(addresses, uint64_t, first) += bias;
}

static void search_region(struct memory_map *map, const struct region *region, const char *from,
                          GArray *entries, GArray *hooks)
{
    const struct mapping *mapping = &region->mapping;
    const char *path = region->executable ? memory_map_file(map, region) : NULL;
    g_autoptr(elf_file) file = path ? elf_file_open(path, NULL) : NULL;
    for (unsigned i = 0; file && file->arch == map->remote->arch && i < file->segments->len; i++) {
        const struct segment *segment = &g_array_index(file->segments, struct segment, i);
        uint64_t start = mapping->start + segment->offset - mapping->offset;
        if (!segment->executable || start < mapping->start || start >= mapping->end)
            continue;
        add_entries(file, start - segment->address, false, from, entries);
        add_entries(file, start - segment->address, false, LOADER_HOOK, hooks);
    }
}

static bool contains(const GArray *addresses, uint64_t address)
{
    for (unsigned i = 0; i < addresses->len; i++)
        if (g_array_index(addresses, uint64_t, i) == address)
            return true;
    return false;
}

/* Only a function that is named can be in a library, and then the loader must be watched too. */
static void find_entries(struct memory_map *map, const char *from, GArray *entries, GArray *hooks)
{
    g_array_set_size(entries, 0);
    g_array_set_size(hooks, 0);
    memory_map_forget(map);
    add_entries(map->program, map->bias, true, from, entries);
    if (entries->len)
        return;
    const GArray *regions = memory_map_regions(map);
    for (unsigned i = 0; i < regions->len; i++)
        search_region(map, &g_array_index(regions, struct region, i), from, entries, hooks);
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

bool run_to_window(struct memory_map *map, const char *from, struct window_entry *entry)
{
    struct remote *remote = map->remote;
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GArray) stops = g_array_new(false, false, sizeof(uint64_t));
    /* A stub that has attached to a process reports a SIGSTOP that isn't the guest's. */
    int signal = 0;
    *entry = (struct window_entry){0};
    while (remote_alive(remote)) {
        if (!signal)
            find_entries(map, from, entries, stops);
        entry->function_found |= entries->len > 0;
        if (!signal && contains(entries, remote_pc(remote))) {
            entry->at_program_entry = remote_pc(remote) == map->bias + map->program->code_entry;
            return true;
        }
        if (!signal && contains(stops, remote_pc(remote)))
            signal = leave_hook(map);
        g_autoptr(GArray) all =
            g_array_append_vals(g_array_copy(stops), entries->data, entries->len);
        run_guest(remote, (struct run){(uint64_t *)all->data, all->len,
                                       signal, .all_threads = true,
                                       .syscalls = true});
        signal = remote_signal(remote);
        if (remote->stop.kind == STOP_EXECED)
            connection_fail(&remote->connection, STATUS_BAD_INPUT,
                            "the guest ran another program in its place before the window; start "
                            "the gdb stub on that one");
    }
    return false;
}
