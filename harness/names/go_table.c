/*
 * The layouts are those of Go's runtime/symtab.go and runtime2.go. The table starts with a header,
 * which gives the offsets of its parts. Two things that it counts from, the start of the code and
 * that of the functions' data, are in another struct, the runtime's `moduledata`.
 *
 * Neither struct is sure to have a section, so both are searched for, and each must confirm the
 * other. Every offset in them is then read through a cursor.
 */
#include "harness/names/go_table.h"

#include "harness/support/list.h"
#include "unwind/cursor.h"

enum {
    WORD = 8, /* Go has no port to a 32-bit target of ours */
    OFFSET_SIZE = 4,
    MAX_CANDIDATES = 32,
    MAX_TEXT_LENGTH = 8192,
    MAX_STEPS = 1 << 20, /* in the tables of values, for one address */

    /* Words of moduledata. */
    MODULE_INDEX_LENGTH = 17,
    MODULE_MAX_PC = 21,
    MODULE_TEXT = 22,

    /* Bytes of a function's record. */
    RECORD_NAME = 4,
    RECORD_FILES = 20,
    RECORD_LINES = 24,
    RECORD_TABLE_COUNT = 28,
    RECORD_UNIT = 32,

    /* Among the tables and the data that follow a record, those that tell of inlined calls. */
    TABLE_OF_CALLS = 2,
    DATA_OF_CALLS = 3,
};

static const struct layout {
    uint32_t magic;
    unsigned record_size, module_data; /* in bytes, and in words */
    unsigned call_size, call_name;     /* the pc of its call follows the name */
} layouts[] = {
    {0xfffffff1, 44, 40, 16, 4},  /* from Go 1.20 */
    {0xfffffff0, 40, 38, 20, 12}, /* 1.18 and 1.19 */
};

struct go_table {
    const struct elf_file *file;
    const struct layout *layout;
    uint64_t count, quantum;
    uint64_t names, units, files, values, index; /* the addresses of its parts */
    uint64_t text, data;
};

struct record {
    uint64_t address, start, end;
};

static struct cursor cursor_at(const struct elf_file *file, uint64_t address)
{
    struct cursor cursor = {.big_endian = file->arch->big_endian};
    cursor.bytes = elf_file_bytes(file, address, &cursor.size);
    return cursor;
}

/* It is 0 outside the file. */
static uint64_t integer_at(const struct elf_file *file, uint64_t address, unsigned size)
{
    struct cursor cursor = cursor_at(file, address);
    return cursor_integer(&cursor, size);
}

static uint64_t offset_at(const struct go_table *table, uint64_t address)
{
    return integer_at(table->file, address, OFFSET_SIZE);
}

/* NULL unless a whole string starts at this offset of a part. */
static const char *text_at(const struct go_table *table, uint64_t part, uint64_t offset)
{
    struct cursor text = cursor_at(table->file, part + offset);
    bool starts = text.size && text.bytes[0] && offset < INT32_MAX &&
                  (!offset || !integer_at(table->file, part + offset - 1, 1));
    return starts && memchr(text.bytes, 0, MIN(text.size, MAX_TEXT_LENGTH))
               ? (const char *)text.bytes
               : NULL;
}

/* In a position-independent file, a pointer may be only in its relocation. */
static uint64_t pointer_at(const struct elf_file *file, uint64_t address)
{
    uint64_t pointer = integer_at(file, address, WORD);
    g_autoptr(Elf) elf = pointer ? NULL : open_image(file->image);
    GElf_Shdr header;
    GElf_Rela relocation;
    Elf_Scn *section = elf_section_named(elf, ".rela.dyn", &header);
    Elf_Data *data = elf_getdata(section ? section : elf_section_named(elf, ".rela", &header), 0);
    for (int i = 0; gelf_getrela(data, i, &relocation); i++)
        if (relocation.r_offset == address)
            return relocation.r_addend;
    return pointer;
}

/* A search of all that is loaded. It gives up early, since each find may cost as much again. */
struct search {
    const struct elf_file *file;
    uint8_t pattern[2 * WORD];
    size_t size, offset;
    unsigned finds;
    uint64_t address;
};

static void add_to_pattern(struct search *search, uint64_t value, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        search->pattern[search->size++] =
            value >> 8 * (search->file->arch->big_endian ? size - 1 - i : i);
}

static bool find_next(struct search *search)
{
    size_t size;
    const uint8_t *image = g_bytes_get_data(search->file->image, &size), *found;
    while (search->finds < MAX_CANDIDATES &&
           (found = memmem(image + search->offset, size - search->offset, search->pattern,
                           search->size))) {
        uint64_t offset = found - image;
        search->offset = offset + 1;
        search->finds++;
        FOR_EACH (const struct segment, segment, search->file->segments) {
            search->address = segment->address + (offset - segment->offset);
            if (offset - segment->offset < segment->file_size)
                return true;
        }
    }
    return false;
}

/* The index has a pair for each function, its entry and its record, and then the end of the last.
 */
static uint64_t entry_of(const struct go_table *table, uint64_t number)
{
    return table->text + offset_at(table, table->index + number * 2 * OFFSET_SIZE);
}

/* If a linker has moved parts of the code apart, the ends differ, and the names would be wrong. */
static bool read_module(struct go_table *table, uint64_t header)
{
    const struct elf_file *file = table->file;
    struct search search = {.file = file};
    add_to_pattern(&search, table->count + 1, WORD);
    add_to_pattern(&search, table->count + 1, WORD);
    while (find_next(&search)) {
        uint64_t module = search.address - (uint64_t)MODULE_INDEX_LENGTH * WORD;
        if (pointer_at(file, module) != header)
            continue;
        table->text = pointer_at(file, module + (uint64_t)MODULE_TEXT * WORD);
        table->data = pointer_at(file, module + (uint64_t)table->layout->module_data * WORD);
        return entry_of(table, table->count) ==
               pointer_at(file, module + (uint64_t)MODULE_MAX_PC * WORD);
    }
    return false;
}

static bool read_header(struct go_table *table, uint64_t header)
{
    struct cursor cursor = cursor_at(table->file, header);
    const uint8_t *start = cursor_bytes(&cursor, WORD);
    if (!start || start[WORD - 1] != WORD)
        return false;
    table->quantum = start[WORD - 2];
    table->count = cursor_integer(&cursor, WORD);
    cursor_bytes(&cursor, (uint64_t)2 * WORD);
    uint64_t *const parts[] = {&table->names, &table->units, &table->files, &table->values,
                               &table->index};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        *parts[i] = header + cursor_integer(&cursor, WORD);
    return !cursor.failed && table->count &&
           table->count < cursor_at(table->file, table->index).size / OFFSET_SIZE / 2 &&
           read_module(table, header);
}

struct go_table *go_table_find(const struct elf_file *file)
{
    g_autoptr(Elf) elf = open_image(file->image);
    GElf_Shdr section;
    if (!elf_section_named(elf, ".go.buildinfo", &section))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        struct go_table table = {file, .layout = &layouts[i]};
        struct search search = {.file = file};
        add_to_pattern(&search, layouts[i].magic, 4);
        add_to_pattern(&search, 0, 2);
        while (find_next(&search))
            if (read_header(&table, search.address))
                return g_memdup2(&table, sizeof(table));
    }
    return NULL;
}

static struct record record_of(const struct go_table *table, uint64_t number)
{
    return (struct record){table->index +
                               offset_at(table, table->index + (2 * number + 1) * OFFSET_SIZE),
                           entry_of(table, number), entry_of(table, number + 1)};
}

static bool find_record(const struct go_table *table, uint64_t address, struct record *record)
{
    uint64_t low = 0, high = table->count;
    while (high - low > 1) {
        uint64_t middle = low + (high - low) / 2;
        *(entry_of(table, middle) <= address ? &low : &high) = middle;
    }
    *record = record_of(table, low);
    return record->start <= address && address < record->end;
}

/* Go's linker lists the C code of a riscv64 object under its mapping symbol, which names nothing.
 */
static const char *name_of(const struct go_table *table, struct record record)
{
    const char *name = text_at(table, table->names, offset_at(table, record.address + RECORD_NAME));
    return name && name[0] != '$' ? name : NULL;
}

struct named_function go_function_at(const struct go_table *table, uint64_t address)
{
    struct record record;
    const char *name = find_record(table, address, &record) ? name_of(table, record) : NULL;
    return name ? (struct named_function){intern_text(name), record.start, record.end}
                : (struct named_function){0};
}

uint64_t go_next_boundary(const struct go_table *table, uint64_t address)
{
    struct record record;
    return find_record(table, address, &record) ? record.end
           : address < record.start             ? record.start
                                                : 0;
}

void go_function_entries(const struct go_table *table, const char *name, GArray *entries)
{
    for (uint64_t i = 0; i < table->count; i++) {
        struct record record = record_of(table, i);
        if (g_strcmp0(name_of(table, record), name) == 0)
            g_array_append_val(entries, record.start);
    }
}

struct lookup {
    const struct go_table *table;
    struct record record;
    uint64_t address;
    unsigned steps;
};

/*
 * The value that a table gives the address, or -1. Its offset is at this byte of the record. It
 * holds pairs: a change of the value, zigzag-coded, and the length of code that the value lasts
 * for.
 */
static int32_t value_in(struct lookup *lookup, uint64_t field)
{
    const struct go_table *table = lookup->table;
    uint64_t offset = offset_at(table, lookup->record.address + field), pc = lookup->record.start;
    struct cursor cursor = cursor_at(table->file, table->values + offset);
    for (uint32_t value = -1; offset && cursor_more(&cursor) && lookup->steps++ < MAX_STEPS;) {
        uint32_t change = cursor_number(&cursor);
        if (!change && cursor.offset > 1)
            break;
        value += change >> 1 ^ -(change & 1);
        pc += cursor_number(&cursor) * table->quantum;
        if (lookup->address < pc)
            return (int32_t)value;
    }
    return -1;
}

static struct source line_of(struct lookup *lookup)
{
    const struct go_table *table = lookup->table;
    int32_t file = value_in(lookup, RECORD_FILES), line = value_in(lookup, RECORD_LINES);
    uint64_t slot = offset_at(table, lookup->record.address + RECORD_UNIT) + file;
    const char *path =
        text_at(table, table->files, offset_at(table, table->units + slot * OFFSET_SIZE));
    return path && file >= 0 && line > 0 ? (struct source){intern_text(path), .line = line}
                                         : (struct source){0};
}

/* The address of the innermost inlined call's record, or 0. */
static uint64_t inlined_call(struct lookup *lookup)
{
    const struct go_table *table = lookup->table;
    uint64_t record = lookup->record.address, size = table->layout->record_size;
    uint64_t tables = offset_at(table, record + RECORD_TABLE_COUNT);
    if (tables <= TABLE_OF_CALLS || integer_at(table->file, record + size - 1, 1) <= DATA_OF_CALLS)
        return 0;
    uint64_t calls = offset_at(table, record + size + (tables + DATA_OF_CALLS) * OFFSET_SIZE);
    int32_t number = value_in(lookup, size + (uint64_t)TABLE_OF_CALLS * OFFSET_SIZE);
    return number < 0 || calls == UINT32_MAX
               ? 0
               : table->data + calls + (uint64_t)number * table->layout->call_size;
}

void go_add_sources(const struct go_table *table, uint64_t address, GArray *sources)
{
    struct lookup lookup = {table, .address = address};
    for (bool more = find_record(table, address, &lookup.record); more;) {
        struct source source = line_of(&lookup);
        uint64_t call = sources->len < MAX_INLINED ? inlined_call(&lookup) : 0;
        uint64_t name = call + table->layout->call_name;
        if (call)
            source.symbol = source.name =
                intern_text(text_at(table, table->names, offset_at(table, name)));
        lookup.address = lookup.record.start + offset_at(table, name + OFFSET_SIZE);
        more = source.name;
        g_array_append_val(sources, source);
    }
}
