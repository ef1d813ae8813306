/* The kernel's records that matter to unwinding, with their fields picked out. */
#pragma once

#include "harness/import/perf_file.h"

/* It points into its record's bytes. */
struct perf_entry {
    uint32_t type; /* PERF_RECORD_SAMPLE, _MMAP (for MMAP2 too), _COMM, _FORK or _LOST; else 0 */
    uint16_t misc;
    uint32_t pid, tid;
    uint64_t time; /* 0 if it has none */
    union {
        struct {
            const struct perf_event *event;
            uint64_t ip, period, register_abi;
            uint32_t cpu;
            struct cursor chain, registers, stack;
        } sample;
        struct {
            uint64_t start, size, offset;
            bool executable;
            struct cursor build_id;
            const char *path;
        } mapping;
        struct {
            uint32_t pid, tid;
        } parent;
        const char *comm;
        uint64_t lost;
    };
};

bool perf_entry_parse(const struct perf_file *file, const struct perf_record *record,
                      struct perf_entry *entry, GError **error);

static inline bool perf_entry_is_user(const struct perf_entry *entry)
{
    return (entry->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
}

typedef bool perf_entry_visitor(void *data, const struct perf_entry *entry, GError **error);

/* Visits the entries among the first `count` records, in the order of their times. */
bool perf_each_entry(const struct perf_file *file, uint64_t count, perf_entry_visitor *visit,
                     void *data, GError **error);
