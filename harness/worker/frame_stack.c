#include "harness/worker/frame_stack.h"

const uint64_t *frame_stack_replace(struct frame_stack *stack, size_t kept, const uint64_t *inner,
                                    size_t count)
{
    size_t frame_size = stack->frame_words * sizeof(uint64_t);
    if (!kept && count > MAX_HELD_FRAMES) {
        stack->depth = 0;
        return inner;
    }
    if (kept + count >= stack->room) {
        struct frame_stack larger = {stack->frame_words, .room = 2 * (kept + count) + 1};
        larger.words = g_malloc_n(larger.room, frame_size);
        if (kept)
            memcpy((void *)frame_stack_outer(&larger, kept), frame_stack_outer(stack, kept),
                   kept * frame_size);
        g_free(stack->words);
        *stack = larger;
    }
    stack->depth = kept + count;
    void *walk = (void *)frame_stack_outer(stack, stack->depth);
    return count ? memcpy(walk, inner, count * frame_size) : walk;
}
