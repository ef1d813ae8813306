/* The frames of one walk, held so that the inner ones can be replaced without moving the rest. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* A deeper walk is never held, and so the next shares nothing with it. */
#define MAX_HELD_FRAMES 65536

struct frame_stack {
    size_t frame_words;
    size_t depth, room;
    uint64_t *words; /* the outermost frame is at their end; its owner frees them */
};

/* The outermost `count` frames, innermost first, as in a walk. */
static inline const uint64_t *frame_stack_outer(const struct frame_stack *stack, size_t count)
{
    return stack->words + (stack->room - count) * stack->frame_words;
}

/* Keeps the outermost `kept` frames, and puts others inside them. Returns the whole walk. */
const uint64_t *frame_stack_replace(struct frame_stack *stack, size_t kept, const uint64_t *inner,
                                    size_t count);
