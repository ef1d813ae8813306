#include "harness/judge/zero_fp.h"

#include "harness/judge/attempt.h"
#include "harness/recording/encoder.h"

/* Puts a value where the rows find the frame pointer of a true frame. False if that is no one
 * place. */
static bool change_frame_pointer(struct encoder *encoder, struct frame *innermost,
                                 const struct replay *replay, size_t level, uint64_t value)
{
    const struct arch *arch = encoder->arch;
    while (level--) {
        struct cfi_context context;
        const struct cfi_row *row = true_frame_row(replay, level, &context);
        uint64_t address;
        uint8_t bytes[sizeof(value)];
        /* An unwinder finds the registers of a signal frame with or without a row. */
        if (replay_is_trampoline(replay, level) && (!row || row->rules[arch->fp].kind == RULE_SAME))
            address = context.frame->registers[arch->sp] + arch_signal_slot(arch, arch->fp);
        else if (!row || row->rules[arch->fp].kind == RULE_SAME)
            continue;
        else if (row->rules[arch->fp].kind != RULE_SAVED_AT ||
                 !cfi_evaluate(row, &row->rules[arch->fp], &context, &address))
            return false;
        arch_put_integer(arch, bytes, arch->word_size, value);
        encode_write(encoder, address, bytes, arch->word_size);
        return true;
    }
    innermost->registers[arch->fp] = value;
    return true;
}

/* The snapshot with a frame pointer other than 0 at a level, as a batch's content; or NULL. */
static GBytes *altered_snapshot(const struct replay *replay, size_t level)
{
    const struct snapshot *snapshot = &replay->snapshot;
    struct frame innermost = snapshot->frame;
    struct encoder encoder;
    encoder_init(&encoder, snapshot->arch);
    encode_kept_modules(&encoder, snapshot->modules, replay->batch->files);
    encode_visible_memory(&encoder, snapshot);
    bool changed = change_frame_pointer(&encoder, &innermost, replay, level, snapshot_sp(snapshot));
    if (replay->at_syscall)
        encode_syscall(&encoder);
    encode_snapshot(&encoder, &innermost, ALL_REGISTERS);
    GBytes *bytes = changed ? g_bytes_new(encoder.snapshots->str, encoder.snapshots->len) : NULL;
    encoder_clear(&encoder);
    return bytes;
}

bool test_zero_frame_pointer(const struct verdict *verdict, const struct replay *replay,
                             const struct column *column, const struct walk_options *options,
                             bool *holds, GError **error)
{
    const struct arch *arch = replay->snapshot.arch;
    size_t dropped = verdict->culprit + 1;
    g_autoptr(GBytes) altered = altered_snapshot(replay, dropped);
    *holds = false;
    if (!altered)
        return true;
    struct batch batch = *replay->batch;
    batch.count = 1;
    batch.snapshots = altered;
    batch.truth = NULL;
    g_autoptr(attempt) again =
        attempt_unjudged(column_library(column), arch, &batch, 0, options, error);
    *holds = again && again->walk.depth > dropped &&
             walk_register(&again->walk, dropped, arch->pc) ==
                 replay_frame(replay, dropped)->registers[arch->pc];
    return again;
}
