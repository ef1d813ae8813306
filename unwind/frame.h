/* One frame of a callchain: the registers that a function will have when it resumes. */
#pragma once

#include "arch/arch.h"

/* What the pc is. Recordings hold these values. */
enum frame_kind {
    FRAME_CALLER,      /* a return address, which follows a call */
    FRAME_TRAMPOLINE,  /* where a signal handler returns to */
    FRAME_INTERRUPTED, /* the next instruction to run: no return address */
    FRAME_PLANTED,     /* a return address that no call made, as makecontext() leaves one */
};

struct frame {
    enum frame_kind kind;
    uint64_t valid;
    uint64_t registers[MAX_REGISTERS];
};

/* An address inside the instruction that the frame is at. Nothing else subtracts one. */
static inline uint64_t frame_place(enum frame_kind kind, uint64_t pc)
{
    return kind == FRAME_CALLER ? pc - 1 : pc;
}

static inline bool frame_has(const struct frame *frame, int index)
{
    return index != NO_REGISTER && frame->valid >> index & 1;
}

static inline void frame_set(struct frame *frame, int index, bool known, uint64_t value)
{
    frame->registers[index] = known ? value : 0;
    frame->valid = (frame->valid & ~REGISTER_BIT(index)) | (uint64_t)known << index;
}

/* The general registers that an unwinder reports of a frame. It may add the `saved_floats`. */
static inline uint64_t reported_registers(const struct arch *arch)
{
    return arch->callee_saved | REGISTER_BIT(arch->pc) | REGISTER_BIT(arch->sp) |
           REGISTER_BIT(arch->link);
}

/* Clears the signature of a return address. */
static inline uint64_t frame_strip(const struct arch *arch, const struct frame *frame,
                                   uint64_t address)
{
    return frame_has(frame, arch->pac_mask) ? address & ~frame->registers[arch->pac_mask] : address;
}
