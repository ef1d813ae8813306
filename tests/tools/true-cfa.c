/*
 * Prints the true frames of one snapshot, or the innermost of all, with no help from any table:
 *
 *   MODULE PC PLACE CFA..
 *
 * PC and PLACE, which is inside its instruction, are addresses in the file. Each CFA is a true way
 * to write the caller's sp as `readelf -wF` would, such as sp+16 or r2+16.
 */
#include "harness/recording/reader.h"
#include "harness/recording/replay.h"

#include <inttypes.h>

static void print_frame(const struct replay *replay, size_t level)
{
    const struct arch *arch = replay->snapshot.arch;
    const struct frame *frame = replay_frame(replay, level);
    struct place place = place_of(replay->snapshot.modules, replay_place(replay, level));
    uint64_t bias = place.module ? place.module->bias : 0;
    printf("%s 0x%" PRIx64 " %0*" PRIx64, place_module_name(place),
           frame->registers[arch->pc] - bias, 2 * arch->word_size,
           replay_place(replay, level) - bias);
    FOR_EACH_REGISTER (index, frame->valid) {
        int64_t offset = (int64_t)(replay_frame(replay, level + 1)->registers[arch->sp] -
                                   frame->registers[index]);
        const struct arch_register *named = &arch->registers[index];
        printf(" %s%+" PRId64 " r%d%+" PRId64, named->name, offset, named->dwarf, offset);
    }
    printf("\n");
}

static void print_batch(const struct arch *arch, const struct batch *batch, const char *wanted,
                        GError **error)
{
    g_auto(replay) replay;
    replay_init(&replay, arch, batch);
    while (replay_next(&replay, error)) {
        size_t levels = !wanted ? 1 : replay.number == strtoull(wanted, NULL, 10) ? SIZE_MAX : 0;
        for (size_t level = 0; level < MIN(levels, replay_depth(&replay) - 1); level++)
            print_frame(&replay, level);
    }
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(reader) reader = argc > 1 ? reader_open(argv[1], &error) : NULL;
    for (struct batch *batch; reader && !error && (batch = reader_next(reader, &error));
         batch_free(batch))
        print_batch(reader->arch, batch, argv[2], &error);
    if (!reader || error)
        g_printerr("%s\n", error ? error->message : "usage: true-cfa RECORDING [SNAPSHOT]");
    return !reader || error;
}
