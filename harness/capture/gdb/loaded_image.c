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

/* On most targets the loader has added the bias to the addresses that lead to the symbols. */
static void restore_dynamic(const struct arch *arch, GString *image, uint64_t base)
{
    Elf *elf = elf_memory(image->str, image->len);
    GElf_Phdr header, dynamic = {0};
    uint64_t lowest = UINT64_MAX, word = arch->word_size;
    for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
        if (header.p_type == PT_LOAD)
            lowest = MIN(lowest, header.p_vaddr - header.p_offset);
        else if (header.p_type == PT_DYNAMIC && header.p_offset < image->len)
            dynamic = header;
    }
    elf_end(elf);
    uint64_t size = MIN(dynamic.p_filesz, image->len - dynamic.p_offset);
    for (uint64_t at = 0; at + 2 * word <= size; at += 2 * word) {
        uint8_t *entry = (uint8_t *)image->str + dynamic.p_offset + at;
        uint64_t tag = arch_integer(arch, entry, word),
                 value = arch_integer(arch, entry + word, word);
        if (value >= base &&
            (tag == DT_SYMTAB || tag == DT_STRTAB || tag == DT_HASH || tag == DT_GNU_HASH))
            arch_put_integer(arch, entry + word, word, value - base + lowest);
    }
}

GString *loaded_image(const struct memory_map *map, const struct mapping *mapping)
{
    g_autoptr(GString) image = g_string_new(NULL);
    uint64_t base = UINT64_MAX;
    FOR_EACH (const struct region, region, map->regions) {
        if (region->mapping.inode == mapping->inode &&
            g_strcmp0(region->mapping.path, mapping->path) == 0) {
            base = MIN(base, region->mapping.start);
            add_pages(image, map->remote, &region->mapping);
        }
    }
    if (!image->len || memcmp(image->str, ELFMAG, SELFMAG) != 0)
        return NULL;
    Elf64_Ehdr *wide = (void *)image->str;
    Elf32_Ehdr *narrow = (void *)image->str;
    if (image->str[EI_CLASS] == ELFCLASS64)
        wide->e_shoff = wide->e_shnum = wide->e_shstrndx = 0;
    else
        narrow->e_shoff = narrow->e_shnum = narrow->e_shstrndx = 0;
    restore_dynamic(map->remote->arch, image, base);
    return g_steal_pointer(&image);
}
