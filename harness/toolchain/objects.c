#include "harness/toolchain/objects.h"

#include "harness/support/process.h"
#include "unwind/elf_file.h"

#include <ar.h>

static void add_names(struct objects *objects, Elf *elf, Elf_Scn *table, size_t strings)
{
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, strings, symbol.st_name);
        if (!name)
            continue;
        if (symbol.st_shndx == SHN_UNDEF) {
            objects->needs_cxx |= g_str_has_prefix(name, "_Z") ||
                                  g_str_has_prefix(name, "__gxx_") ||
                                  g_str_has_prefix(name, "__cxa_guard_");
            continue;
        }
        name += name[0] == '.';
        g_hash_table_add(objects->names, g_utf8_make_valid(name, (gssize)strcspn(name, "@")));
    }
}

static bool add_object(struct objects *objects, Elf *elf, GError **error)
{
    GElf_Ehdr header;
    GElf_Shdr section;
    if (!gelf_getehdr(elf, &header))
        return true;
    const struct arch *arch = arch_of_header(&header);
    if (arch && objects->arch && arch != objects->arch)
        return fail(error, STATUS_BAD_INPUT, "has objects for both %s and %s", arch->name,
                    objects->arch->name);
    objects->arch = arch ? arch : objects->arch;
    if (!elf_nextscn(elf, NULL))
        return fail(error, STATUS_BAD_INPUT, "cut short or damaged: an object has no sections");
    for (Elf_Scn *next = NULL; (next = elf_nextscn(elf, next)) && gelf_getshdr(next, &section);) {
        objects->has_code |= section.sh_flags & SHF_EXECINSTR && section.sh_size;
        if (section.sh_type == SHT_SYMTAB)
            add_names(objects, elf, next, section.sh_link);
    }
    return true;
}

static bool is_thin_archive(GBytes *image)
{
    const char *magic = g_bytes_get_region(image, SARMAG, 0, 1);
    return magic && memcmp(magic, "!<thin>\n", SARMAG) == 0;
}

bool objects_read(struct objects *objects, GBytes *image, GError **error)
{
    g_autoptr(Elf) whole = open_image(image);
    *objects =
        (struct objects){.names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    if (elf_kind(whole) == ELF_K_ELF)
        return add_object(objects, whole, error);
    if (is_thin_archive(image))
        return fail(error, STATUS_BAD_INPUT,
                    "a thin archive has only the names of its objects; give those");
    if (elf_kind(whole) != ELF_K_AR)
        return fail(error, STATUS_BAD_INPUT, "not an object or an archive, or a damaged one");
    /* libelf stops at a damaged header just as it does at the end. */
    uint64_t end = SARMAG;
    for (Elf_Cmd next = ELF_C_READ_MMAP; next != ELF_C_NULL;) {
        g_autoptr(Elf) member = elf_begin(-1, next, whole);
        const Elf_Arhdr *header = member ? elf_getarhdr(member) : NULL;
        if (header)
            end = (uint64_t)elf_getbase(member) + header->ar_size + header->ar_size % 2;
        if (member && !add_object(objects, member, error))
            return false;
        next = elf_next(member);
    }
    return end >= g_bytes_get_size(image) ||
           fail(error, STATUS_BAD_INPUT,
                "cut short or damaged: no member can be read at byte %" PRIu64, end);
}

static GBytes *map_file(const char *path)
{
    g_autoptr(GMappedFile) mapped =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
    return mapped ? g_mapped_file_get_bytes(mapped) : g_bytes_new(NULL, 0);
}

bool is_object_file(const char *path)
{
    g_autoptr(GBytes) image = map_file(path);
    g_autoptr(Elf) elf = open_image(image);
    GElf_Ehdr header;
    return elf_kind(elf) == ELF_K_AR || is_thin_archive(image) ||
           (gelf_getehdr(elf, &header) && header.e_type == ET_REL);
}

bool objects_open(struct objects *objects, const char *path, GError **error)
{
    g_autoptr(GBytes) image = map_file(path);
    return objects_read(objects, image, error) || fail_in(error, "%s: ", path);
}

void objects_clear(struct objects *objects)
{
    g_clear_pointer(&objects->names, g_hash_table_unref);
}

/* libgcc has the helpers that save and restore registers for their callers. */
static bool link_as(const char *compiler, const char *const *kind, const char *path,
                    const char *output, GError **error)
{
    g_autoptr(GPtrArray) command = arguments_new();
    g_autofree char *input = g_canonicalize_filename(path, NULL);
    arguments_add(command, compiler, "-nostdlib", "-o", output, NULL);
    arguments_add_all(command, (char *const *)kind);
    arguments_add(command, "-Wl,--no-relax,--allow-multiple-definition,--whole-archive", "-Xlinker",
                  input, "-Wl,--no-whole-archive", "-lgcc", NULL);
    return run_tool((const char **)command->pdata, NULL, STATUS_BAD_INPUT, error);
}

/* Only code that is independent of its position can be a library. */
bool objects_link(const struct objects *objects, struct tools *tools, const char *path,
                  const char *output, GError **error)
{
    static const char *const library[] = {"-shared", NULL};
    static const char *const program[] = {
        "-static", "-Wl,--unresolved-symbols=ignore-all,--noinhibit-exec,--entry=0", NULL};
    g_autoptr(GPtrArray) components = arguments_new();
    components_add(components, "gcc", objects->arch);
    if (!tools_set_up(tools, components, error))
        return false;
    g_autofree char *compiler = tools_program(tools, "gcc", objects->arch, "cc");
    return link_as(compiler, library, path, output, NULL) ||
           link_as(compiler, program, path, output, error) || fail_in(error, "can't be linked: ");
}
