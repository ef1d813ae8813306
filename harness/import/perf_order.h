/*
 * Puts entries in the order of their times. perf empties each processor's buffer in turn, so a
 * sample can come before the mapping that it needs, though never by more than one round.
 */
#pragma once

#include "harness/import/perf_entry.h"

typedef bool perf_entry_visitor(void *data, const struct perf_entry *entry, GError **error);

/* Visits the entries among the first `count` records. */
bool perf_each_entry(const struct perf_file *file, uint64_t count, perf_entry_visitor *visit,
                     void *data, GError **error);
