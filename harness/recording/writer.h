/* Appends chunks to a recording. Threads may share a writer. */
#pragma once

#include "harness/recording/encoder.h"
#include "harness/recording/head.h"

struct writer;

/* Makes the file, with its HEAD. */
bool recording_create(const char *path, const struct arch *arch, const struct head *head,
                      GError **error);

/* Continues a file that holds only its HEAD. */
struct writer *writer_new(const char *path);
void writer_free(struct writer *writer);
AUTO_FREED(writer, writer_free)

/* Gives the file the next number. */
bool writer_add_file(struct writer *writer, const struct elf_file *file, unsigned *number,
                     GError **error);
/* Writes the encoder's snapshots, if it has any, with the next numbers, and resets it. */
bool writer_add_batch(struct writer *writer, struct encoder *encoder, uint32_t thread,
                      GError **error);
/* The same in two steps, which two processes may take. The first returns a floating value. */
GVariant *batch_pack(struct encoder *encoder, uint32_t thread);
bool writer_add_packed(struct writer *writer, GVariant *packed, GError **error);
/* Lets the next batch start at a later number. */
void writer_skip_to(struct writer *writer, uint64_t number);
/* Writes the TAIL. `ending` says why there are no more snapshots. `guest` may be NULL. */
bool writer_finish(struct writer *writer, const char *ending, const struct guest_ending *guest,
                   GError **error);
