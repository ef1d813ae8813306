#include "harness/capture/tracer.h"

#include "unwind/symbols.h"

void window_entries(struct elf_file *file, bool is_program, const char *from, GArray *entries)
{
    unsigned before = entries->len;
    if (from[0] || is_program)
        symbol_entries(file, from[0] ? from : "main", entries);
    if (!from[0] && is_program && entries->len == before)
        g_array_append_val(entries, file->code_entry);
}
