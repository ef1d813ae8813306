/* One snapshot of a recording, held for as long as it is needed. */
#pragma once

#include "harness/recording/reader.h"
#include "harness/recording/replay.h"

struct position {
    struct reader *reader;
    struct batch *batch;
    struct replay replay; /* at the snapshot */
};

/* Fails if the recording has no snapshot with this number. */
struct position *position_open(const char *path, int64_t number, GError **error);
/* A recording need not start at 0. */
struct position *position_open_first(const char *path, GError **error);
void position_free(struct position *position);
AUTO_FREED(position, position_free)

/* Visitors return false to fail, with the error set. */
typedef bool batch_visitor(void *data, const struct reader *reader, const struct batch *batch,
                           GError **error);
bool for_each_batch(const char *path, batch_visitor *visit, void *data, GError **error);
