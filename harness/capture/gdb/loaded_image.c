#include "harness/capture/gdb/loaded_image.h"

#include "harness/recording/format.h"

#include <elf.h>

/* Pages beyond the file's end, and those between its segments, can't be read. */
static void add_pages(GString *image, struct remote *remote, const struct mapping *part)
{
    char page[GUEST_PAGE_SIZE];
    for (uint64_t done = 0; done < part->end - part->start; done += sizeof(page)) {
        uint64_t offset = part->offset + done, size = image->len;
        if (offset > MAX_CHUNK_SIZE || !remote_read(remote, part->start + done, page, sizeof(page)))
            return;
        if (size < offset)
            memset(g_string_set_size(image, offset)->str + size, 0, offset - size);
        g_string_overwrite_len(image, offset, page, sizeof(page));
        if (memcmp(image->str, ELFMAG, SELFMAG) != 0)
            return;
    }
}

GString *loaded_image(const struct memory_map *map, const struct mapping *mapping)
{
    g_autoptr(GString) image = g_string_new(NULL);
    FOR_EACH (const struct region, region, map->regions)
        if (region->mapping.inode == mapping->inode &&
            g_strcmp0(region->mapping.path, mapping->path) == 0)
            add_pages(image, map->remote, &region->mapping);
    if (!image->len || memcmp(image->str, ELFMAG, SELFMAG) != 0)
        return NULL;
    Elf64_Ehdr *wide = (void *)image->str;
    Elf32_Ehdr *narrow = (void *)image->str;
    if (image->str[EI_CLASS] == ELFCLASS64)
        wide->e_shoff = wide->e_shnum = wide->e_shstrndx = 0;
    else
        narrow->e_shoff = narrow->e_shnum = narrow->e_shstrndx = 0;
    return g_steal_pointer(&image);
}
