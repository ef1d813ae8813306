/*
 * The container of perf.data: its header, its events and its stream of records. The formats are
 * those of Linux's include/uapi/linux/perf_event.h and of perf's perf.data-file-format.txt.
 */
#pragma once

#include "harness/import/parsing.h"

#include <linux/perf_event.h>

/* Records that perf writes itself. */
enum {
    PERF_TOOL_ATTRIBUTES = 64,
    PERF_TOOL_TRACING_DATA = 66,
    PERF_TOOL_BUILD_ID = 67,
    PERF_TOOL_FINISHED_ROUND = 68,
    PERF_TOOL_AUXTRACE = 71,
    PERF_TOOL_EVENT_UPDATE = 78,
    PERF_TOOL_FEATURE = 80,
    PERF_TOOL_COMPRESSED = 81,
    PERF_TOOL_COMPRESSED_PADDED = 83,
};

#define PERF_RECORD_HEADER_SIZE 8
#define PERF_BUILD_ID_SIZE 20

struct perf_event {
    const char *name;
    uint64_t period; /* 0 if it varies */
    uint64_t sample_type, read_format, branch_sample_type, user_registers;
    bool sample_id_all; /* its other records end with some of a sample's fields */
};

/* Its strings are in its content. */
struct perf_file {
    struct cursor content;
    uint64_t data_start, data_end; /* which may lie beyond a file that is cut short */
    GPtrArray *events;
    GHashTable *events_by_id;
    GHashTable *build_ids;                   /* in hex, by path */
    const char *machine, *release, *version; /* NULL where the file doesn't say */
    GError *late_damage; /* after the records, and so no reason not to read them */
};

struct perf_record {
    uint32_t type;
    uint16_t misc;
    struct cursor body;
    uint64_t offset; /* its own, or that of the compressed record where it ends */
    bool unpacked;   /* from a compressed record, so that its bytes last only for the visit */
};

bool starts_as_perf(struct cursor file);
struct perf_file *perf_file_open(struct cursor content, GError **error);
void perf_file_free(struct perf_file *file);
AUTO_FREED(perf_file, perf_file_free)

/* Pipe mode sends as records what a file has in its header. Other records are ignored. */
bool perf_file_learn(struct perf_file *file, const struct perf_record *record, GError **error);

/* Returns false to stop, with or without an error. */
typedef bool perf_visitor(void *data, const struct perf_record *record, GError **error);
/* Visits in the file's order, with compressed records unpacked. Returns true if it visited all. */
bool perf_each_record(const struct perf_file *file, perf_visitor *visit, void *data,
                      GError **error);
