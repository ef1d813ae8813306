#include "harness/recording/moment.h"

#include <inttypes.h>

void moment_free(struct moment *moment)
{
    if (moment->batch) {
        replay_clear(&moment->replay);
        batch_free(moment->batch);
    }
    g_clear_pointer(&moment->reader, reader_free);
    g_free(moment);
}

/* Stops at the first snapshot from this number on. Without one, `replay.done` stays 0. */
static struct moment *seek(const char *path, uint64_t number, GError **error)
{
    g_autoptr(moment) moment = g_new0(struct moment, 1);
    GError *cause = NULL;
    if (!(moment->reader = reader_open(path, error)))
        return NULL;
    moment->reader->wanted = number;
    if ((moment->batch = reader_next(moment->reader, &cause))) {
        replay_init(&moment->replay, moment->reader->arch, moment->batch);
        while (replay_next(&moment->replay, &cause) && moment->replay.number < number)
            continue;
        g_prefix_error(&cause, "%s: ", path);
    }
    if (cause)
        g_propagate_error(error, cause);
    return cause ? NULL : g_steal_pointer(&moment);
}

struct moment *moment_open(const char *path, int64_t number, GError **error)
{
    g_autoptr(moment) moment = seek(path, MAX(number, 0), error);
    if (!moment || (moment->replay.done && moment->replay.number == (uint64_t)number))
        return g_steal_pointer(&moment);
    g_set_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT, "%s: it has no snapshot %" PRId64,
                reader_fact(moment->reader, "program", path), number);
    return NULL;
}

struct moment *moment_open_first(const char *path, GError **error)
{
    g_autoptr(moment) moment = seek(path, 0, error);
    if (!moment || moment->replay.done)
        return g_steal_pointer(&moment);
    g_set_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT, "%s: it has no snapshots", path);
    return NULL;
}

bool for_each_batch(const char *path, batch_visitor *visit, void *data, const bool *enough,
                    GError **error)
{
    g_autoptr(reader) reader = reader_open(path, error);
    GError *cause = NULL;
    while (reader && !(enough && *enough)) {
        g_autoptr(batch) batch = reader_next(reader, &cause);
        if (!batch)
            break;
        if (!visit(data, reader, batch, error))
            return fail_in(error, "%s: ", reader->name);
    }
    if (cause)
        g_propagate_error(error, cause);
    return reader && !cause;
}
