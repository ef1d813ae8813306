/* Presents snapshots to an unwinder, through the public interface, and names our own unwinders. */
#pragma once

#include "unwind/snapshot.h"
#include "unwind/unwinder.h"

/* An unwinder's state for one set of modules. */
struct walker {
    const struct sw_unwinder *unwinder;
    struct sw_target target;
    struct sw_register registers[MAX_REGISTERS];
    struct sw_module *modules;
    void *state; /* NULL if the unwinder refused */
};

struct walker *walker_new(const struct sw_unwinder *unwinder, const struct arch *arch,
                          const GArray *modules);
/* Only what an unwinder would be told: the target and the modules. */
struct walker *walker_describe(const struct arch *arch, const GArray *modules);
void walker_free(struct walker *walker);

struct readable {
    uint64_t start, size;
    const uint8_t *bytes;
};

/* What can be read of a segment that has bytes in the file. */
struct readable mapped_pages(const struct module *module, const struct segment *segment);

/* Its owner sets `public.report`, and may embed it in a larger struct. */
struct snapshot_walk {
    struct sw_walk public;
    const struct snapshot *snapshot;
    struct readable stack, last_segment;
    uint64_t highest_read; /* the end of the highest read from the stack */
    /* Reads left, from modules and from anywhere else. `exhausted` must not return. */
    int64_t module_reads, other_reads;
    void (*exhausted)(struct snapshot_walk *walk);
};

/* Points the walk at a snapshot, with no limit on reads. */
void snapshot_walk_start(struct snapshot_walk *walk, const struct snapshot *snapshot);
/* Then lets the unwinder read the stack directly. Such reads are neither counted nor measured. */
void snapshot_walk_offer_stack(struct snapshot_walk *walk);

/* The walk of each kernel's perf_callchain_user(). */
extern const struct sw_unwinder frame_pointer_unwinder;
/* A DWARF unwinder that decodes each row once. It reports the pc and sp of every frame. */
extern const struct sw_unwinder cached_unwinder;

/* The assist layer: what turns libdw, libunwind and fp into libdw+, libunwind+ and fp+. */
struct assist {
    struct sw_unwinder unwinder; /* the assisted one */
    const struct sw_unwinder *back_end;
    bool reads_cfi; /* or else it follows frame records, as the kernel does */
};

struct assist assist_back_end(const struct sw_unwinder *back_end, bool reads_cfi);
