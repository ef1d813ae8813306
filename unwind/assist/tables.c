/*
 * One searchable table of all of a module's CFI, for libraries that look only where
 * PT_GNU_EH_FRAME points. It is an .eh_frame_hdr, followed by the entries of .debug_frame in
 * .eh_frame's format. The entries of .eh_frame itself stay where they are.
 */
#include "unwind/assist/library.h"

#include "unwind/cfi_lookup.h"

#include <dwarf.h>

enum {
    HEADER_SIZE = 12,
    INDEX_ENTRY_SIZE = 8,
    NUMBER_SIZE = 3,
    RELATIVE = DW_EH_PE_pcrel | DW_EH_PE_sdata4,
};

struct index_entry {
    uint64_t start; /* the file's own address */
    uint64_t entry; /* likewise; if `converted`, an offset among the converted entries */
    bool converted;
};

struct builder {
    const struct arch *arch;
    uint64_t bias;
    GArray *index;
    GByteArray *converted;
};

bool tables_are_needed(struct elf_file *file)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    return !cfi_has_usual_search_table(file) || file->debug_image ||
           cfi_section_find(file->elf, false).data;
}

static void put(GByteArray *bytes, const struct arch *arch, uint64_t value, unsigned size)
{
    g_byte_array_set_size(bytes, bytes->len + size);
    arch_put_integer(arch, bytes->data + bytes->len - size, size, value);
}

/* As a signed LEB128 of a fixed size, which reads the same unsigned if it isn't negative. */
static void put_number(GByteArray *bytes, uint64_t value)
{
    const uint8_t digits[NUMBER_SIZE] = {value | 0x80, value >> 7 | 0x80, value >> 14 & 0x7f};
    g_byte_array_append(bytes, digits, sizeof(digits));
}

/* With no augmentation, an FDE's addresses are absolute words, as they are in .debug_frame. */
static void convert_cie(struct builder *builder, const Dwarf_CIE *cie)
{
    const uint8_t version_and_augmentation[] = {3, 0};
    size_t size = cie->initial_instructions_end - cie->initial_instructions;
    GByteArray *bytes = builder->converted;
    put(bytes, builder->arch, 4 + sizeof(version_and_augmentation) + 3 * NUMBER_SIZE + size, 4);
    put(bytes, builder->arch, 0, 4);
    g_byte_array_append(bytes, version_and_augmentation, sizeof(version_and_augmentation));
    put_number(bytes, cie->code_alignment_factor);
    put_number(bytes, cie->data_alignment_factor);
    put_number(bytes, cie->return_address_register);
    g_byte_array_append(bytes, cie->initial_instructions, size);
}

static void convert_fde(struct builder *builder, const Dwarf_CIE *cie, const Dwarf_FDE *fde)
{
    const struct arch *arch = builder->arch;
    GByteArray *bytes = builder->converted;
    size_t size = fde->end - fde->start, word = arch->word_size, cie_offset = bytes->len;
    /* The linker leaves the entries of discarded functions at address 0. */
    uint64_t start = size >= 2 * word ? arch_integer(arch, fde->start, word) : 0;
    if (!start || !arch_integer(arch, fde->start + word, word) || cie->augmentation[0] == 'z')
        return;
    convert_cie(builder, cie);
    struct index_entry entry = {start, bytes->len, true};
    g_array_append_val(builder->index, entry);
    put(bytes, arch, 4 + size, 4);
    put(bytes, arch, bytes->len - cie_offset, 4);
    put(bytes, arch, start + builder->bias, word);
    g_byte_array_append(bytes, fde->start + word, size - word);
}

static void index_fde(struct builder *builder, const struct cfi_section *section,
                      const struct cfi_entry *found)
{
    struct index_entry entry = {found->start, section->address + found->offset, false};
    if (found->start < found->end)
        g_array_append_val(builder->index, entry);
}

static void add_section(struct builder *builder, struct cfi_section section)
{
    for (struct cfi_entry entry = {0}; cfi_section_next(&section, &entry);)
        if (section.eh_frame)
            index_fde(builder, &section, &entry);
        else
            convert_fde(builder, &entry.cie, &entry.fde);
}

/* A search takes the last of equals, and .eh_frame is to be preferred. */
static int by_start(const void *left, const void *right)
{
    const struct index_entry *a = left, *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : b->converted - a->converted;
}

static GBytes *lay_out(const struct builder *builder, uint64_t address)
{
    const struct arch *arch = builder->arch;
    const uint8_t encodings[] = {1, RELATIVE, DW_EH_PE_udata4, DW_EH_PE_datarel | DW_EH_PE_sdata4};
    uint64_t converted = HEADER_SIZE + (uint64_t)builder->index->len * INDEX_ENTRY_SIZE;
    GByteArray *bytes = g_byte_array_new();
    g_byte_array_append(bytes, encodings, sizeof(encodings));
    put(bytes, arch, converted - sizeof(encodings), 4);
    put(bytes, arch, builder->index->len, 4);
    FOR_EACH (const struct index_entry, entry, builder->index) {
        put(bytes, arch, entry->start + builder->bias - address, 4);
        put(bytes, arch, entry->entry + (entry->converted ? converted : builder->bias - address),
            4);
    }
    g_byte_array_append(bytes, builder->converted->data, builder->converted->len);
    /* A terminator, and room for a reader that takes whole words. */
    put(bytes, arch, 0, 8);
    return g_byte_array_free_to_bytes(bytes);
}

GBytes *tables_build(struct elf_file *file, uint64_t bias, uint64_t address)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&file->lock);
    g_autoptr(GArray) index = g_array_new(false, false, sizeof(struct index_entry));
    g_autoptr(GByteArray) converted = g_byte_array_new();
    struct builder builder = {file->arch, bias, index, converted};
    Dwfl_Module *module = elf_file_dwfl(file);
    Dwarf_Addr unused;
    add_section(&builder, cfi_section_find(dwfl_module_getelf(module, &unused), true));
    /* libdw finds the separate debug file, and decompresses the section. */
    add_section(&builder,
                cfi_section_find(dwarf_getelf(dwfl_module_getdwarf(module, &unused)), false));
    g_array_sort(index, by_start);
    return lay_out(&builder, address);
}
