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

struct disassembly {
    const struct snapshot *snapshot;
    struct place place;
    uint64_t bias, start, end, focus; /* the last three less the bias */
    const uint8_t *bytes;             /* at `start` */
    bool is_function;                 /* a symbol or an FDE gives its bounds */
    GArray *lines;
};

/* Returns NULL if the snapshot has no code at a frame's pc. The code has no lines yet. */
struct disassembly *disassembly_new(const struct snapshot *snapshot, uint64_t pc,
                                    enum frame_kind kind);
/* `texts` maps addresses to objdump's lines, which tell code from data. It may be NULL. */
void disassembly_decode(struct disassembly *code, GHashTable *texts);
void disassembly_free(struct disassembly *code);
AUTO_FREED(disassembly, disassembly_free)

/* The line that holds an address, or NULL. */
struct line *disassembly_line(const struct disassembly *code, uint64_t address);
/* "+0x1c" inside the code, and a function's name outside it. */
char *disassembly_target(const struct disassembly *code, uint64_t address);

static inline struct line *disassembly_at(const struct disassembly *code, size_t index)
{
    return &g_array_index(code->lines, struct line, index);
}
