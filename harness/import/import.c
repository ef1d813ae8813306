#include "harness/import/import.h"

#include "harness/import/core_file.h"
#include "harness/import/perf_file.h"
#include "harness/import/sink.h"

#define TELLING_SIZE 18 /* up to the end of e_type */

bool is_importable(const char *path)
{
    uint8_t start[TELLING_SIZE];
    FILE *stream = fopen(path, "re");
    if (!stream)
        return false;
    struct cursor cursor = {.bytes = start, .size = fread(start, 1, sizeof(start), stream)};
    (void)fclose(stream);
    return starts_as_perf(cursor) || starts_as_core(cursor);
}

bool import_bytes(const char *path, GBytes *content, const struct import_options *options,
                  const char *recording, GError **error)
{
    g_autoptr(sink) sink = sink_new(path, options, recording);
    struct cursor cursor = cursor_over(content);
    if (options->program && starts_as_perf(cursor))
        return fail(error, STATUS_BAD_INPUT,
                    "%s: only a core is given with its program; put %s beside it, or in --sysroot",
                    path, options->program);
    bool imported = starts_as_perf(cursor) ? import_perf(cursor, sink, error)
                    : starts_as_core(cursor)
                        ? import_core(cursor, sink, error)
                        : fail(error, STATUS_BAD_INPUT, "neither perf.data nor a core file");
    return (imported && sink_finish(sink, error)) || fail_in(error, "%s: ", path);
}
