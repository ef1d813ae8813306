/* Takes what a reader finds, and writes it as a recording with the binaries that it needs. */
#pragma once

#include "harness/import/import.h"
#include "harness/import/mappings.h"
#include "harness/recording/note.h"
#include "harness/recording/writer.h"

struct sink {
    const char *input, *recording;
    const struct import_options *options;
    struct binaries *binaries;
    const struct arch *arch; /* NULL until it is started */

    struct writer *writer;
    struct encoder encoder;
    uint64_t file_bytes;
    GArray *modules; /* struct mapped_file, as the batch last stated them */
};

struct imported_snapshot {
    struct frame frame;
    GArray *areas;
    GArray *mappings;  /* of its process */
    struct note *note; /* it names the thread, so that one batch can hold those that take turns */
};

/* It borrows its arguments. */
struct sink *sink_new(const char *input, const struct import_options *options,
                      const char *recording);
void sink_free(struct sink *sink);
AUTO_FREED(sink, sink_free)

/* It completes `head`, and writes it. `damage` may be NULL. */
bool sink_start(struct sink *sink, const struct arch *arch, struct head *head, const GError *damage,
                GError **error);
bool sink_add(struct sink *sink, struct imported_snapshot *snapshot, GError **error);
bool sink_finish(struct sink *sink, GError **error);

void sink_warn(struct sink *sink, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Says, once, that a binary is missing and why. */
void sink_name_missing(struct sink *sink, struct binary *binary);

/* These are the readers. */
bool import_perf(struct cursor file, struct sink *sink, GError **error);
bool import_core(struct cursor file, struct sink *sink, GError **error);
