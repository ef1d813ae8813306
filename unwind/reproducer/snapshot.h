/* What a reproducer knows of the recorded program. `stepwind export --test` writes snapshot.c. */
#pragma once

#include "unwind/unwinder.h"

/* Memory that an unwinder may read: a stack, or a module's segment. Its bytes are in a file. */
struct range {
    uint64_t start, size;
    const char *file;
    uint64_t offset;
    const uint8_t *bytes; /* once it is loaded */
};

/* The program at one instruction. The list ends with an empty range. */
struct snapshot {
    uint64_t registers[SW_MAX_REGISTERS], valid;
    struct range *stacks;
};

struct module_files {
    const char *image, *debug_image; /* the second may be NULL */
};

/* A frame as the program really had it. */
struct true_frame {
    uint64_t pc;
    const char *place;
};

/* What the walk of the last snapshot must give. */
struct expectation {
    const struct true_frame *frames;
    size_t depth;
    bool ends; /* cleanly, after these frames. Otherwise what follows them isn't known. */
    /* What else must hold of one frame: these registers, and its kind if `marked`. */
    size_t level;
    uint64_t checked, registers[SW_MAX_REGISTERS];
    bool marked;
    unsigned kinds; /* `enum sw_frame_kind`s */
};

extern struct sw_target target;
extern struct sw_module modules[];
extern const struct module_files module_files[];
extern const size_t module_count;
/* The modules' segments. The list ends with an empty range. */
extern struct range segments[];

/* The last is the one in question. Any before it only fill the unwinder's caches. */
extern struct snapshot snapshots[];
extern const size_t snapshot_count;

extern const struct expectation expected;
/* The level of the frame whose step went wrong. */
extern const size_t culprit;
/* The processor time after which the walks have hung. */
extern const unsigned timeout_seconds;
