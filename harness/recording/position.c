#include "harness/recording/position.h"

void position_free(struct position *position)
{
    if (position->batch) {
        replay_clear(&position->replay);
        batch_free(position->batch);
    }
    g_clear_pointer(&position->reader, reader_free);
    g_free(position);
}

/* Stops at the first snapshot from this number on. Without one, `replay.done` stays 0. */
static struct position *seek(const char *path, uint64_t number, GError **error)
{
    g_autoptr(position) position = g_new0(struct position, 1);
    GError *cause = NULL;
    if (!(position->reader = reader_open(path, error)))
        return NULL;
    position->reader->wanted = number;
    if ((position->batch = reader_next(position->reader, &cause))) {
        replay_init(&position->replay, position->reader->arch, position->batch);
        while (replay_next(&position->replay, &cause) && position->replay.number < number)
            continue;
        g_prefix_error(&cause, "%s: ", path);
    }
    return pass_on(error, cause) ? g_steal_pointer(&position) : NULL;
}

struct position *position_open(const char *path, int64_t number, GError **error)
{
    g_autoptr(position) position = seek(path, MAX(number, 0), error);
    if (!position || (position->replay.done && position->replay.number == (uint64_t)number))
        return g_steal_pointer(&position);
    return fail_null(error, STATUS_BAD_INPUT, "%s: it has no snapshot %" PRId64,
                     head_program(&position->reader->head, path), number);
}

struct position *position_open_first(const char *path, GError **error)
{
    g_autoptr(position) position = seek(path, 0, error);
    if (!position || position->replay.done)
        return g_steal_pointer(&position);
    return fail_null(error, STATUS_BAD_INPUT, "%s: it has no snapshots", path);
}

bool for_each_batch(const char *path, batch_visitor *visit, void *data, GError **error)
{
    g_autoptr(reader) reader = reader_open(path, error);
    GError *cause = NULL;
    while (reader) {
        g_autoptr(batch) batch = reader_next(reader, &cause);
        if (!batch)
            break;
        if (!visit(data, reader, batch, error))
            return fail_in(error, "%s: ", reader->name);
    }
    return reader && pass_on(error, cause);
}
