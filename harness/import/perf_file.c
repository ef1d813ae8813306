#include "harness/import/perf_file.h"

#include "harness/support/list.h"

#define MAGIC "PERFILE2"
#define SWAPPED_MAGIC "2ELIFREP"
#define MAGIC_SIZE 8
#define PIPE_HEADER_SIZE 16
#define SECTION_SIZE 16
#define FEATURE_WORDS 4
#define FLAG_FREQUENCY 10
#define FLAG_SAMPLE_ID_ALL 18
#define BUILD_ID_HAS_SIZE (1 << 15)
#define UPDATE_NAME 2

enum feature {
    FEATURE_BUILD_IDS = 2,
    FEATURE_RELEASE = 4,
    FEATURE_VERSION = 5,
    FEATURE_MACHINE = 6,
    FEATURE_EVENTS = 12,
    FEATURE_DIRECTORY = 24,
};

bool starts_as_perf(struct cursor file)
{
    const uint8_t *magic = cursor_bytes(&file, MAGIC_SIZE);
    return magic &&
           (memcmp(magic, MAGIC, MAGIC_SIZE) == 0 || memcmp(magic, SWAPPED_MAGIC, MAGIC_SIZE) == 0);
}

void perf_file_free(struct perf_file *file)
{
    g_ptr_array_unref(file->events);
    g_hash_table_unref(file->events_by_id);
    g_hash_table_unref(file->build_ids);
    g_clear_error(&file->late_damage);
    g_free(file);
}

/* Attributes have grown over the years, and what an older one lacks is 0. */
#define ATTRIBUTE(cursor, field)                                \
    integer_at(cursor, offsetof(struct perf_event_attr, field), \
               sizeof(((struct perf_event_attr *)0)->field))

/* The flags are bit fields, which a big-endian compiler lays out from the top. */
static bool has_flag(struct cursor attributes, unsigned flag)
{
    uint64_t flags = integer_at(attributes, offsetof(struct perf_event_attr, read_format) + 8, 8);
    return flags >> (attributes.big_endian ? 63 - flag : flag) & 1;
}

/* Names come after the records, so a file that is cut short has none. */
static const char *default_name(uint64_t type, uint64_t config)
{
    if (type == PERF_TYPE_HARDWARE && config == PERF_COUNT_HW_CPU_CYCLES)
        return "cycles";
    if (type == PERF_TYPE_SOFTWARE && config <= PERF_COUNT_SW_TASK_CLOCK)
        return config == PERF_COUNT_SW_CPU_CLOCK ? "cpu-clock" : "task-clock";
    return intern_printf("event-%" PRIu64 "-0x%" PRIx64, type, config);
}

static bool add_event(struct perf_file *file, struct cursor attributes, struct cursor ids)
{
    if (attributes.size < PERF_ATTR_SIZE_VER0 || ids.failed)
        return false;
    struct perf_event *event = LIST_ADD(
        &file->events, struct perf_event,
        .name = default_name(ATTRIBUTE(attributes, type), ATTRIBUTE(attributes, config)),
        .period = has_flag(attributes, FLAG_FREQUENCY) ? 0 : ATTRIBUTE(attributes, sample_period),
        .sample_type = ATTRIBUTE(attributes, sample_type),
        .read_format = ATTRIBUTE(attributes, read_format),
        .branch_sample_type = ATTRIBUTE(attributes, branch_sample_type),
        .user_registers = ATTRIBUTE(attributes, sample_regs_user),
        .sample_id_all = has_flag(attributes, FLAG_SAMPLE_ID_ALL));
    while (cursor_more(&ids))
        g_hash_table_insert(file->events_by_id, GSIZE_TO_POINTER(cursor_integer(&ids, 8)), event);
    return true;
}

static bool read_text(struct cursor *cursor, const char **text)
{
    struct cursor padded = cursor_take(cursor, cursor_integer(cursor, 4));
    const char *found = cursor_string(&padded);
    if (!padded.failed)
        *text = found;
    return !padded.failed;
}

static bool read_build_id(struct perf_file *file, uint16_t misc, struct cursor body)
{
    cursor_bytes(&body, 4);
    struct cursor id = cursor_take(&body, PERF_BUILD_ID_SIZE), size = cursor_take(&body, 4);
    const char *path = cursor_string(&body);
    if (body.failed)
        return false;
    if (misc & BUILD_ID_HAS_SIZE)
        id.size = MIN(id.size, size.bytes[0]);
    if ((misc & PERF_RECORD_MISC_CPUMODE_MASK) < PERF_RECORD_MISC_GUEST_KERNEL)
        g_hash_table_insert(file->build_ids, g_strdup(path), cursor_hex(id));
    return true;
}

static bool read_build_ids(struct perf_file *file, struct cursor cursor)
{
    while (cursor_more(&cursor)) {
        cursor_bytes(&cursor, 4);
        uint16_t misc = cursor_integer(&cursor, 2);
        uint64_t size = cursor_integer(&cursor, 2);
        if (!read_build_id(file, misc, cursor_take(&cursor, size - PERF_RECORD_HEADER_SIZE)))
            return false;
    }
    return true;
}

static bool read_event_names(struct perf_file *file, struct cursor cursor)
{
    uint64_t count = cursor_integer(&cursor, 4), size = cursor_integer(&cursor, 4);
    for (unsigned i = 0; i < MIN(count, file->events->len); i++) {
        struct perf_event *event = file->events->pdata[i];
        cursor_bytes(&cursor, size);
        uint64_t ids = cursor_integer(&cursor, 4);
        if (!read_text(&cursor, &event->name))
            return false;
        cursor_take_array(&cursor, ids, 8);
    }
    return !cursor.failed;
}

static bool read_feature(struct perf_file *file, uint64_t feature, struct cursor cursor)
{
    switch (feature) {
    case FEATURE_BUILD_IDS:
        return read_build_ids(file, cursor);
    case FEATURE_RELEASE:
        return read_text(&cursor, &file->release);
    case FEATURE_VERSION:
        return read_text(&cursor, &file->version);
    case FEATURE_MACHINE:
        return read_text(&cursor, &file->machine);
    case FEATURE_EVENTS:
        return read_event_names(file, cursor);
    default:
        return true;
    }
}

/* Reads an offset and a size, and gives what they describe. */
static struct cursor read_section(const struct perf_file *file, struct cursor *cursor)
{
    struct cursor section = cursor_at(file->content, cursor_integer(cursor, 8));
    uint64_t size = cursor_integer(cursor, 8);
    section.failed |= cursor->failed;
    return cursor_take(&section, size);
}

static void read_features(struct perf_file *file, const uint64_t *present)
{
    struct cursor table = cursor_at(file->content, file->data_end);
    for (unsigned feature = 0; feature < 64 * FEATURE_WORDS; feature++) {
        if (!(present[feature / 64] >> feature % 64 & 1))
            continue;
        struct cursor section = read_section(file, &table);
        if (section.failed)
            damaged_at(&file->late_damage, file->content.size,
                       "the file ends before the facts that follow its records do");
        else if (!read_feature(file, feature, section))
            damaged_at(&file->late_damage, section.bytes - file->content.bytes,
                       "a section of facts is malformed");
    }
}

static bool read_events(struct perf_file *file, struct cursor table, uint64_t entry_size,
                        GError **error)
{
    size_t ids_room = file->content.size;
    while (cursor_more(&table)) {
        uint64_t offset = table.bytes + table.offset - file->content.bytes;
        struct cursor attributes = cursor_take(&table, entry_size - SECTION_SIZE);
        struct cursor ids = read_section(file, &table);
        if (ids.size > ids_room || !add_event(file, attributes, ids))
            return damaged_at(error, offset, "an event's description is malformed");
        ids_room -= ids.size;
    }
    return true;
}

static bool read_header(struct perf_file *file, GError **error)
{
    struct cursor header = cursor_at(file->content, MAGIC_SIZE);
    if (cursor_integer(&header, 8) == PIPE_HEADER_SIZE) {
        file->data_start = PIPE_HEADER_SIZE;
        file->data_end = file->content.size;
        return true;
    }
    uint64_t entry_size = cursor_integer(&header, 8), present[FEATURE_WORDS];
    size_t events_field = header.offset;
    struct cursor events = read_section(file, &header);
    file->data_start = cursor_integer(&header, 8);
    uint64_t data_size = cursor_integer(&header, 8);
    cursor_bytes(&header, SECTION_SIZE);
    for (int i = 0; i < FEATURE_WORDS; i++)
        present[i] = cursor_integer(&header, 8);
    if (header.failed || file->data_start > file->content.size)
        return damaged_at(error, file->content.size, "the file ends before its records start");
    if (!events.size)
        return damaged_at(error, events_field, "the header leads to no events");
    if (present[0] >> FEATURE_DIRECTORY & 1)
        return fail(error, STATUS_BAD_INPUT,
                    "a part of what `perf record --threads` writes; record without that flag");
    if (!read_events(file, events, entry_size, error))
        return false;

    file->data_end = file->data_start + MIN(data_size, UINT64_MAX - file->data_start);
    if (data_size) {
        read_features(file, present);
    } else {
        file->data_end = file->content.size;
        damaged_at(&file->late_damage, file->data_end, "perf did not finish the file");
    }
    return true;
}

struct perf_file *perf_file_open(struct cursor content, GError **error)
{
    g_autoptr(perf_file) file = g_new(struct perf_file, 1);
    content.big_endian = content.bytes[0] == SWAPPED_MAGIC[0];
    *file = (struct perf_file){
        .content = content,
        .events = g_ptr_array_new_with_free_func(g_free),
        .events_by_id = g_hash_table_new(NULL, NULL),
        .build_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    return read_header(file, error) ? g_steal_pointer(&file) : NULL;
}

static bool read_update(struct perf_file *file, struct cursor body)
{
    uint64_t kind = cursor_integer(&body, 8), id = cursor_integer(&body, 8);
    struct perf_event *event = g_hash_table_lookup(file->events_by_id, GSIZE_TO_POINTER(id));
    if (kind == UPDATE_NAME && event)
        event->name = cursor_string(&body);
    return !body.failed;
}

bool perf_file_learn(struct perf_file *file, const struct perf_record *record, GError **error)
{
    struct cursor body = record->body;
    bool fine = true;
    /* perf compresses only the kernel's records, so facts take no more room than the file does. */
    if (record->unpacked)
        return true;
    if (record->type == PERF_TOOL_ATTRIBUTES) {
        struct cursor attributes = cursor_take(&body, ATTRIBUTE(body, size));
        fine = add_event(file, attributes, cursor_rest(&body));
    } else if (record->type == PERF_TOOL_FEATURE) {
        uint64_t feature = cursor_integer(&body, 8);
        fine = read_feature(file, feature, cursor_rest(&body));
    } else if (record->type == PERF_TOOL_BUILD_ID) {
        fine = read_build_id(file, record->misc, body);
    } else if (record->type == PERF_TOOL_EVENT_UPDATE) {
        fine = read_update(file, body);
    }
    return fine || damaged_at(error, record->offset, "a record of facts is malformed");
}
