/*
 * What a debugger must know of an instruction set beyond its descriptor. A gdb stub doesn't report
 * stores, and QEMU's can't hold a thread still unless it is given some code to wait in.
 */
#pragma once

#include "arch/arch.h"

#define MOVE_SIZE 4

/* Bytes that take in all that an instruction stores. There may be more of them, but never fewer. */
struct reach {
    uint64_t address, size;
};

#define REACH_NOWHERE ((struct reach){0, 0})
#define REACH_ANYWHERE ((struct reach){0, INT64_MAX})

struct stepping {
    uint16_t elf_machine;
    uint32_t syscall_word; /* the plainest instruction that makes one, as arch_integer() reads it */
    int clone, rt_sigaction, rt_sigsuspend;
    int fork, vfork; /* NO_NUMBER where there is only clone */
    /* For an instruction that has no `transfer` to say it, given the registers before it. */
    struct reach (*reach)(const struct arch *arch, const uint8_t *bytes, const uint64_t *registers);
    /* Writes an instruction that copies a general register, or the one that flags a failed call. */
    void (*encode_move)(const struct arch *arch, int to, int from, uint8_t bytes[MOVE_SIZE]);
};

/* Returns NULL for an architecture that can't be captured through a stub. */
const struct stepping *arch_stepping(const struct arch *arch);

struct reach stepping_reach(const struct arch *arch, const struct instruction *instruction,
                            const uint8_t *bytes, const uint64_t *registers);

/* The inverse of arch_integer(). */
static inline void arch_put_integer(const struct arch *arch, uint8_t *bytes, size_t size,
                                    uint64_t value)
{
    for (size_t i = 0; i < size; i++, value >>= 8)
        bytes[arch->big_endian ? size - 1 - i : i] = (uint8_t)value;
}
