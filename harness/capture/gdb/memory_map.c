#include "harness/capture/gdb/memory_map.h"

#include "harness/capture/gdb/loaded_image.h"
#include "harness/support/cleanup.h"
#include "harness/support/sysroot.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

/* Code is fetched, and kept, in aligned lines of this size. */
#define LINE_SIZE UINT64_C(256)
#define COMPARED_SIZE 1024

static void region_clear(void *region)
{
    g_free(((struct region *)region)->mapping.path);
}

static void parse_regions(GArray *regions, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *rights = strchr(*line, ' ');
        struct region region;
        if (!rights || strlen(rights) < strlen(" rwxp") ||
            !mapping_from_text(*line, g_ascii_strtoull(*line, NULL, 16), &region.mapping))
            continue;
        region.writable = rights[2] == 'w' || rights[4] == 's';
        region.executable = rights[3] == 'x';
        region.vdso = !region.mapping.path && g_str_has_suffix(*line, " [vdso]");
        g_array_append_val(regions, region);
    }
}

/* The process's own maps are then empty, and QEMU crashes if it is asked for the guest's. */
static bool first_thread_has_ended(const struct memory_map *map)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/exe", map->emulator);
    return map->emulator && access(path, F_OK) != 0;
}

/* The emulator maps the guest at some distance, and never as executable. */
static void read_emulator_regions(struct memory_map *map)
{
    uint32_t thread = first_thread_has_ended(map) ? map->remote->stop.thread.thread : 0;
    g_autofree char *path =
        g_strdup_printf("/proc/%d/maps", thread ? (pid_t)thread : map->emulator);
    g_autofree char *text = NULL;
    const struct segment *first = &g_array_index(map->program->segments, struct segment, 0);
    unsigned found = 0;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return;
    parse_regions(map->regions, text);
    struct region *regions = (struct region *)map->regions->data;
    while (found < map->regions->len &&
           g_strcmp0(regions[found].mapping.path, map->program_path) != 0)
        found++;
    if (found == map->regions->len)
        return (void)g_array_set_size(map->regions, 0);
    uint64_t distance = regions[found].mapping.start - regions[found].mapping.offset -
                        (map->bias + first->address - first->offset);
    for (unsigned i = 0; i < map->regions->len; i++) {
        regions[i].mapping.start = MAX(regions[i].mapping.start, distance) - distance;
        regions[i].mapping.end = MAX(regions[i].mapping.end, distance) - distance;
        regions[i].executable = true;
    }
}

const GArray *memory_map_regions(struct memory_map *map)
{
    struct remote *remote = map->remote;
    if (map->regions->len)
        return map->regions;
    struct thread_id id = remote->stop.thread;
    g_autofree char *path =
        remote->is_qemu ? g_strdup("/proc/self/maps") : g_strdup_printf("/proc/%u/maps", id.thread);
    g_autoptr(GString) text = first_thread_has_ended(map) ? NULL : remote_file(remote, path);
    if (text)
        parse_regions(map->regions, text->str);
    else if (map->emulator)
        read_emulator_regions(map);
    if (!map->regions->len)
        connection_fail(&remote->connection, STATUS_BAD_INPUT,
                        "this gdb stub can't read %s, which says where the modules are", path);
    return map->regions;
}

/* A stack grows with no system call, so a miss is worth a second look. */
const struct region *memory_map_find(struct memory_map *map, uint64_t address)
{
    for (bool fresh = !map->regions->len;; fresh = true) {
        const GArray *regions = memory_map_regions(map);
        for (unsigned i = 0; i < regions->len; i++) {
            const struct region *region = &g_array_index(regions, struct region, i);
            if (address >= region->mapping.start && address < region->mapping.end)
                return region;
        }
        if (fresh)
            return NULL;
        memory_map_forget(map);
    }
}

bool memory_map_in_vdso(struct memory_map *map, uint64_t address)
{
    const struct region *region = memory_map_find(map, address);
    return region && region->vdso;
}

void memory_map_forget(struct memory_map *map)
{
    g_array_set_size(map->regions, 0);
    g_hash_table_remove_all(map->lines);
}

static bool file_is_at(struct remote *remote, const char *path, uint64_t offset, uint64_t address,
                       uint64_t size)
{
    uint8_t stored[COMPARED_SIZE], loaded[COMPARED_SIZE];
    int fd = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t length = fd < 0 ? 0 : pread(fd, stored, MIN(size, sizeof(stored)), (off_t)offset);
    if (fd >= 0)
        close(fd);
    return length > 0 && remote_read(remote, address, loaded, length) &&
           memcmp(stored, loaded, length) == 0;
}

/* Takes over the content, which may be NULL. */
static char *keep_copy(const char *path, GString *taken)
{
    g_autoptr(GString) content = taken;
    g_autofree char *directory = content ? scratch_directory(NULL) : NULL;
    g_autofree char *name = mapping_file_name(path);
    g_autofree char *copy = directory ? g_build_filename(directory, name, NULL) : NULL;
    return copy && g_file_set_contents(copy, content->str, (gssize)content->len, NULL)
               ? g_steal_pointer(&copy)
               : NULL;
}

/* A copy in the sysroot may have symbols that a board's own lacks. */
static char *locate_file(struct memory_map *map, const struct mapping *mapping)
{
    if (g_str_has_suffix(mapping->path, DELETED_SUFFIX))
        return keep_copy(mapping->path, loaded_image(map, mapping));
    if (map->emulator)
        return g_strdup(mapping->path);
    g_autofree char *copy = sysroot_path(map->sysroot, mapping->path);
    return file_is_at(map->remote, copy, mapping->offset, mapping->start,
                      mapping->end - mapping->start)
               ? g_steal_pointer(&copy)
               : keep_copy(mapping->path, remote_file(map->remote, mapping->path));
}

const char *memory_map_file(struct memory_map *map, const struct region *region)
{
    const struct mapping *mapping = &region->mapping;
    if (!mapping->path)
        return NULL;
    if (mapping->start < map->bias + map->program->end &&
        mapping->end > map->bias + map->program->start)
        return map->program_path;
    g_autofree char *key = g_strdup_printf("%" PRIu64 " %s", mapping->inode, mapping->path);
    if (!g_hash_table_contains(map->files, key))
        g_hash_table_insert(map->files, g_strdup(key), locate_file(map, mapping));
    return g_hash_table_lookup(map->files, key);
}

/* Only code that the guest can't write to is kept. */
static bool read_line(struct memory_map *map, uint64_t address, uint8_t *bytes, size_t size)
{
    uint64_t start = address & -LINE_SIZE;
    uint8_t *line = g_hash_table_lookup(map->lines, GSIZE_TO_POINTER(start));
    if (!line) {
        const struct region *region = memory_map_find(map, address);
        if (!region || !region->executable)
            return false;
        if (region->writable || !(region->mapping.path || region->vdso))
            return remote_read(map->remote, address, bytes, size);
        g_autofree uint8_t *fresh = g_malloc(LINE_SIZE);
        if (!remote_read(map->remote, start, fresh, LINE_SIZE))
            return false;
        line = g_steal_pointer(&fresh);
        g_hash_table_insert(map->lines, GSIZE_TO_POINTER(start), line);
    }
    memcpy(bytes, line + (address - start), size);
    return true;
}

bool memory_map_decode(struct memory_map *map, uint64_t address,
                       uint8_t bytes[MAX_INSTRUCTION_SIZE], struct instruction *instruction)
{
    const struct arch *arch = map->remote->arch;
    size_t first = MIN(MAX_INSTRUCTION_SIZE, LINE_SIZE - address % LINE_SIZE);
    return address % arch->instruction_alignment == 0 && read_line(map, address, bytes, first) &&
           (arch_decode_as(arch, map->extended, address, bytes, first, instruction) ||
            (read_line(map, address + first, bytes + first, MAX_INSTRUCTION_SIZE - first) &&
             arch_decode_as(arch, map->extended, address, bytes, MAX_INSTRUCTION_SIZE,
                            instruction)));
}

/* The ELF header is left out, since stripping a copy for the board changes it. */
static bool program_is_loaded(struct memory_map *map)
{
    const GArray *segments = map->program->segments;
    for (unsigned i = 0; i < segments->len; i++) {
        const struct segment *segment = &g_array_index(segments, struct segment, i);
        uint64_t skipped = segment->offset ? 0 : MIN(sizeof(Elf64_Ehdr), segment->file_size);
        if ((segment->executable || i == 0) && segment->file_size > skipped &&
            !file_is_at(map->remote, map->program_path, segment->offset + skipped,
                        map->bias + segment->address + skipped, segment->file_size - skipped))
            return false;
    }
    return true;
}

bool memory_map_init(struct memory_map *map, struct remote *remote, const char *program,
                     const char *sysroot)
{
    g_autoptr(GError) cause = NULL;
    *map = (struct memory_map){
        .remote = remote,
        .program_path = program,
        .sysroot = sysroot,
        .program = elf_file_open(program, &cause),
        .emulator = remote->is_qemu ? connection_peer(&remote->connection) : 0,
        .regions = g_array_new(false, false, sizeof(struct region)),
        .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .lines = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    g_array_set_clear_func(map->regions, region_clear);
    if (!map->program)
        return connection_fail(&remote->connection, STATUS_BAD_INPUT, "%s", cause->message);
    uint64_t entry = remote_auxiliary(remote, AT_ENTRY);
    if (!entry)
        return connection_fail(&remote->connection, STATUS_BAD_INPUT,
                               "the gdb stub has no auxiliary vector, so it isn't running a Linux "
                               "process");
    map->bias = entry - map->program->entry;
    return program_is_loaded(map) ||
           connection_fail(&remote->connection, STATUS_BAD_INPUT,
                           "the gdb stub is running another program than %s", program);
}

void memory_map_clear(struct memory_map *map)
{
    g_clear_pointer(&map->program, elf_file_unref);
    g_array_unref(map->regions);
    g_hash_table_unref(map->files);
    g_hash_table_unref(map->lines);
}
