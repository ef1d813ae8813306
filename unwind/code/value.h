/* What is known of a value without running anything: how it follows from some starting state. */
#pragma once

#include "arch/arch.h"

enum origin {
    ORIGIN_UNKNOWN,  /* it could be anything, even a value that the caller needs back */
    ORIGIN_OTHER,    /* the code made it, so it is none of the caller's registers */
    ORIGIN_CONSTANT, /* offset */
    ORIGIN_REGISTER, /* root + offset */
    ORIGIN_SLOT,     /* the word at root + offset */
    ORIGIN_MEASURED, /* offset, but only in the frame at hand */
};

/* What doesn't apply to its origin is zero, so that equal values have equal bytes. */
struct value {
    int64_t offset;
    union {
        struct {
            int32_t vectors; /* this many times the vector length is added to the offset */
            uint8_t origin;
            int8_t root;
            bool is_signed; /* it is a return address with a signature */
            bool foreign;   /* it came from memory that is neither sp's frame nor a back chain */
        };
        uint64_t terms; /* all of those, so that they are moved and compared as one */
    };
};

/* The caller's pc, sp and callee-saved registers, in terms of a frame's own registers. */
struct layout {
    struct value registers[MAX_REGISTERS];
};

#define UNKNOWN_VALUE ((struct value){.origin = ORIGIN_UNKNOWN})
#define OTHER_VALUE ((struct value){.origin = ORIGIN_OTHER})

/* The registers that a layout holds. */
static inline uint64_t layout_registers(const struct arch *arch)
{
    return arch->callee_saved | arch->saved_floats | REGISTER_BIT(arch->pc) |
           REGISTER_BIT(arch->sp);
}

static inline struct value value_constant(int64_t number)
{
    return (struct value){number, .origin = ORIGIN_CONSTANT};
}

/* What a register held at the start. */
static inline struct value value_initial(const struct arch *arch, int index)
{
    if (index && index == arch->vector_length)
        return (struct value){.vectors = 1, .origin = ORIGIN_CONSTANT};
    return (struct value){.origin = ORIGIN_REGISTER, .root = (int8_t)index};
}

static inline bool value_equals(struct value left, struct value right)
{
    return left.offset == right.offset && left.terms == right.terms;
}

static inline struct value value_unsigned(struct value value)
{
    value.is_signed = false;
    return value;
}

static inline bool value_is_from(struct value value, int index)
{
    return value.origin == ORIGIN_REGISTER && value.root == index;
}

/* A signature makes no difference to this. */
static inline bool value_is_initial(struct value value, int index)
{
    return value_is_from(value, index) && !value.offset && !value.vectors;
}

static inline bool value_is_number(struct value value)
{
    return value.origin == ORIGIN_CONSTANT && !value.vectors;
}

/* The word at an address that is a register and an offset. */
static inline struct value value_at(struct value address)
{
    if (address.origin != ORIGIN_REGISTER)
        return UNKNOWN_VALUE;
    address.origin = ORIGIN_SLOT;
    return address;
}

/* The address of a slot, or any other value as it is. */
static inline struct value value_address(struct value value)
{
    value.origin = value.origin == ORIGIN_SLOT ? ORIGIN_REGISTER : value.origin;
    return value;
}

/* The offset alone. */
static inline struct value value_displacement(struct value value)
{
    return (struct value){value.offset, .vectors = value.vectors, .origin = ORIGIN_CONSTANT};
}

/* What value_add() gives for a number, which is most of its work. */
static inline struct value value_moved(const struct arch *arch, struct value value, int64_t number)
{
    if (!number || value.origin <= ORIGIN_OTHER)
        return value;
    if (value.origin == ORIGIN_SLOT)
        return OTHER_VALUE;
    uint64_t offset = (uint64_t)value.offset + (uint64_t)number;
    value.offset = arch->word_size == 4 ? (int32_t)offset : (int64_t)offset;
    return value;
}

/* left + right * scale. What has no simpler form is ORIGIN_OTHER, or unknown if a term is. */
struct value value_add(const struct arch *arch, struct value left, struct value right,
                       int64_t scale);
struct value value_multiply(const struct arch *arch, struct value left, struct value right);
