/* What the targets for perf.data and cores share: import, and then read all that was written. */
#pragma once

#include "harness/import/import.h"
#include "harness/report/listing.h"
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>

/* The corpus names these binaries, so that its arm64 files get as far as having modules. */
#define SYSROOT "fixtures/kernel/arm64/root"

static void name_frames(const struct replay *replay)
{
    g_autoptr(note) note = note_of(replay);
    struct walk walk = recorded_walk(replay, note);
    g_assert_nonnull(note->parsed);
    g_autoptr(GArray) callchain = callchain_of(replay, &walk);
    for (unsigned i = 0; i < callchain->len; i++)
        g_free(frame_text(callchain_at(callchain, i)));
}

/* Whatever an import accepts must give a recording that is whole. */
static void import_and_read(const uint8_t *data, size_t size)
{
    static char *path;
    if (!path)
        path = g_strdup_printf("/proc/self/fd/%d", memfd_create("imported", 0));
    g_autoptr(GBytes) content = g_bytes_new_static(data, size);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    struct import_options options = {.sysroot = SYSROOT, .warnings = warnings};
    if (!import_bytes(SYSROOT "/input", content, &options, path, &error)) {
        g_assert_error(error, STEPWIND_ERROR, STATUS_BAD_INPUT);
        return;
    }
    g_autoptr(reader) reader = reader_open(path, &error);
    g_assert_no_error(error);
    for (struct batch *batch; (batch = reader_next(reader, &error)); batch_free(batch)) {
        g_auto(replay) replay;
        replay_init(&replay, reader->arch, batch);
        while (replay_next(&replay, &error))
            name_frames(&replay);
        g_assert_no_error(error);
    }
    g_assert_no_error(error);
}
