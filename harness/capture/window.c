#include "harness/capture/tracer.h"

#include "unwind/symbols.h"

/* Where there are descriptors, Linux always takes the ELF entry for one. */
static uint64_t code_entry(const struct elf_file *file)
{
    size_t available;
    const uint8_t *descriptor = elf_file_bytes(file, file->entry, &available);
    if (file->arch->function_descriptors && descriptor && available >= file->arch->word_size)
        return arch_integer(file->arch, descriptor, file->arch->word_size);
    return file->entry;
}

void window_entries(struct elf_file *file, bool is_program, const char *from, GArray *entries)
{
    unsigned before = entries->len;
    if (from[0] || is_program)
        symbol_entries(file, from[0] ? from : "main", entries);
    if (!from[0] && is_program && entries->len == before) {
        uint64_t entry = code_entry(file);
        g_array_append_val(entries, entry);
    }
}
