#include "harness/worker/callchain.h"

#include "arch/trampoline.h"

static bool is_trampoline(const struct snapshot *snapshot, uint64_t pc)
{
    size_t available;
    const uint8_t *code = snapshot_bytes(snapshot, pc, &available);
    return code && trampoline_size(snapshot->arch, code, available);
}

/* A walk doesn't say what each pc is, but the code there does. */
static enum frame_kind kind_in_walk(const struct snapshot *snapshot, const struct walk *walk,
                                    size_t level)
{
    int pc = snapshot->arch->pc;
    if (level == 0 || is_trampoline(snapshot, walk_register(walk, level - 1, pc)))
        return FRAME_INTERRUPTED;
    return is_trampoline(snapshot, walk_register(walk, level, pc)) ? FRAME_TRAMPOLINE
                                                                   : FRAME_CALLER;
}

GArray *callchain_of(const struct replay *replay, const struct walk *walk)
{
    const struct snapshot *snapshot = &replay->snapshot;
    int index = snapshot->arch->pc;
    size_t depth = walk ? walk->depth : replay_depth(replay);
    GArray *callchain = g_array_sized_new(false, false, sizeof(struct chain_frame), depth);
    for (size_t level = 0; level < depth; level++) {
        const struct frame *frame =
            !walk || level < replay_depth(replay) ? replay_frame(replay, level) : NULL;
        uint64_t pc = walk ? walk_register(walk, level, index) : frame->registers[index];
        enum frame_kind kind = !walk || (frame && frame->registers[index] == pc)
                                   ? frame->kind
                                   : kind_in_walk(snapshot, walk, level);
        struct chain_frame located = {pc, kind, place_of(snapshot->modules, frame_place(kind, pc))};
        g_array_append_val(callchain, located);
    }
    return callchain;
}

struct walk recorded_walk(const struct replay *replay, const struct note *note)
{
    const struct frame *frame = &replay->snapshot.frame;
    int pc = replay->snapshot.arch->pc;
    if (!note->chain->len)
        return (struct walk){
            .depth = frame_has(frame, pc), .words = &frame->registers[pc], .frame_words = 1};
    return (struct walk){
        .depth = note->chain->len, .words = (const uint64_t *)note->chain->data, .frame_words = 1};
}
