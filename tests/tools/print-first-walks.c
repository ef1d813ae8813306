/*
 * print-first-walks RECORDING COLUMN
 *
 * Prints a line for the first snapshot at each instruction, as tests/guests/interrupted.c does: its
 * pc, "step" or "trace", and the column's walk with cold caches.
 */
#include "harness/recording/reader.h"
#include "harness/worker/walks.h"

#include <inttypes.h>
#include <stdio.h>

static bool print_walk(void *unused, const struct replay *replay, const struct walk *walk)
{
    (void)unused;
    printf("%" PRIx64 " %s", snapshot_pc(&replay->snapshot), walk->fast_path ? "trace" : "step");
    for (size_t level = 0; level < MIN(walk->depth, 16); level++)
        printf(" %" PRIx64, walk_register(walk, level, replay->snapshot.arch->pc));
    puts(walk->end >= WALK_HANG ? " crash" : "");
    return true;
}

static GArray *first_visits(const struct arch *arch, const struct batch *batch, GHashTable *seen)
{
    GArray *indexes = g_array_new(false, false, sizeof(uint32_t));
    g_auto(replay) replay;
    replay_init(&replay, arch, batch);
    for (uint32_t index = 0; replay_next(&replay, NULL); index++)
        if (g_hash_table_add(seen, GSIZE_TO_POINTER(snapshot_pc(&replay.snapshot))))
            g_array_append_val(indexes, index);
    return indexes;
}

static bool print_walks(const char *path, char **names, GError **error)
{
    g_auto(tools) tools = {0};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(reader) reader = reader_open(path, error);
    g_autoptr(GPtrArray) columns = reader ? columns_choose(names, error) : NULL;
    if (!columns || !columns_set_up(&tools, columns, reader->arch, error))
        return false;
    for (struct batch *batch; (batch = reader_next(reader, error)); batch_free(batch)) {
        g_autoptr(GArray) chosen = first_visits(reader->arch, batch, seen);
        struct walk_options options = {
            .timeout = DEFAULT_WALK_TIMEOUT, .chosen = chosen, .tools = &tools};
        if (chosen->len &&
            !walk_batch(columns->pdata[0], reader->arch, batch, &options, print_walk, NULL, error))
            return false;
    }
    return !*error;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (argc == 3 && print_walks(argv[1], argv + 2, &error))
        return 0;
    g_printerr("%s\n", error ? error->message : "usage: print-first-walks RECORDING COLUMN");
    return 2;
}
