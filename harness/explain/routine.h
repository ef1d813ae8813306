/* The code around one instruction: its function, or failing that its neighbourhood. */
#pragma once

#include "unwind/snapshot.h"

struct line {
    struct instruction instruction; /* at its address in the file, if there is a file */
    const uint8_t *bytes;
    bool data;
    char *text; /* objdump's, or NULL */
    /* What came of the snapshots taken here. The culprit of `wrong` ones may be a call here. */
    uint64_t exact, wrong, wrong_elsewhere, unjudged;
};

struct routine {
    const struct snapshot *snapshot;
    struct place place;
    uint64_t bias, start, end, focus; /* the last three less the bias */
    const uint8_t *bytes;             /* at `start` */
    bool is_function;                 /* a symbol or an FDE gives its bounds */
    GArray *lines;
};

/* Returns NULL if the snapshot has no code at a frame's pc. The routine has no lines yet. */
struct routine *routine_new(const struct snapshot *snapshot, uint64_t pc, enum frame_kind kind);
/* `texts` maps addresses to objdump's lines, which tell code from data. It may be NULL. */
void routine_decode(struct routine *routine, GHashTable *texts);
void routine_free(struct routine *routine);
typedef struct routine routine;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(routine, routine_free)

/* The line that holds an address, or NULL. */
struct line *routine_line(const struct routine *routine, uint64_t address);
/* "+0x1c" inside the routine, and a function's name outside it. */
char *routine_target(const struct routine *routine, uint64_t address);

static inline struct line *routine_at(const struct routine *routine, size_t index)
{
    return &g_array_index(routine->lines, struct line, index);
}
