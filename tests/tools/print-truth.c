/*
 * Prints every snapshot of a recording as a line, so that two recordings can be compared: the pc,
 * the callee-saved registers, the true chain within the window and a digest of the stack's bytes.
 * With --places it prints only where each frame is, which is the same wherever things are loaded.
 *
 *   print-truth [--places] RECORDING
 */
#include "harness/recording/reader.h"
#include "harness/recording/replay.h"

#include <inttypes.h>
#include <zlib.h>

static void print_frame(const struct replay *replay, size_t level, bool places)
{
    const struct arch *arch = replay->snapshot.arch;
    const struct frame *frame = replay_frame(replay, level);
    struct place place = place_of(replay->snapshot.modules, replay_place(replay, level));
    uint64_t address = place.module ? frame->registers[arch->pc] - place.module->bias : 0;
    printf(" %s+%" PRIx64 "/%d", place_function_name(place),
           address - (place.symbol ? place.symbol->start : 0), frame->kind);
    uint64_t shown = level ? arch->callee_saved | REGISTER_BIT(arch->sp) : ALL_REGISTERS;
    FOR_EACH_REGISTER (index, places ? 0 : shown & frame->valid)
        printf(",%" PRIx64, frame->registers[index]);
}

/* From the red zone to the window's caller. */
static unsigned long digest_stack(const struct replay *replay)
{
    const struct snapshot *snapshot = &replay->snapshot;
    struct area part = snapshot_visible(snapshot, &g_array_index(snapshot->areas, struct area, 0));
    uint64_t top =
        replay_frame(replay, replay_judged_depth(replay) - 1)->registers[snapshot->arch->sp];
    return crc32_z(0, part.bytes, CLAMP(top, part.start, part.end) - part.start);
}

static void print_snapshot(const struct replay *replay, bool places)
{
    printf("thread=%u%s", replay->batch->thread, replay->truth.unjudged ? " unjudged" : "");
    if (!places)
        printf(" stack=%08lx", digest_stack(replay));
    for (size_t level = 0; level < replay_judged_depth(replay); level++)
        print_frame(replay, level, places);
    putchar('\n');
}

int main(int count, char **words)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(reader) reader = reader_open(words[count - 1], &error);
    if (!reader) {
        (void)fprintf(stderr, "%s\n", error->message);
        return 1;
    }
    (void)fprintf(stderr, "capture=%s emulated=%d\n",
                  reader->head.capture ? reader->head.capture : "", reader->head.emulated);
    for (struct batch *batch; !error && (batch = reader_next(reader, &error)); batch_free(batch)) {
        g_auto(replay) replay;
        replay_init(&replay, reader->arch, batch);
        while (replay_next(&replay, &error))
            print_snapshot(&replay, g_str_equal(words[1], "--places"));
    }
    if (error)
        (void)fprintf(stderr, "%s\n", error->message);
    else
        printf("ending=%s\n", reader->ending);
    return error != NULL;
}
