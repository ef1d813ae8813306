/*
 * The interface between stepwind and an unwinder.
 *
 * An unwinder is a shared object that defines `stepwind_unwinder`. It runs in a worker process of
 * its own, one walk at a time, and sees a snapshot and the program's ELF files: never the truth.
 * This header needs nothing else from stepwind.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SW_UNWINDER_ABI 1
#define SW_MAX_REGISTERS 64

struct sw_register {
    const char *name;
    int dwarf;     /* -1 if it has no number */
    int libunwind; /* likewise */
};

/* A register is an index into `registers`, and a set of registers is a mask of such indexes. */
struct sw_target {
    const char *name;
    uint16_t elf_machine;
    uint8_t word_size;
    bool big_endian;
    const struct sw_register *registers;
    int register_count;
    int pc, sp, fp, link;
    int pac_mask; /* holds the bits of a return address that are its signature; -1 if none */
    uint64_t callee_saved;
    /* The one that is being created, for unwinders that share their functions. */
    const struct sw_unwinder *unwinder;
    /* The floating-point registers that calls preserve. Each value is the low 64 bits. */
    uint64_t saved_floats;
};

/* An ELF file in the program's address space. The vDSO is one too. */
struct sw_module {
    const char *name;
    uint64_t start, end;   /* it ends early if another lies between its segments */
    uint64_t bias;         /* what is added to an address in the file */
    uint64_t eh_frame_hdr; /* where PT_GNU_EH_FRAME is loaded, or 0 */
    const uint8_t *image;
    size_t image_size;
    const uint8_t *debug_image; /* the separate debug file, or NULL */
    size_t debug_image_size;
};

/* The frames of a signal. Any other is a caller, whose pc is a return address. */
enum sw_frame_kind {
    SW_FRAME_TRAMPOLINE = 1 << 0,  /* where the handler returns to */
    SW_FRAME_INTERRUPTED = 1 << 1, /* that one's caller, and the frame that the walk starts in */
    /* Said alone, after the step from a frame: its row was wrong, and wasn't followed. */
    SW_FRAME_REPAIRED = 1 << 2,
};

/* One walk: where it starts, the memory that it may read, and where its frames go. */
struct sw_walk {
    const uint64_t *registers;
    uint64_t valid;
    /* Reads bytes from the snapshot or a module. Returns false unless all are there. */
    bool (*read)(const struct sw_walk *walk, uint64_t address, void *buffer, size_t size);
    /* The same for one word, which it returns as a value. */
    bool (*read_word)(const struct sw_walk *walk, uint64_t address, uint64_t *value);
    /*
     * Reports the next frame, starting with the one that the walk starts in. The pc must be valid;
     * sp, the link register, the callee-saved registers and the saved floats may be, and are
     * then judged.
     * Returns false when the walk must stop.
     */
    bool (*report)(const struct sw_walk *walk, const uint64_t *registers, uint64_t valid);
    /* Registers that `report` won't look at. A timed walk ignores all but the pc. */
    uint64_t ignored;
    /* The copy of the stack, for reading with no call. Its size is 0 when reads are being counted.
     */
    const uint8_t *stack;
    uint64_t stack_start, stack_size;
    /*
     * Says whether the frame just reported is one of these `enum sw_frame_kind`s. An unwinder
     * needn't call it, and it is NULL when nobody wants to know.
     */
    void (*mark)(const struct sw_walk *walk, unsigned kinds, bool is_one);
};

/* Does what `read_word` does, from the copy of the stack where it can. */
static inline bool sw_read_word(const struct sw_target *target, const struct sw_walk *walk,
                                uint64_t address, uint64_t *value)
{
    uint64_t offset = address - walk->stack_start, word;
    if (offset >= walk->stack_size || walk->stack_size - offset < sizeof(word))
        return walk->read_word(walk, address, value);
    __builtin_memcpy(&word, walk->stack + offset, sizeof(word));
    if (target->big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__))
        word = __builtin_bswap64(word);
    *value = target->word_size == 8 ? word : target->big_endian ? word >> 32 : (uint32_t)word;
    return true;
}

enum sw_end {
    SW_END_OUTERMOST, /* the unwinder holds that there are no more frames */
    SW_END_ERROR,     /* it says that it could not go on */
};

struct sw_unwinder {
    unsigned abi; /* SW_UNWINDER_ABI */
    const char *(*version)(void);
    /*
     * Returns the state for walks through these modules, or NULL on failure. The arguments outlive
     * it. A new state is made whenever the modules change or caches are to be cold.
     */
    void *(*create)(const struct sw_target *target, const struct sw_module *modules, size_t count);
    void (*destroy)(void *state);
    enum sw_end (*walk)(void *state, const struct sw_walk *walk);
};

__attribute__((visibility("default"))) extern const struct sw_unwinder stepwind_unwinder;

/* What an unwinder reads. It is blamed only for a step that it could have made from that. */
enum sw_trait {
    SW_READS_EH_FRAME = 1 << 0, /* without it, the unwinder is taken to follow frame records */
    SW_READS_DEBUG_FRAME = 1 << 1,
    SW_NEEDS_EH_FRAME_HDR = 1 << 2, /* it can't search an .eh_frame that has none */
    SW_KNOWS_TRAMPOLINES = 1 << 3,  /* by their code, and so needs no CFI for them */
    SW_USES_LIBDW = 1 << 4, /* so --libdw gives it the user's build, in place of the pinned one */
    SW_KEEPS_REGISTERS = 1 << 8, /* so to stop reporting sp or a callee-saved one is a flaw */
};

struct sw_description {
    uint32_t traits;
    /* Its view of memory: 0 for the whole snapshot, or this many bytes from sp up, as perf has. */
    uint32_t stack_size;
};

/* Optional. An unwinder that has none reads both kinds of table, and sees the whole snapshot. */
__attribute__((visibility("default"))) extern const struct sw_description stepwind_description;

/* Optional: other settings for `stepwind bench` to time. The last has no name. */
struct sw_variant {
    const char *name; /* such as "no cache" */
    void *(*create)(const struct sw_target *target, const struct sw_module *modules, size_t count);
};

__attribute__((visibility("default"))) extern const struct sw_variant stepwind_variants[];
