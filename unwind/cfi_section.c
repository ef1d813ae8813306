#include "unwind/cfi_section.h"

#include "unwind/elf_file.h"

#include <dwarf.h>

struct cfi_section cfi_section_find(Elf *elf, bool eh_frame)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_section_named(elf, eh_frame ? ".eh_frame" : ".debug_frame", &header);
    if (!section || header.sh_type == SHT_NOBITS)
        return (struct cfi_section){0};
    return (struct cfi_section){elf_getdata(section, NULL),
                                (const unsigned char *)elf_getident(elf, NULL), header.sh_addr,
                                eh_frame};
}

static bool read_at(const struct cfi_section *section, Dwarf_Off offset, Dwarf_Off *next,
                    Dwarf_CFI_Entry *entry)
{
    return section->data && section->data->d_buf &&
           !dwarf_next_cfi(section->identity, section->data, section->eh_frame, offset, next,
                           entry);
}

size_t cfi_pointer_size(const struct cfi_section *section, unsigned encoding, const uint8_t *bytes,
                        size_t available)
{
    unsigned format = encoding & (DW_EH_PE_signed - 1);
    size_t size = 1;
    if (format == DW_EH_PE_absptr)
        return section->identity[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    while (format == DW_EH_PE_uleb128 && size <= available && bytes[size - 1] & 0x80)
        size++;
    return size << (format - 1);
}

/* L, P and R each have an encoding in the augmentation's data, and P has a pointer after it. */
static unsigned address_encoding(const struct cfi_section *section, const Dwarf_CIE *cie)
{
    const uint8_t *data = cie->augmentation_data;
    size_t at = 0, size = cie->augmentation_data_size;
    for (const char *letter = cie->augmentation; *letter && at < size; letter++) {
        if (*letter == 'R')
            return data[at];
        if (*letter == 'P')
            at += cfi_pointer_size(section, data[at], data + at + 1, size - at - 1);
        at += *letter == 'P' || *letter == 'L';
    }
    return DW_EH_PE_absptr;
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
    entry->encoding = address_encoding(section, &cie.cie);
    return true;
}
