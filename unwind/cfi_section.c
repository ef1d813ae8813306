#include "unwind/cfi_section.h"

#include <dwarf.h>

enum {
    FORMAT_BITS = 0x0f,
    BASE_BITS = 0x70,
};

struct cfi_section cfi_section_find(Elf *elf, bool eh_frame)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_section_named(elf, eh_frame ? ".eh_frame" : ".debug_frame", &header);
    if (!section && !eh_frame)
        section = elf_section_named(elf, ".zdebug_frame", &header);
    if (!section || header.sh_type == SHT_NOBITS)
        return (struct cfi_section){0};
    return (struct cfi_section){elf_getdata(section, NULL),
                                (const unsigned char *)elf_getident(elf, NULL), header.sh_addr,
                                .eh_frame = eh_frame};
}

static struct cfi_section section_at(const struct elf_file *file, uint64_t address, Elf_Data *data)
{
    *data = (Elf_Data){0};
    data->d_buf = address ? (void *)elf_file_bytes(file, address, &data->d_size) : NULL;
    return (struct cfi_section){data, g_bytes_get_data(file->image, NULL), address, true,
                                .file = file};
}

struct cfi_section cfi_section_header(const struct elf_file *file, Elf_Data *data)
{
    return section_at(file, file->eh_frame_hdr, data);
}

struct cfi_section cfi_section_loaded(const struct elf_file *file, Elf_Data *data)
{
    struct cfi_section section = cfi_section_find(file->elf, true);
    section.file = file;
    if (section.data)
        return section;
    struct cfi_section header = cfi_section_header(file, data);
    struct cursor cursor = {data->d_buf, data->d_size, .big_endian = file->arch->big_endian};
    const uint8_t *encodings = cursor_bytes(&cursor, 4);
    uint64_t address =
        encodings ? cfi_read_pointer(&header, &cursor, encodings[1], header.address) : 0;
    return section_at(file, cursor.failed ? 0 : address, data);
}

struct cursor cfi_section_cursor(const struct cfi_section *section, const uint8_t *start,
                                 const uint8_t *end)
{
    const uint8_t *bytes = section->data->d_buf;
    return (struct cursor){bytes, end - bytes, start - bytes,
                           section->identity[EI_DATA] == ELFDATA2MSB, .failed = start > end};
}

static uint64_t read_format(struct cursor *cursor, unsigned format, unsigned word_size)
{
    bool is_signed = format & DW_EH_PE_signed;
    format &= ~DW_EH_PE_signed;
    if (format == DW_EH_PE_uleb128)
        return is_signed ? (uint64_t)cursor_signed_number(cursor) : cursor_number(cursor);
    if (!cursor_expect(cursor, format <= DW_EH_PE_udata8))
        return 0;
    unsigned size = format == DW_EH_PE_absptr ? word_size : 1U << (format - 1);
    return is_signed ? (uint64_t)cursor_signed_integer(cursor, size) : cursor_integer(cursor, size);
}

uint64_t cfi_read_pointer(const struct cfi_section *section, struct cursor *cursor,
                          unsigned encoding, uint64_t base)
{
    unsigned word_size = section->identity[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    unsigned from = encoding & BASE_BITS;
    uint64_t place = section->address + cursor->offset;
    if (from == DW_EH_PE_aligned)
        cursor_bytes(cursor, -place & (word_size - 1));
    uint64_t value = read_format(cursor, encoding & FORMAT_BITS, word_size);
    if (from == DW_EH_PE_pcrel)
        value += place;
    else if (from == DW_EH_PE_datarel || from == DW_EH_PE_funcrel)
        value += base;
    value &= UINT64_MAX >> (64 - 8 * word_size);
    if (!(encoding & DW_EH_PE_indirect) || !section->file)
        return value;
    size_t available;
    const uint8_t *bytes = elf_file_bytes(section->file, value, &available);
    return cursor_expect(cursor, bytes && available >= word_size)
               ? arch_integer(section->file->arch, bytes, word_size)
               : 0;
}

/* Compilers write a word, or 4 or 8 bytes, and make it absolute or relative to its place. */
static bool is_rare_encoding(unsigned encoding)
{
    unsigned format = encoding & FORMAT_BITS & ~DW_EH_PE_signed;
    return encoding != DW_EH_PE_omit && ((encoding & BASE_BITS) > DW_EH_PE_pcrel ||
                                         format == DW_EH_PE_uleb128 || format == DW_EH_PE_udata2);
}

/* L, P and R each have an encoding in the augmentation's data, and P has a pointer after it. */
static void read_augmentation(const struct cfi_section *section, struct cfi_entry *entry)
{
    const Dwarf_CIE *cie = &entry->cie;
    struct cursor data = cfi_section_cursor(section, cie->augmentation_data,
                                            cie->augmentation_data + cie->augmentation_data_size);
    entry->encoding = DW_EH_PE_absptr;
    entry->has_rare_pointer = false;
    for (const char *letter = cie->augmentation; *letter && cursor_more(&data); letter++) {
        unsigned encoding = strchr("LPR", *letter) ? cursor_integer(&data, 1) : 0;
        if (*letter == 'R')
            entry->encoding = encoding;
        else
            entry->has_rare_pointer |= is_rare_encoding(encoding);
        if (*letter == 'P' && encoding != DW_EH_PE_omit)
            cfi_read_pointer(section, &data, encoding & ~DW_EH_PE_indirect, 0);
    }
}

static bool read_at(const struct cfi_section *section, Dwarf_Off offset, Dwarf_Off *next,
                    Dwarf_CFI_Entry *entry)
{
    return section->data && section->data->d_buf && offset < section->data->d_size &&
           !dwarf_next_cfi(section->identity, section->data, section->eh_frame, offset, next,
                           entry);
}

bool cfi_section_entry(const struct cfi_section *section, Dwarf_Off offset, struct cfi_entry *entry)
{
    Dwarf_CFI_Entry fde, cie;
    Dwarf_Off unused;
    entry->offset = entry->next = offset;
    if (!read_at(section, offset, &entry->next, &fde) || dwarf_cfi_cie_p(&fde) ||
        !read_at(section, fde.fde.CIE_pointer, &unused, &cie) || !dwarf_cfi_cie_p(&cie))
        return false;
    entry->cie = cie.cie;
    entry->fde = fde.fde;
    read_augmentation(section, entry);
    struct cursor cursor = cfi_section_cursor(section, fde.fde.start, fde.fde.end);
    entry->start = cfi_read_pointer(section, &cursor, entry->encoding, 0);
    uint64_t size = cfi_read_pointer(section, &cursor, entry->encoding & FORMAT_BITS, 0);
    entry->start += entry->start ? section->bias : 0;
    entry->end = entry->start + (cursor.failed ? 0 : size);
    if (cie.cie.augmentation[0] == 'z')
        cursor_bytes(&cursor, cursor_number(&cursor));
    entry->instructions = cursor;
    return true;
}

bool cfi_section_next(const struct cfi_section *section, struct cfi_entry *entry)
{
    while (!cfi_section_entry(section, entry->next, entry))
        if (entry->next <= entry->offset)
            return false;
    return true;
}
