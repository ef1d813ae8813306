#include "unwind/cfi_lookup.h"

#include <dwarf.h>

enum {
    USUAL_ENCODING = DW_EH_PE_datarel | DW_EH_PE_sdata4,
    FIELD_SIZE = 4,
};

struct range {
    uint64_t start;
    Dwarf_Off offset;
};

struct table {
    struct cfi_section section;
    GArray *ranges;        /* sorted, and made on first use */
    struct cfi_entry last; /* the one that was last read, if it covers any code */
};

struct cfi_tables {
    struct table eh_frame, debug_frame;
    Elf_Data loaded;
    const uint8_t *search_table; /* that of .eh_frame_hdr, or NULL */
    uint64_t search_count;
};

static const uint8_t *find_search_table(const struct elf_file *file, uint64_t *count)
{
    Elf_Data data;
    struct cfi_section header = cfi_section_header(file, &data);
    struct cursor cursor = {data.d_buf, data.d_size, .big_endian = file->arch->big_endian};
    const uint8_t *encodings = cursor_bytes(&cursor, 4);
    if (!encodings || encodings[0] != 1 || encodings[3] != USUAL_ENCODING)
        return NULL;
    cfi_read_pointer(&header, &cursor, encodings[1], header.address);
    *count = cfi_read_pointer(&header, &cursor, encodings[2], header.address);
    return *count && *count <= data.d_size ? cursor_bytes(&cursor, *count * 2 * FIELD_SIZE) : NULL;
}

bool cfi_has_usual_search_table(struct elf_file *file)
{
    uint64_t count;
    return find_search_table(file, &count);
}

void cfi_tables_free(struct cfi_tables *tables)
{
    g_clear_pointer(&tables->eh_frame.ranges, g_array_unref);
    g_clear_pointer(&tables->debug_frame.ranges, g_array_unref);
    g_free(tables);
}

/* The table holds pairs: the start of some code, and the address of its FDE. */
static uint64_t search_field(const struct elf_file *file, uint64_t index)
{
    const uint8_t *field = file->tables->search_table + index * FIELD_SIZE;
    return arch_wrap(file->arch,
                     file->eh_frame_hdr + (int32_t)arch_integer(file->arch, field, FIELD_SIZE));
}

static bool covers(struct table *table, Dwarf_Off offset, uint64_t address, struct cfi_entry *entry)
{
    if (table->last.end && table->last.offset == offset)
        *entry = table->last;
    else if (cfi_section_entry(&table->section, offset, entry))
        table->last = *entry;
    else
        return false;
    return entry->start <= address && address < entry->end;
}

static bool search_header(const struct elf_file *file, uint64_t address, struct cfi_entry *entry)
{
    struct table *table = &file->tables->eh_frame;
    uint64_t low = 0, high = file->tables->search_count;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        if (search_field(file, 2 * middle) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low &&
           covers(table, search_field(file, 2 * low - 1) - table->section.address, address, entry);
}

/* A search takes the last of equals, and the one that is stored first is to be preferred. */
static int by_start(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start)
                                : (a->offset < b->offset) - (a->offset > b->offset);
}

static void list_ranges(struct table *table)
{
    table->ranges = g_array_new(false, false, sizeof(struct range));
    /* The linker leaves the entries of discarded functions at address 0. */
    for (struct cfi_entry entry = {0}; cfi_section_next(&table->section, &entry);)
        if (entry.start && entry.start < entry.end)
            g_array_append_vals(table->ranges, &(struct range){entry.start, entry.offset}, 1);
    g_array_sort(table->ranges, by_start);
}

static bool search_ranges(struct table *table, uint64_t address, struct cfi_entry *entry)
{
    if (!table->ranges)
        list_ranges(table);
    const struct range *ranges = (const struct range *)table->ranges->data;
    size_t low = 0, high = table->ranges->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ranges[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && covers(table, ranges[low - 1].offset, address, entry);
}

/* libdw finds the separate debug file, and decompresses the section. */
static struct cfi_section find_debug_frame(struct elf_file *file)
{
    Dwarf_Addr bias = 0;
    Dwarf *dwarf = dwfl_module_getdwarf(elf_file_dwfl(file), &bias);
    struct cfi_section section = cfi_section_find(dwarf_getelf(dwarf), false);
    section.bias = bias;
    return section;
}

const struct cfi_section *cfi_find_entry(struct elf_file *file, uint64_t address,
                                         struct cfi_entry *entry)
{
    struct cfi_tables *tables = file->tables;
    if (!tables) {
        tables = file->tables = g_new0(struct cfi_tables, 1);
        tables->eh_frame.section = cfi_section_loaded(file, &tables->loaded);
        tables->search_table = find_search_table(file, &tables->search_count);
    }
    if (tables->search_table ? search_header(file, address, entry)
                             : search_ranges(&tables->eh_frame, address, entry))
        return &tables->eh_frame.section;
    /* A Dwfl takes longer to set up than a cold walk does, so it waits until now. */
    if (!tables->debug_frame.ranges)
        tables->debug_frame.section = find_debug_frame(file);
    return search_ranges(&tables->debug_frame, address, entry) ? &tables->debug_frame.section
                                                               : NULL;
}
