#include "harness/recording/cfi_limit.h"

#include "harness/recording/format.h"
#include "unwind/cfi_program.h"

/* It stops at an unknown instruction, as libdw does. */
static uint64_t highest_column(const struct cfi_section *section, const struct cfi_entry *entry,
                               struct cursor cursor)
{
    uint64_t highest = 0;
    struct cfi_instruction instruction;
    for (bool fine = true; fine && cursor_more(&cursor);) {
        fine = cfi_read_instruction(section, entry, &cursor, &instruction) == CFI_FOUND;
        if (instruction.has_column)
            highest = MAX(highest, instruction.column);
    }
    return highest;
}

static bool check_section(const struct elf_file *file, struct cfi_section section, GError **error)
{
    for (struct cfi_entry entry = {0}; cfi_section_next(&section, &entry);) {
        struct cursor initial = cfi_section_cursor(&section, entry.cie.initial_instructions,
                                                   entry.cie.initial_instructions_end);
        uint64_t columns[] = {highest_column(&section, &entry, initial),
                              highest_column(&section, &entry, entry.instructions)};
        if (MAX(columns[0], columns[1]) > MAX_CFI_COLUMN)
            return fail(error, STATUS_BAD_INPUT,
                        "%s: the entry at 0x%" PRIx64 " of %s has a rule for register %" PRIu64
                        ", beyond stepwind's limit of %d",
                        file->name, entry.offset, section.eh_frame ? ".eh_frame" : ".debug_frame",
                        MAX(columns[0], columns[1]), MAX_CFI_COLUMN);
    }
    return true;
}

static bool check_image(const struct elf_file *file, GBytes *image, GError **error)
{
    g_autoptr(Elf) elf = open_image(image);
    Elf_Data loaded;
    struct cfi_section eh_frame =
        image == file->image ? cfi_section_loaded(file, &loaded) : cfi_section_find(elf, true);
    struct cfi_section debug_frame = cfi_section_find(elf, false);
    bool compressed = debug_frame.data && debug_frame.data->d_type == ELF_T_CHDR;
    return check_section(file, eh_frame, error) &&
           (compressed || check_section(file, debug_frame, error));
}

bool cfi_limit_check(const struct elf_file *file, GError **error)
{
    return check_image(file, file->image, error) &&
           (!file->debug_image || check_image(file, file->debug_image, error));
}
