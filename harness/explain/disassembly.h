/* The code around one instruction: its function, or failing that its neighbourhood. */
#pragma once

#include "harness/judge/attempt.h"
#include "harness/judge/judge.h"
#include "harness/names/functions.h"
#include "harness/recording/position.h"
#include "unwind/snapshot.h"

struct line {
    struct instruction instruction; /* at its address in the file, if there is a file */
    const uint8_t *bytes;
    bool data;
    const char *text; /* objdump's, or NULL */
    /* What came of the snapshots taken here. The culprit of `wrong` ones may be a call here. */
    uint64_t exact, wrong, wrong_elsewhere, unjudged;
};

struct disassembly {
    const struct snapshot *snapshot;
    struct place place;
    uint64_t bias, start, end, focus; /* the last three less the bias */
    const uint8_t *bytes;             /* at `start` */
    const char *name;                 /* its function's; NULL if it is only a neighbourhood */
    bool with_sources;                /* it is to be shown with its source lines */
    GArray *lines;
};

/* Returns NULL if the snapshot has no code at a frame's pc. The code has no lines yet. */
struct disassembly *disassembly_new(const struct snapshot *snapshot, uint64_t pc,
                                    enum frame_kind kind);
/* `texts` maps addresses to objdump's interned lines, which tell code from data. It may be NULL. */
void disassembly_decode(struct disassembly *code, GHashTable *texts);
void disassembly_free(struct disassembly *code);
AUTO_FREED(disassembly, disassembly_free)

/* The line that holds an address, or NULL. */
struct line *disassembly_line(const struct disassembly *code, uint64_t address);
/* "+0x1c" inside the code, and a function's name outside it. */
const char *disassembly_target(const struct disassembly *code, uint64_t address);

static inline struct line *disassembly_at(const struct disassembly *code, size_t index)
{
    return &g_array_index(code->lines, struct line, index);
}

/* What it does to control and to the frame: "call", "saves ra at sp + 8; sp -= 16", or "". */
const char *line_remark(const struct disassembly *code, size_t index);
/* It moves sp, or saves or restores the return address or the frame pointer. */
bool shapes_frame(const struct disassembly *code, size_t index);
/* Fills in the counts of the lines. If it fails, they hold what came before. */
bool mark_lines(struct disassembly *code, const struct position *position,
                const struct attempt *attempt, const struct judge_options *options, GError **error);

/* The objdump in the cache, or else a cross one on PATH, or NULL. Nothing is set up for it. */
char *find_objdump(struct tools *tools, const struct arch *arch);
/* A table from the code's addresses to their text, with no comments. */
GHashTable *disassemble(const char *objdump, const struct disassembly *code, GError **error);
