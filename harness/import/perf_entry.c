#include "harness/import/perf_entry.h"

#include <limits.h>
#include <sys/mman.h>

/* These are newer than some hosts' headers. */
#define FORMAT_LOST (1 << 4)
#define BRANCH_COUNTERS (1 << 19)

#define BRANCH_SIZE 24
#define BEFORE_ID (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define AFTER_ID (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)
#define AFTER_TIME (PERF_SAMPLE_ID | AFTER_ID | PERF_SAMPLE_IDENTIFIER)
#define TRAILER (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | AFTER_TIME)

/* The size of a word for each of these fields. */
static uint64_t size_of(uint64_t fields)
{
    return 8 * (uint64_t)__builtin_popcountll(fields);
}

/* Events may differ in their fields, but perf sees to it that all put their id in one place. */
static const struct perf_event *event_of(const struct perf_file *file,
                                         const struct perf_record *record)
{
    const struct perf_event *first = file->events->len ? file->events->pdata[0] : NULL;
    if (file->events->len <= 1)
        return first;
    struct cursor body = record->body;
    bool sample = record->type == PERF_RECORD_SAMPLE;
    uint64_t fields = sample || first->sample_id_all ? first->sample_type : 0, id = 0;
    if (fields & PERF_SAMPLE_IDENTIFIER)
        id = integer_at(body, sample ? 0 : body.size - 8, 8);
    else if (fields & PERF_SAMPLE_ID)
        id = integer_at(
            body, sample ? size_of(fields & BEFORE_ID) : body.size - 8 - size_of(fields & AFTER_ID),
            8);
    const struct perf_event *event = g_hash_table_lookup(file->events_by_id, GSIZE_TO_POINTER(id));
    return event || (sample && id) ? event : first;
}

static void skip_counts(struct cursor *body, uint64_t format)
{
    uint64_t count = format & PERF_FORMAT_GROUP ? cursor_integer(body, 8) : 1;
    cursor_bytes(
        body, size_of(format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)));
    cursor_take_array(body, count, 8 + size_of(format & (PERF_FORMAT_ID | FORMAT_LOST)));
}

static void skip_branches(struct cursor *body, uint64_t format)
{
    uint64_t count = cursor_integer(body, 8);
    cursor_bytes(body, size_of(format & PERF_SAMPLE_BRANCH_HW_INDEX));
    cursor_take_array(body, count, BRANCH_SIZE + size_of(format & BRANCH_COUNTERS));
}

/* The kernel reserves the size that was asked for, and then says how much it could copy. */
static struct cursor take_stack(struct cursor *body)
{
    struct cursor stack = cursor_take(body, cursor_integer(body, 8));
    uint64_t copied = stack.size ? cursor_integer(body, 8) : 0;
    cursor_expect(body, copied <= stack.size);
    return cursor_take(&stack, copied);
}

static uint64_t optional(struct cursor *body, bool present, unsigned size, uint64_t otherwise)
{
    return present ? cursor_integer(body, size) : otherwise;
}

static void parse_sample(struct cursor *body, const struct perf_event *event,
                         struct perf_entry *entry)
{
    uint64_t fields = event->sample_type;
    entry->sample.event = event;
    cursor_bytes(body, size_of(fields & PERF_SAMPLE_IDENTIFIER));
    entry->sample.ip = optional(body, fields & PERF_SAMPLE_IP, 8, 0);
    entry->pid = optional(body, fields & PERF_SAMPLE_TID, 4, 0);
    entry->tid = optional(body, fields & PERF_SAMPLE_TID, 4, 0);
    entry->time = optional(body, fields & PERF_SAMPLE_TIME, 8, 0);
    cursor_bytes(body,
                 size_of(fields & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)));
    entry->sample.cpu = optional(body, fields & PERF_SAMPLE_CPU, 4, 0);
    optional(body, fields & PERF_SAMPLE_CPU, 4, 0);
    entry->sample.period = optional(body, fields & PERF_SAMPLE_PERIOD, 8, event->period);
    if (fields & PERF_SAMPLE_READ)
        skip_counts(body, event->read_format);
    if (fields & PERF_SAMPLE_CALLCHAIN)
        entry->sample.chain = cursor_take_array(body, cursor_integer(body, 8), 8);
    if (fields & PERF_SAMPLE_RAW)
        cursor_bytes(body, cursor_integer(body, 4));
    if (fields & PERF_SAMPLE_BRANCH_STACK)
        skip_branches(body, event->branch_sample_type);
    entry->sample.register_abi = optional(body, fields & PERF_SAMPLE_REGS_USER, 8, 0);
    cursor_expect(body, entry->sample.register_abi <= PERF_SAMPLE_REGS_ABI_64);
    if (entry->sample.register_abi)
        entry->sample.registers = cursor_take(body, size_of(event->user_registers));
    if (fields & PERF_SAMPLE_STACK_USER)
        entry->sample.stack = take_stack(body);
}

static void parse_mapping(struct cursor *body, struct perf_entry *entry)
{
    entry->mapping.start = cursor_integer(body, 8);
    entry->mapping.size = cursor_integer(body, 8);
    entry->mapping.offset = cursor_integer(body, 8);
    entry->mapping.executable = !(entry->misc & PERF_RECORD_MISC_MMAP_DATA);
    if (entry->type == PERF_RECORD_MMAP2) {
        struct cursor identity = cursor_take(body, 4 + PERF_BUILD_ID_SIZE);
        uint64_t size = cursor_integer(&identity, 1);
        cursor_bytes(&identity, 3);
        if (entry->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
            entry->mapping.build_id = cursor_take(&identity, size);
        cursor_expect(body, !identity.failed);
        entry->mapping.executable = cursor_integer(body, 4) & PROT_EXEC;
        cursor_bytes(body, 4);
    }
    entry->mapping.path = cursor_string(body);
    cursor_expect(body, strlen(entry->mapping.path) < PATH_MAX);
    entry->type = PERF_RECORD_MMAP;
}

static void parse_other(struct cursor *body, const struct perf_event *event,
                        struct perf_entry *entry)
{
    uint64_t trailer = event->sample_id_all ? event->sample_type & TRAILER : 0;
    if (trailer & PERF_SAMPLE_TIME)
        entry->time = integer_at(*body, body->size - 8 - size_of(trailer & AFTER_TIME), 8);
    if (entry->type == PERF_RECORD_LOST) {
        cursor_bytes(body, 8);
        entry->lost = cursor_integer(body, 8);
        return;
    }
    entry->pid = cursor_integer(body, 4);
    if (entry->type == PERF_RECORD_FORK) {
        entry->parent.pid = cursor_integer(body, 4);
        entry->tid = cursor_integer(body, 4);
        entry->parent.tid = cursor_integer(body, 4);
        return;
    }
    entry->tid = cursor_integer(body, 4);
    if (entry->type == PERF_RECORD_COMM)
        entry->comm = cursor_string(body);
    else
        parse_mapping(body, entry);
}

bool perf_entry_parse(const struct perf_file *file, const struct perf_record *record,
                      struct perf_entry *entry, GError **error)
{
    static const uint32_t wanted = 1 << PERF_RECORD_SAMPLE | 1 << PERF_RECORD_MMAP |
                                   1 << PERF_RECORD_MMAP2 | 1 << PERF_RECORD_COMM |
                                   1 << PERF_RECORD_FORK | 1 << PERF_RECORD_LOST;
    memset(entry, 0, sizeof(*entry));
    if (record->type >= 32 || !(wanted >> record->type & 1))
        return true;
    const struct perf_event *event = event_of(file, record);
    if (!event)
        return damaged_at(error, record->offset, "a record belongs to no event");
    struct cursor body = record->body;
    bool sample = record->type == PERF_RECORD_SAMPLE;
    entry->type = record->type;
    entry->misc = record->misc;
    (sample ? parse_sample : parse_other)(&body, event, entry);
    return !body.failed || damaged_at(error, record->offset,
                                      sample ? "a sample is malformed" : "a record is malformed");
}
