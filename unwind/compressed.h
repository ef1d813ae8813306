/*
 * When libdw expands a compressed section, libelf rewrites that section's header in the bytes that
 * it was given. Whoever reads those bytes next then takes the compressed data for plain, so libdw
 * must get a copy of such a file.
 */
#pragma once

#include <gelf.h>
#include <stdbool.h>
#include <string.h>

static inline bool has_compressed_section(Elf *elf)
{
    size_t names;
    GElf_Shdr header;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name && (header.sh_flags & SHF_COMPRESSED || strncmp(name, ".zdebug", 7) == 0))
            return true;
    }
    return false;
}
