/* What the decoders share: bit fields, and ways to fill in a `struct instruction`. */
#pragma once

#include "arch/arch.h"

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Linux's generic system call table. */
#define GENERIC_SYSCALLS                                                                       \
    .rt_sigreturn = 139, .execve = 221, .execveat = 281, .mmap = 222, .munmap = 215,           \
    .mremap = 216, .rt_sigaction = 134, .rt_sigsuspend = 133, .clone = 220, .fork = NO_NUMBER, \
    .vfork = NO_NUMBER

static inline uint32_t field(uint32_t word, unsigned high, unsigned low)
{
    return (word >> low) & (UINT32_MAX >> (31 - (high - low)));
}

static inline int64_t sign_extend(uint64_t value, unsigned width)
{
    return (int64_t)(value << (64 - width)) >> (64 - width);
}

static inline int64_t signed_field(uint32_t word, unsigned high, unsigned low)
{
    return sign_extend(field(word, high, low), high - low + 1);
}

/* A field of five bits that names a register, where number 0 reads as zero. */
static inline int register_at(uint32_t word, unsigned low)
{
    int number = (int)field(word, low + 4, low);
    return number ? number : NO_REGISTER;
}

static inline void may_write(struct instruction *out, int index)
{
    if (index != NO_REGISTER)
        out->writes |= REGISTER_BIT(index);
}

static inline void is_unknown(struct instruction *out)
{
    out->class = INSTRUCTION_UNKNOWN;
}

static inline void goes_to(struct instruction *out, enum instruction_class class, int64_t distance)
{
    out->class = class;
    out->direct = true;
    out->target = out->address + distance;
}

static inline void may_branch(struct instruction *out, int64_t distance)
{
    goes_to(out, INSTRUCTION_BRANCH, distance);
    out->conditional = true;
}

static inline void goes_through(struct instruction *out, enum instruction_class class, int link)
{
    out->class = class;
    out->link = (int8_t)link;
}

static inline void finds_target(struct instruction *out, int base, int64_t offset)
{
    out->target_base = (int8_t)base;
    out->target = (uint64_t)offset;
}

static inline void adds(struct instruction *out, int destination, int source, int64_t addend)
{
    out->sum = (struct sum){(int8_t)destination, (int8_t)source, NO_REGISTER, 1, addend};
}

static inline void combines(struct instruction *out, int destination, int source, int index,
                            int scale)
{
    out->sum = (struct sum){(int8_t)destination, (int8_t)source, (int8_t)index, (int8_t)scale, 0};
}

static inline void computes(struct instruction *out, enum operation operation, int destination,
                            int source, int index, int64_t operand)
{
    out->formula = (struct formula){operation, (int8_t)destination, (int8_t)source, (int8_t)index,
                                    (int32_t)operand};
}

static inline void compares(struct instruction *out, int left, int right)
{
    computes(out, OPERATION_COMPARE, NO_REGISTER, left, right, 0);
}

static inline void loads_literal(struct instruction *out, int destination, int size,
                                 int64_t distance)
{
    computes(out, OPERATION_LITERAL, destination, NO_REGISTER, size, distance);
}

static inline void accesses(struct instruction *out, bool store, int base, int64_t offset)
{
    out->transfer.store = store;
    out->transfer.base = (int8_t)base;
    out->transfer.offset = (int32_t)offset;
}

static inline void accesses_indexed(struct instruction *out, bool store, int base, int index,
                                    unsigned scale)
{
    accesses(out, store, base, 0);
    out->transfer.index = (int8_t)index;
    out->transfer.scale = (uint8_t)scale;
}

static inline void stores_somewhere(struct instruction *out)
{
    out->transfer.store = out->transfer.unlocated = true;
}

static inline void also_transfers(struct instruction *out, int index)
{
    out->transfer.registers[out->transfer.count++] = (int8_t)index;
}

static inline void transfers(struct instruction *out, bool store, int index, int base,
                             int64_t offset)
{
    accesses(out, store, base, offset);
    also_transfers(out, index);
}

/* Names a floating-point or vector register that it moves, and that calls preserve. */
static inline void moves_preserved(struct instruction *out, const char *bank, int number)
{
    struct transfer *transfer = &out->transfer;
    memcpy(transfer->bank, bank, strlen(bank) + 1);
    transfer->preserved[transfer->preserved[0] != NO_REGISTER] = (int8_t)number;
}
