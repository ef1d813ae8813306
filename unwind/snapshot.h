/* What a profiler could have at one instruction. It holds no truth. */
#pragma once

#include "unwind/frame.h"
#include "unwind/symbols.h"

struct module {
    struct elf_file *file;
    uint64_t bias;
};

/* Recordings hold these values. */
enum area_kind {
    AREA_STACK,         /* the one that sp is in; what lies below the red zone can't be read */
    AREA_CROSSED_STACK, /* another that the chain crosses */
    AREA_CODE,          /* code with no file behind it */
};

struct area {
    enum area_kind kind;
    uint64_t start, end;
    uint8_t *bytes;  /* at `start` */
    size_t headroom; /* allocated before `bytes`, since stacks grow downward */
};

struct snapshot {
    const struct arch *arch;
    struct frame frame;
    GArray *areas;   /* struct area; an AREA_STACK comes first */
    GArray *modules; /* struct module */
    /* If not 0, memory is as perf copies it: this many bytes from sp upward, and no more. */
    uint64_t stack_size;
};

/* An array that frees its areas. */
GArray *areas_new(void);
/* These return the new bytes, for the caller to fill. */
uint8_t *areas_add(GArray *areas, enum area_kind kind, uint64_t start, size_t size);
uint8_t *area_grow(struct area *area, size_t size);
/* Changes the bytes in every area that holds some of them. */
void areas_write(GArray *areas, uint64_t address, const uint8_t *bytes, size_t size);

/* The part of an area that can be read. It may be empty, and it borrows the bytes. */
struct area snapshot_visible(const struct snapshot *snapshot, const struct area *area);
/* The bytes at an address and how many follow, or NULL. The second looks in modules too. */
const uint8_t *snapshot_area_bytes(const struct snapshot *snapshot, uint64_t address,
                                   size_t *available);
const uint8_t *snapshot_bytes(const struct snapshot *snapshot, uint64_t address, size_t *available);
/* Reads an integer of 1, 2, 4 or 8 bytes. */
bool snapshot_integer(const struct snapshot *snapshot, uint64_t address, size_t size,
                      uint64_t *value);

#define SMALLEST_PAGE 4096

/* A gap between segments is no part of a module: arm64 Linux puts the vDSO in the loader's. */
const struct module *module_at(const GArray *modules, uint64_t address);

/* Where an address lies. Either part may be NULL. */
struct place {
    const struct module *module;
    const struct symbol *symbol;
};

struct place place_of(const GArray *modules, uint64_t address);
const char *place_module_name(struct place place);
const char *place_function_name(struct place place);

static inline uint64_t snapshot_pc(const struct snapshot *snapshot)
{
    return snapshot->frame.registers[snapshot->arch->pc];
}

static inline uint64_t snapshot_sp(const struct snapshot *snapshot)
{
    return snapshot->frame.registers[snapshot->arch->sp];
}
