#include "harness/export/elf_bytes.h"

uint32_t snapshot_flags(const struct snapshot *snapshot)
{
    const GArray *modules = snapshot->modules;
    return modules->len ? g_array_index(modules, struct module, 0).file->flags : 0;
}

void put_elf_header(GString *out, const struct arch *arch, uint16_t type, uint32_t flags,
                    uint16_t segments, uint16_t sections)
{
    size_t size = CLASS_SIZE(arch, Ehdr);
    put_bytes(out, ELFMAG, SELFMAG);
    put_integer(out, arch->word_size == 8 ? ELFCLASS64 : ELFCLASS32, 1);
    put_integer(out, arch->big_endian ? ELFDATA2MSB : ELFDATA2LSB, 1);
    put_integer(out, EV_CURRENT, 1);
    put_padding(out, EI_NIDENT);
    put_target(out, arch, type, 2);
    put_target(out, arch, arch->elf_machine, 2);
    put_target(out, arch, EV_CURRENT, 4);
    put_word(out, arch, 0);
    put_word(out, arch, segments ? size : 0);
    put_word(out, arch, sections ? size : 0);
    put_target(out, arch, flags, 4);
    put_target(out, arch, size, 2);
    put_target(out, arch, segments ? CLASS_SIZE(arch, Phdr) : 0, 2);
    put_target(out, arch, segments, 2);
    put_target(out, arch, sections ? CLASS_SIZE(arch, Shdr) : 0, 2);
    put_target(out, arch, sections, 2);
    put_target(out, arch, sections ? sections - 1 : 0, 2);
}

void put_program_header(GString *out, const struct arch *arch, const Elf64_Phdr *header)
{
    put_target(out, arch, header->p_type, 4);
    if (arch->word_size == 8)
        put_target(out, arch, header->p_flags, 4);
    put_word(out, arch, header->p_offset);
    put_word(out, arch, header->p_vaddr);
    put_word(out, arch, header->p_paddr);
    put_word(out, arch, header->p_filesz);
    put_word(out, arch, header->p_memsz);
    if (arch->word_size == 4)
        put_target(out, arch, header->p_flags, 4);
    put_word(out, arch, header->p_align);
}

static void put_section_header(GString *out, const struct arch *arch, const Elf64_Shdr *header)
{
    put_target(out, arch, header->sh_name, 4);
    put_target(out, arch, header->sh_type, 4);
    put_word(out, arch, header->sh_flags);
    put_word(out, arch, header->sh_addr);
    put_word(out, arch, header->sh_offset);
    put_word(out, arch, header->sh_size);
    put_target(out, arch, header->sh_link, 4);
    put_target(out, arch, header->sh_info, 4);
    put_word(out, arch, header->sh_addralign);
    put_word(out, arch, header->sh_entsize);
}

GString *elf_around_code(const struct arch *arch, uint32_t flags, uint64_t address,
                         const uint8_t *code, size_t size)
{
    static const char names[] = "\0.text\0.shstrtab";
    size_t offset = CLASS_SIZE(arch, Ehdr) + 3 * CLASS_SIZE(arch, Shdr);
    const Elf64_Shdr sections[3] = {
        {0},
        {1, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, address, offset, .sh_size = size},
        {1 + sizeof(".text"), SHT_STRTAB, .sh_offset = offset + size, .sh_size = sizeof(names)},
    };
    GString *out = g_string_new(NULL);
    put_elf_header(out, arch, ET_REL, flags, 0, G_N_ELEMENTS(sections));
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        put_section_header(out, arch, &sections[i]);
    put_bytes(out, code, size);
    put_bytes(out, names, sizeof(names));
    return out;
}
