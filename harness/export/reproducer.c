/* A recording of one snapshot, small enough to attach to a bug report. */
#include "harness/export/export.h"

#include "harness/export/excerpt.h"
#include "harness/recording/writer.h"
#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/worker/callchain.h"

static void add_files_of_chain(GPtrArray *files, const struct replay *replay,
                               const struct walk *walk)
{
    g_autoptr(GArray) callchain = callchain_of(replay, walk);
    FOR_EACH (const struct chain_frame, frame, callchain)
        if (frame->place.module && !g_ptr_array_find(files, frame->place.module->file, NULL))
            g_ptr_array_add(files, frame->place.module->file);
}

/* The files that some frame is in, whether it is a true one or an unwinder's. */
static GPtrArray *files_in_use(const struct excerpt *excerpt, const GPtrArray *attempts)
{
    GPtrArray *files = g_ptr_array_new();
    g_auto(replay) replay;
    add_files_of_chain(files, excerpt->last, NULL);
    FOR_EACH (const struct attempt, attempt, attempts)
        add_files_of_chain(files, excerpt->last, &attempt->walk);
    replay_init(&replay, excerpt->last->snapshot.arch, excerpt->last->batch);
    FOR_EACH (const uint32_t, index, excerpt->earlier) {
        while (replay.done <= *index && replay_next(&replay, NULL))
            continue;
        add_files_of_chain(files, &replay, NULL);
    }
    return files;
}

/* Sets `lost` to an attempt that the excerpt doesn't reproduce, or to NULL. */
static bool verify(const struct excerpt *excerpt, const GPtrArray *attempts,
                   const struct walk_options *options, const struct attempt **lost, GError **error)
{
    *lost = NULL;
    for (unsigned i = 0; i < attempts->len && !*lost; i++) {
        bool reproduces;
        if (!excerpt_reproduces(excerpt, attempts->pdata[i], options, &reproduces, error))
            return false;
        *lost = reproduces ? NULL : attempts->pdata[i];
    }
    return true;
}

bool excerpt_reduce(struct excerpt *excerpt, const GPtrArray *attempts,
                    const struct walk_options *options, GError **error)
{
    FOR_EACH (const struct attempt, attempt, attempts)
        if (!excerpt_add_history(excerpt, attempt, options, error))
            return false;
    g_autoptr(GPtrArray) fewer = files_in_use(excerpt, attempts);
    struct excerpt smaller = {excerpt->last, excerpt->earlier, fewer};
    const struct attempt *lost;
    if (!verify(&smaller, attempts, options, &lost, error))
        return false;
    if (!lost) {
        g_ptr_array_unref(excerpt->files);
        excerpt->files = g_steal_pointer(&fewer);
        return true;
    }
    return verify(excerpt, attempts, options, &lost, error) &&
           (!lost || fail(error, STATUS_UNEXPECTED,
                          "%s walks snapshot %" PRIu64 " differently in every excerpt that was "
                          "tried; `check --save` keeps the whole recording",
                          lost->column->name, excerpt->last->number));
}

static bool write_excerpt(const struct position *position, const struct excerpt *excerpt,
                          const char *path, GError **error)
{
    g_autoptr(GArray) numbers = excerpt_earlier_numbers(excerpt);
    struct head head = position->reader->head;
    head.excerpt = g_array_append_val(numbers, position->replay.number);
    g_autoptr(writer) writer = writer_new(path);
    bool fine = recording_create(path, position->reader->arch, &head, error);
    for (unsigned i = 0, number; fine && i < excerpt->files->len; i++)
        fine = writer_add_file(writer, excerpt->files->pdata[i], &number, error);
    struct encoder encoder;
    encoder_init(&encoder, position->reader->arch);
    writer_skip_to(writer, position->replay.number - excerpt->earlier->len);
    fine = fine && excerpt_encode(excerpt, &encoder, error) &&
           writer_add_batch(writer, &encoder, position->batch->thread, error) &&
           writer_finish(writer, "excerpt", NULL, error);
    encoder_clear(&encoder);
    return fine;
}

bool save_reproducer(const char *recording, int64_t snapshot, const GPtrArray *columns,
                     const struct walk_options *options, const char *path, unsigned *kept,
                     GError **error)
{
    g_autoptr(position) position = position_open(recording, snapshot, error);
    g_autoptr(GPtrArray) attempts =
        position ? attempts_new(columns, &position->replay, options, error) : NULL;
    g_autofree char *scratch = attempts ? scratch_directory(error) : NULL;
    if (!scratch)
        return false;
    g_autoptr(excerpt) excerpt = excerpt_new(&position->replay);
    g_autofree char *draft = g_build_filename(scratch, "reproducer.swr", NULL);
    bool saved = excerpt_reduce(excerpt, attempts, options, error) &&
                 write_excerpt(position, excerpt, draft, error) && copy_file(draft, path, error);
    remove_tree(scratch);
    if (kept)
        *kept = excerpt->earlier->len + 1;
    return saved;
}
