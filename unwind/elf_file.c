#include "unwind/elf_file.h"

#include "unwind/cfi_lookup.h"
#include "unwind/compressed.h"

#include <elfutils/libdwelf.h>
#include <sys/mman.h>
#include <unistd.h>

Elf *open_image(GBytes *image)
{
    elf_version(EV_CURRENT);
    return elf_memory((char *)g_bytes_get_data(image, NULL), g_bytes_get_size(image));
}

char *image_build_id(GBytes *image)
{
    g_autoptr(Elf) elf = open_image(image);
    const uint8_t *id;
    GString *text = g_string_new(NULL);
    for (ssize_t i = 0, size = elf ? dwelf_elf_gnu_build_id(elf, (const void **)&id) : 0; i < size;
         i++)
        g_string_append_printf(text, "%02x", id[i]);
    return g_string_free(text, false);
}

const struct arch *arch_of_header(const GElf_Ehdr *header)
{
    return arch_by_elf(header->e_machine, header->e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4,
                       header->e_ident[EI_DATA] == ELFDATA2MSB);
}

static bool read_header(struct elf_file *file, Elf *elf, bool *described, GError **error)
{
    GElf_Ehdr header;
    if (!elf || !gelf_getehdr(elf, &header))
        return fail(error, STATUS_BAD_INPUT, "not an ELF file, or a damaged one");
    unsigned word_size = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    bool big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
    file->arch = arch_of_header(&header);
    if (!file->arch)
        return fail(error, STATUS_BAD_INPUT,
                    "built for an architecture that stepwind doesn't run (ELF machine %u, "
                    "%u-bit, %s-endian)",
                    header.e_machine, 8 * word_size, big_endian ? "big" : "little");
    const char *refusal = file->arch->refuse_flags ? file->arch->refuse_flags(header.e_flags) : 0;
    if (refusal)
        return fail(error, STATUS_BAD_INPUT, "%s", refusal);
    if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
        return fail(error, STATUS_BAD_INPUT, "not a linked program or library");
    file->entry = header.e_entry;
    file->flags = header.e_flags;
    file->headers_offset = header.e_phoff;
    file->header_count = header.e_phnum;
    *described = file->arch->uses_descriptors && file->arch->uses_descriptors(header.e_flags);
    return true;
}

static void add_segment(struct elf_file *file, const GElf_Phdr *header)
{
    struct segment segment = {header->p_vaddr, header->p_offset,       header->p_filesz,
                              header->p_memsz, header->p_flags & PF_X, header->p_flags & PF_W};
    /* libdw derives a module's bias from this rounding of its start. */
    if (file->segments->len == 0)
        file->start = header->p_vaddr & -MAX(header->p_align, 1);
    file->end = MAX(file->end, header->p_vaddr + header->p_memsz);
    g_array_append_val(file->segments, segment);
}

static bool read_segments(struct elf_file *file, Elf *elf, GError **error)
{
    size_t size;
    const char *bytes = g_bytes_get_data(file->image, &size);
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
        bool inside = header.p_offset <= size && header.p_filesz <= size - header.p_offset;
        if (header.p_type == PT_LOAD && header.p_filesz && !inside)
            return fail(error, STATUS_BAD_INPUT, "cut short: segment %d ends beyond the file", i);
        if (header.p_type == PT_LOAD)
            add_segment(file, &header);
        else if (header.p_type == PT_GNU_EH_FRAME && header.p_filesz)
            file->eh_frame_hdr = header.p_vaddr;
        else if (header.p_type == PT_INTERP && inside && !file->interpreter)
            file->interpreter = g_strndup(bytes + header.p_offset, header.p_filesz);
        if (header.p_type == PT_DYNAMIC && !file->dynamic) {
            file->dynamic = header.p_vaddr;
            file->dynamic_size = header.p_filesz;
        }
    }
    return file->start < file->end || fail(error, STATUS_BAD_INPUT, "has nothing to load");
}

static bool needs_extension(const struct extension *extension, Elf *elf)
{
    GElf_Shdr header;
    const Elf_Data *data =
        extension ? elf_rawdata(elf_section_named(elf, extension->section, &header), NULL) : NULL;
    return data && data->d_buf && extension->is_in_section(data->d_buf, data->d_size);
}

struct elf_file *elf_file_new(const char *name, GBytes *image, GError **error)
{
    g_autoptr(elf_file) file = g_atomic_rc_box_new0(struct elf_file);
    file->name = g_utf8_make_valid(name, -1);
    file->image = g_bytes_ref(image);
    file->segments = g_array_new(false, false, sizeof(struct segment));
    g_mutex_init(&file->lock);
    Elf *elf = file->elf = open_image(image);
    bool described = false;
    size_t available;
    if (!read_header(file, elf, &described, error) || !read_segments(file, elf, error))
        return NULL;
    file->extended = needs_extension(file->arch->extension, elf);
    const uint8_t *descriptor = described ? elf_file_bytes(file, file->entry, &available) : NULL;
    file->code_entry = descriptor && available >= file->arch->word_size
                           ? arch_integer(file->arch, descriptor, file->arch->word_size)
                           : file->entry;
    return g_steal_pointer(&file);
}

struct elf_file *elf_file_open(const char *path, GError **error)
{
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, NULL);
    if (!mapped)
        return fail_null(error, STATUS_BAD_INPUT, "%s: %s", path, g_strerror(errno));
    g_autoptr(GBytes) image = g_mapped_file_get_bytes(mapped);
    g_autofree char *name = g_path_get_basename(path);
    struct elf_file *file = elf_file_new(name, image, error);
    if (!file)
        g_prefix_error(error, "%s: ", path);
    return file;
}

struct elf_file *elf_file_ref(struct elf_file *file)
{
    return g_atomic_rc_box_acquire(file);
}

static void clear(void *argument)
{
    struct elf_file *file = argument;
    if (file->names)
        file->free_names(file->names);
    g_clear_pointer(&file->rows, g_hash_table_unref);
    g_clear_pointer(&file->symbols, g_array_unref);
    g_clear_pointer(&file->symbol_names, g_string_chunk_free);
    dwfl_end(file->dwfl);
    g_bytes_unref(file->dwfl_image);
    g_clear_pointer(&file->tables, cfi_tables_free);
    elf_end(file->elf);
    g_mutex_clear(&file->lock);
    g_array_unref(file->segments);
    g_bytes_unref(file->debug_image);
    g_bytes_unref(file->image);
    g_free(file->interpreter);
    g_free(file->name);
}

void elf_file_unref(void *file)
{
    g_atomic_rc_box_release_full(file, clear);
}

const struct segment *elf_file_segment(const struct elf_file *file, uint64_t address)
{
    FOR_EACH (const struct segment, segment, file->segments)
        if (address - segment->address < segment->file_size)
            return segment;
    return NULL;
}

const uint8_t *elf_file_bytes(const struct elf_file *file, uint64_t address, size_t *available)
{
    const struct segment *segment = elf_file_segment(file, address);
    if (!segment)
        return NULL;
    uint64_t skipped = address - segment->address;
    *available = segment->file_size - skipped;
    return (const uint8_t *)g_bytes_get_data(file->image, NULL) + segment->offset + skipped;
}

/* Linkers mark a program with DF_1_PIE. Before they did, it had a loader and no name of its own. */
bool elf_file_is_library(const struct elf_file *file)
{
    const struct arch *arch = file->arch;
    size_t size = 0, word = arch->word_size;
    const uint8_t *entries = file->dynamic ? elf_file_bytes(file, file->dynamic, &size) : NULL;
    bool named = false;
    for (size_t at = 0; entries && at + 2 * word <= MIN(size, file->dynamic_size); at += 2 * word) {
        uint64_t tag = arch_integer(arch, entries + at, word);
        if (tag == DT_FLAGS_1 && arch_integer(arch, entries + at + word, word) & DF_1_PIE)
            return false;
        named |= tag == DT_SONAME;
    }
    GElf_Ehdr header;
    return gelf_getehdr(file->elf, &header) && header.e_type == ET_DYN && entries &&
           (named || !file->interpreter);
}

Elf_Scn *elf_section_named(Elf *elf, const char *wanted, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) &&
            g_strcmp0(elf_strptr(elf, names, header->sh_name), wanted) == 0)
            return section;
    return NULL;
}

bool elf_file_has_code(const struct elf_file *file)
{
    GElf_Shdr text;
    if (elf_section_named(file->elf, ".text", &text) && text.sh_type == SHT_NOBITS)
        return false;
    FOR_EACH (const struct segment, segment, file->segments)
        if (segment->executable && segment->file_size)
            return true;
    return false;
}

uint64_t elf_file_code_size(const struct elf_file *file)
{
    g_autoptr(Elf) elf = open_image(file->image);
    uint64_t size = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
            size += header.sh_size;
    return size;
}

static int find_elf(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                    char **file_name, Elf **elf)
{
    struct elf_file *file = *data;
    (void)module, (void)name, (void)base, (void)file_name;
    if (has_compressed_section(file->elf))
        file->dwfl_image =
            g_bytes_new(g_bytes_get_data(file->image, NULL), g_bytes_get_size(file->image));
    *elf = open_image(file->dwfl_image ? file->dwfl_image : file->image);
    return -1;
}

static int find_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                          const char *file_name, const char *link, GElf_Word checksum,
                          char **found_name)
{
    const struct elf_file *file = *data;
    (void)module, (void)name, (void)base, (void)file_name, (void)link, (void)checksum,
        (void)found_name;
    if (!file->debug_image)
        return -1;
    size_t size;
    const void *bytes = g_bytes_get_data(file->debug_image, &size);
    int fd = memfd_create("debug", MFD_CLOEXEC);
    if (fd >= 0 && write(fd, bytes, size) != (ssize_t)size)
        close(g_steal_fd(&fd));
    return fd;
}

Dwfl_Module *elf_file_dwfl(struct elf_file *file)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = find_elf,
                                             .find_debuginfo = find_debuginfo};
    if (file->dwfl)
        return file->dwfl_module;
    void **data;
    file->dwfl = dwfl_begin(&callbacks);
    file->dwfl_module = dwfl_report_module(file->dwfl, file->name, file->start, file->end);
    if (dwfl_module_info(file->dwfl_module, &data, NULL, NULL, NULL, NULL, NULL, NULL))
        *data = file;
    dwfl_report_end(file->dwfl, NULL, NULL);
    return file->dwfl_module;
}
