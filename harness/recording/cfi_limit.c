#include "harness/recording/cfi_limit.h"

#include "harness/recording/format.h"
#include "harness/support/cursor.h"
#include "unwind/cfi_section.h"

#include <dwarf.h>

/*
 * The operands of each instruction: a column that gets a rule, a number, a block, an address, or
 * so many bytes. Those with their operand in the opcode are not here.
 */
static const char *const operands[DW_CFA_high_user + 1] = {
    [DW_CFA_nop] = "",
    [DW_CFA_set_loc] = "a",
    [DW_CFA_advance_loc1] = "1",
    [DW_CFA_advance_loc2] = "2",
    [DW_CFA_advance_loc4] = "4",
    [DW_CFA_offset_extended] = "cn",
    [DW_CFA_restore_extended] = "c",
    [DW_CFA_undefined] = "c",
    [DW_CFA_same_value] = "c",
    [DW_CFA_register] = "cn",
    [DW_CFA_remember_state] = "",
    [DW_CFA_restore_state] = "",
    [DW_CFA_def_cfa] = "nn",
    [DW_CFA_def_cfa_register] = "n",
    [DW_CFA_def_cfa_offset] = "n",
    [DW_CFA_def_cfa_expression] = "b",
    [DW_CFA_expression] = "cb",
    [DW_CFA_offset_extended_sf] = "cn",
    [DW_CFA_def_cfa_sf] = "nn",
    [DW_CFA_def_cfa_offset_sf] = "n",
    [DW_CFA_val_offset] = "cn",
    [DW_CFA_val_offset_sf] = "cn",
    [DW_CFA_val_expression] = "cb",
    [DW_CFA_MIPS_advance_loc8] = "8",
    [DW_CFA_GNU_window_save] = "",
    [DW_CFA_GNU_args_size] = "n",
    [DW_CFA_GNU_negative_offset_extended] = "cn",
};

static struct cursor between(const uint8_t *start, const uint8_t *end)
{
    return (struct cursor){.bytes = start, .size = end - start};
}

static void skip_address(struct cursor *cursor, const struct cfi_section *section,
                         unsigned encoding)
{
    size_t left = cursor_more(cursor) ? cursor->size - cursor->offset : 0;
    cursor_bytes(cursor,
                 cfi_pointer_size(section, encoding, cursor->bytes + cursor->size - left, left));
}

/* It stops at an unknown instruction, as libdw does. */
static uint64_t highest_column(struct cursor cursor, const struct cfi_section *section,
                               unsigned encoding)
{
    uint64_t highest = 0;
    while (cursor_more(&cursor)) {
        unsigned opcode = cursor_integer(&cursor, 1);
        const char *kinds = opcode <= DW_CFA_high_user                      ? operands[opcode]
                            : (opcode & ~DW_CFA_high_user) == DW_CFA_offset ? "n"
                                                                            : "";
        for (cursor_expect(&cursor, kinds); kinds && *kinds; kinds++) {
            uint64_t number = strchr("cnb", *kinds) ? cursor_number(&cursor) : 0;
            if (*kinds == 'c')
                highest = MAX(highest, number);
            else if (*kinds == 'b')
                cursor_bytes(&cursor, number);
            else if (*kinds == 'a')
                skip_address(&cursor, section, encoding);
            else if (*kinds != 'n')
                cursor_bytes(&cursor, *kinds - '0');
        }
    }
    return highest;
}

static bool check_section(const struct elf_file *file, struct cfi_section section, GError **error)
{
    for (struct cfi_entry entry = {0}; cfi_section_next(&section, &entry);) {
        const Dwarf_CIE *cie = &entry.cie;
        struct cursor own = between(entry.fde.start, entry.fde.end);
        skip_address(&own, &section, entry.encoding);
        skip_address(&own, &section, entry.encoding);
        cursor_bytes(&own, cie->augmentation[0] == 'z' ? cursor_number(&own)
                                                       : cie->fde_augmentation_data_size);
        struct cursor initial = between(cie->initial_instructions, cie->initial_instructions_end);
        uint64_t columns[] = {highest_column(initial, &section, entry.encoding),
                              highest_column(own, &section, entry.encoding)};
        if (MAX(columns[0], columns[1]) > MAX_CFI_COLUMN)
            return fail(error, STATUS_BAD_INPUT,
                        "%s: the entry at 0x%" PRIx64 " of %s has a rule for register %" PRIu64
                        ", beyond stepwind's limit of %d",
                        file->name, entry.offset, section.eh_frame ? ".eh_frame" : ".debug_frame",
                        MAX(columns[0], columns[1]), MAX_CFI_COLUMN);
    }
    return true;
}

/* With no section headers, libdw finds .eh_frame from the second word of .eh_frame_hdr. */
static Elf_Data eh_frame_by_header(const struct elf_file *file)
{
    Elf_Data data = {0};
    size_t size;
    const uint8_t *header = elf_file_bytes(file, file->eh_frame_hdr, &size);
    if (file->eh_frame_hdr && header && size >= 8 &&
        header[1] == (DW_EH_PE_pcrel | DW_EH_PE_sdata4)) {
        int32_t distance = (int32_t)arch_integer(file->arch, header + 4, 4);
        data.d_buf = (void *)elf_file_bytes(file, file->eh_frame_hdr + 4 + distance, &data.d_size);
    }
    return data;
}

static bool check_image(const struct elf_file *file, GBytes *image, GError **error)
{
    g_autoptr(Elf) elf = open_image(image);
    struct cfi_section eh_frame = cfi_section_find(elf, true);
    Elf_Data loaded = eh_frame_by_header(file);
    if (!eh_frame.data && image == file->image)
        eh_frame = (struct cfi_section){&loaded, g_bytes_get_data(image, NULL), .eh_frame = true};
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
