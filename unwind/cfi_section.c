#include "unwind/cfi_section.h"

#include <gelf.h>
#include <glib.h>

struct cfi_section cfi_section_find(Elf *elf, bool eh_frame)
{
    const char *wanted = eh_frame ? ".eh_frame" : ".debug_frame";
    size_t names;
    GElf_Shdr header;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return (struct cfi_section){0};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
            g_strcmp0(elf_strptr(elf, names, header.sh_name), wanted) == 0)
            return (struct cfi_section){elf_getdata(section, NULL),
                                        (const unsigned char *)elf_getident(elf, NULL),
                                        header.sh_addr, eh_frame};
    return (struct cfi_section){0};
}

static bool read_at(const struct cfi_section *section, Dwarf_Off offset, Dwarf_Off *next,
                    Dwarf_CFI_Entry *entry)
{
    return section->data && section->data->d_buf &&
           !dwarf_next_cfi(section->identity, section->data, section->eh_frame, offset, next,
                           entry);
}

bool cfi_section_next(const struct cfi_section *section, struct cfi_entry *entry)
{
    Dwarf_CFI_Entry fde, cie;
    Dwarf_Off unused;
    do {
        entry->offset = entry->next;
        if (!read_at(section, entry->offset, &entry->next, &fde))
            return false;
    } while (dwarf_cfi_cie_p(&fde) || !read_at(section, fde.fde.CIE_pointer, &unused, &cie) ||
             !dwarf_cfi_cie_p(&cie));
    entry->cie = cie.cie;
    entry->fde = fde.fde;
    return true;
}
