#include "unwind/code/part.h"

#include "unwind/cfi_lookup.h"

#include <dwarf.h>

/* Each row is read from the start of its FDE, so their cost grows as the square of their number. */
#define MAX_BYTES_READ (UINT64_C(1) << 27)
#define MAX_EPILOGUE_LENGTH 48

/* The address of the FDE's table for exceptions, or 0. */
static uint64_t find_lsda(const struct cfi_section *section, const struct cfi_entry *entry)
{
    const Dwarf_CIE *cie = &entry->cie;
    if (cie->augmentation[0] != 'z' || !strchr(cie->augmentation, 'L'))
        return 0;
    struct cursor data = cfi_section_cursor(section, cie->augmentation_data,
                                            cie->augmentation_data + cie->augmentation_data_size);
    unsigned encoding = DW_EH_PE_omit;
    for (const char *letter = cie->augmentation; letter == cie->augmentation || letter[-1] != 'L';
         letter++) {
        encoding = strchr("LPR", *letter) ? cursor_integer(&data, 1) : DW_EH_PE_omit;
        if (*letter == 'P' && encoding != DW_EH_PE_omit)
            cfi_read_pointer(section, &data, encoding & ~DW_EH_PE_indirect, 0);
    }
    struct cursor own = cfi_section_cursor(section, entry->fde.start, entry->fde.end);
    cfi_read_pointer(section, &own, entry->encoding & ~DW_EH_PE_indirect, 0);
    cfi_read_pointer(section, &own, entry->encoding & 0x0f, 0);
    cursor_number(&own);
    struct cursor plain = own;
    if (encoding == DW_EH_PE_omit || !cfi_read_pointer(section, &plain, encoding & 0x0f, 0))
        return 0;
    uint64_t address = cfi_read_pointer(section, &own, encoding, 0);
    return own.failed || data.failed ? 0 : address;
}

/* The table of GCC's and LLVM's personality routines, which C, C++ and Rust share. */
static GArray *read_call_sites(const struct elf_file *file, uint64_t bias, uint64_t address,
                               uint64_t start)
{
    Elf_Data data = {0};
    if (!address || !(data.d_buf = (void *)elf_file_bytes(file, address, &data.d_size)))
        return NULL;
    struct cfi_section table = {&data, g_bytes_get_data(file->image, NULL), address, true,
                                .file = file};
    struct cursor cursor = {data.d_buf, data.d_size, .big_endian = file->arch->big_endian};
    unsigned encoding = cursor_integer(&cursor, 1);
    uint64_t pads =
        encoding == DW_EH_PE_omit ? start : cfi_read_pointer(&table, &cursor, encoding, 0);
    if (cursor_integer(&cursor, 1) != DW_EH_PE_omit)
        cursor_number(&cursor);
    encoding = cursor_integer(&cursor, 1) & 0x0f;
    uint64_t size = cursor_number(&cursor);
    if (!cursor_expect(&cursor, size <= cursor.size - cursor.offset))
        return NULL;
    cursor.size = cursor.offset + size;
    GArray *sites = g_array_new(false, false, sizeof(struct call_site));
    for (uint64_t last = 0; cursor_more(&cursor);) {
        uint64_t from = start + bias + cfi_read_pointer(&table, &cursor, encoding, 0);
        uint64_t to = from + cfi_read_pointer(&table, &cursor, encoding, 0);
        uint64_t pad = cfi_read_pointer(&table, &cursor, encoding, 0);
        cursor_number(&cursor);
        if (cursor_expect(&cursor, last <= from && from <= to) && pad)
            g_array_append_vals(sites, &(struct call_site){from, to, pads + bias + pad}, 1);
        last = to;
    }
    return sites;
}

/* Sets the bounds, and the call sites if they are wanted. */
static bool read_fde(struct program *program, uint64_t address, struct part *part, bool with_sites)
{
    const struct sw_module *module = program_module(program, address);
    struct elf_file *file = program_file(program, module);
    struct cfi_entry entry;
    const struct cfi_section *section =
        file ? cfi_find_entry(file, address - module->bias, &entry) : NULL;
    if (!section)
        return false;
    part->start = entry.start + module->bias;
    part->end = entry.end + module->bias;
    part->fde_size = entry.next - entry.offset + entry.cie.initial_instructions_end -
                     entry.cie.initial_instructions;
    if (with_sites)
        part->call_sites =
            read_call_sites(file, module->bias, find_lsda(section, &entry), entry.start);
    return true;
}

bool program_fde(struct program *program, uint64_t address, uint64_t *start, uint64_t *end)
{
    struct part part = {0};
    bool found = read_fde(program, address, &part, false);
    *start = part.start;
    *end = part.end;
    return found;
}

/* Where a few plain instructions end in a return, as a helper that restores registers does; or 0.
 */
static uint64_t end_of_epilogue(struct program *program, uint64_t address)
{
    struct instruction next;
    for (int i = 0; i < MAX_EPILOGUE_LENGTH && program_decode(program, address, &next); i++) {
        address = instruction_end(&next);
        if (next.class != INSTRUCTION_PLAIN)
            return next.class == INSTRUCTION_RETURN && !next.conditional ? address : 0;
    }
    return 0;
}

struct part *part_new(struct program *program, uint64_t address, bool is_entry)
{
    struct part *part = NEW(struct part, program, .claims = g_ptr_array_new_with_free_func(g_free),
                            .unreadable_from = UINT64_MAX);
    part->has_fde = read_fde(program, address, part, true);
    /* Reading the symbols is slow, and a jump to a mere epilogue needs none. */
    if (!part->has_fde && !is_entry && (part->end = end_of_epilogue(program, address))) {
        part->start = address;
    } else if (!part->has_fde) {
        struct function function = program_function(program, address);
        part->start = function.start;
        part->end = function.end ? function.end : UINT64_MAX;
    }
    return part;
}

void part_free(void *argument)
{
    struct part *part = argument;
    g_clear_pointer(&part->call_sites, g_array_unref);
    g_ptr_array_unref(part->claims);
    g_free(part);
}

static struct claim *read_claim(struct part *part, uint64_t address)
{
    struct program *program = part->program;
    if (!part->has_fde || address >= part->unreadable_from || part->bytes_read > MAX_BYTES_READ)
        return NULL;
    part->bytes_read += part->fde_size;
    struct claim *claim = claim_new(program, address);
    const struct sw_module *module = program_module(program, address);
    uint8_t opcode;
    if (!claim && module) {
        part->unreadable_from = address;
        part->malformed = cfi_status_at(program_file(program, module), address - module->bias,
                                        &opcode) == CFI_MALFORMED;
    }
    return claim;
}

static const struct claim *find_claim(struct part *part, uint64_t address)
{
    GPtrArray *claims = part->claims;
    unsigned low = 0, high = claims->len;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        const struct claim *claim = claims->pdata[middle];
        if (address >= claim->start && address < claim->end)
            return claim;
        if (address < claim->start)
            high = middle;
        else
            low = middle + 1;
    }
    struct claim *claim = read_claim(part, address);
    if (claim)
        g_ptr_array_insert(claims, (int)low, claim);
    return claim;
}

const struct claim *part_claim(struct part *part, uint64_t address)
{
    const struct claim *last = part->last_claim;
    if (!last || address < last->start || address >= last->end)
        part->last_claim = find_claim(part, address);
    return part->last_claim;
}

uint64_t part_landing_pad(const struct part *part, uint64_t address)
{
    for (unsigned low = 0, high = part->call_sites ? part->call_sites->len : 0; low < high;) {
        unsigned middle = (low + high) / 2;
        const struct call_site *site = &g_array_index(part->call_sites, struct call_site, middle);
        if (address < site->start)
            high = middle;
        else if (address >= site->end)
            low = middle + 1;
        else
            return site->pad;
    }
    return 0;
}
