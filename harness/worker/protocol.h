/*
 * How the judge and a worker talk. Requests and replies go over a socket, and walks come back in
 * shared memory, where the frames of a walk that crashed can still be read. No truth is ever sent.
 *
 *   stepwind-worker ARCH BACK_END [assisted]
 *   stepwind-worker ARCH REPLAYER under QEMU
 */
#pragma once

#include "unwind/frame.h"
#include "unwind/unwinder.h"

#include <glib.h>

enum {
    WORKER_SOCKET = 3,
    WORKER_MEMORY,
};

enum request_type {
    REQUEST_FILE, /* followed by its content; it takes the next number */
    REQUEST_WALK, /* followed by file numbers, the batch and chosen snapshots (uint32_t) */
    REQUEST_MORE,
    REQUEST_STOP,
    /* For a benchmark, as harness/worker/timed_walks.h describes. */
    REQUEST_HOLD, /* laid out as REQUEST_WALK; `text` then names the variants, one on a line */
    REQUEST_WARM_UP,
    REQUEST_TIME_WARM,
    REQUEST_TIME_COLD,
};

/* What a worker does about the outer frames that a walk shares with the last: see last_walk.c. */
enum sharing {
    SHARING_NONE,
    SHARING_FOUND,  /* it leaves them out of the record */
    SHARING_JOINED, /* and doesn't let the unwinder walk them */
};

struct request {
    uint32_t type;
    uint32_t files, chosen, count;
    uint32_t start;   /* the index of the first snapshot to walk */
    uint32_t variant; /* from 1, or 0 for the unwinder as it is */
    uint64_t sharing;
    uint64_t size; /* of the content or the batch, or the least nanoseconds to time */
    uint64_t stack_size;
    /* For an in-process column, as in struct replay_request. */
    double timeout;
    uint64_t same_keys;
};

/* One byte. */
enum reply {
    REPLY_READY,
    REPLY_FULL,
    REPLY_DONE,
    REPLY_FAILED, /* `text` says why */
};

/* Every way that a walk can stop. */
enum walk_end {
    WALK_OUTERMOST,
    WALK_ERROR,
    WALK_ENDLESS, /* it repeated a frame, or gave more than the stack can hold */
    WALK_HANG,
    WALK_CRASH,
};

/* Each frame is the words `valid` and `reach`, then the walked registers by rising index. */
struct walk_record {
    uint32_t index; /* of its snapshot in the batch */
    uint32_t end;
    uint64_t frame_count;
    uint64_t shared;  /* so many more follow those: the outermost of the walk before */
    uint32_t traits;  /* that the column has for this walk, beyond its own */
    uint32_t follows; /* the next record is the same snapshot's, from the library's fast path */
    uint64_t words[];
};

enum {
    FRAME_VALID,
    FRAME_REACH, /* the address up to which the stack had been read by then */
    FRAME_REGISTERS,
};

struct timing {
    uint64_t nanoseconds, walks, frames, peak_bytes;
};

struct worker_memory {
    char text[1024];   /* the unwinder's version, at first */
    uint64_t progress; /* rises with every walk */
    uint64_t started;  /* how many requests for walks it has begun */
    uint64_t used;     /* bytes of finished walks; one in progress follows them */
    struct timing timing;
    struct sw_description description; /* if `described` */
    bool described, walking;
    bool leaking; /* it has abandoned a state, and should be replaced */
    _Alignas(8) uint8_t records[];
};

/* Only the pages that are touched take memory, and walks are handed over while still in cache. */
#define WORKER_MEMORY_SIZE ((size_t)512 << 20)
#define WORKER_FULL_AT (512 << 10)
#define MAX_WALK_FRAMES (UINT64_C(2) << 20)

/* A frame's mark lies in the top bits of its FRAME_VALID, and is 0 if the unwinder gave none. */
#define MARK_SHIFT 61
#define MARK_IS_ONE 4
#define MARK_REPAIRED (UINT64_C(1) << (MARK_SHIFT - 1)) /* the bit below it */
#define FRAME_REGISTER_BITS (MARK_REPAIRED - 1)

static inline uint64_t frame_mark(unsigned kinds, bool is_one)
{
    if (kinds == SW_FRAME_REPAIRED)
        return is_one ? MARK_REPAIRED : 0;
    return (uint64_t)((kinds & (MARK_IS_ONE - 1)) | (is_one ? MARK_IS_ONE : 0)) << MARK_SHIFT;
}

static inline uint64_t walked_registers(const struct arch *arch)
{
    return reported_registers(arch) | arch->saved_floats;
}

static inline size_t frame_words(const struct arch *arch)
{
    return FRAME_REGISTERS + __builtin_popcountll(walked_registers(arch));
}

/* Where each walked register lies in a frame's words. That of one which isn't valid holds junk. */
static inline void frame_positions(const struct arch *arch, uint8_t positions[MAX_REGISTERS])
{
    uint8_t position = FRAME_REGISTERS;
    FOR_EACH_REGISTER (index, walked_registers(arch))
        positions[index] = position++;
}

/* These move all the bytes or fail. */
bool send_all(int socket, const void *bytes, size_t size);
bool receive_all(int socket, void *bytes, size_t size);
