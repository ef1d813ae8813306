/*
 * One descriptor for each instruction set. Nothing outside arch/ knows which one it is serving.
 *
 * To port stepwind, write arch/NAME.c with a `struct arch` and add it to the table in arch.c.
 * docs/porting.md has the rest of the checklist.
 */
#pragma once

#include "arch/instruction.h"

#include <stddef.h>
#include <string.h>

#define MAX_REGISTERS 40
#define NO_NUMBER (-1)
#define SYSCALL_ARGUMENTS 6

struct arch_register {
    const char *name;      /* as disassembly shows it */
    const char *gdb_name;  /* in gdb's target description; NULL if user mode can't see it */
    const char *perf_name; /* the end of its name in asm/perf_regs.h; NULL if perf lacks it */
    int perf;
    int dwarf;
    int libunwind;
};

/* How the kernel's walk makes sure that it moves up the stack. */
enum record_progress {
    PROGRESS_UNCHECKED,
    PROGRESS_BEFORE_REPORTING,
    PROGRESS_AFTER_REPORTING,
};

/* The frame record that the kernel's perf_callchain_user() follows. */
struct frame_record {
    int pointer;        /* the register that leads to the first record */
    int previous;       /* offset from the pointer to the next pointer */
    int return_address; /* offset from the pointer */
    unsigned alignment;
    enum record_progress progress;
    bool link_first;      /* the live link register replaces the first return address */
    bool first_unchecked; /* the first pointer may be null or misaligned */
    bool stops_at_zero;   /* a zero return address ends the walk */
    bool back_chain;      /* a return address lies in the caller's record, not the function's */
};

/* Linux's rt_sigframe, as offsets from the handler's first sp. */
struct signal_frame {
    const char *layout; /* named in recordings */
    int ucontext;
    int registers; /* words, in the order of the register table */
    int pc;
    int saved_count;
    int minimum_size;
    /* Only where the kernel's walk crosses signal frames: what it checks to recognise one. */
    int info_pointer;
    int info;
    int walked_size;
};

struct syscall_abi {
    int number;
    int arguments[SYSCALL_ARGUMENTS];
    int result;
    int rt_sigreturn, execve, execveat, mmap, munmap, mremap;
    /* Only where a failure sets a flag, and the result is then the errno itself. */
    int error_register;
    uint64_t error_mask;
};

struct arch {
    const char *name;
    const char *const *aliases; /* ends with NULL */
    uint16_t elf_machine;
    uint8_t word_size;
    bool big_endian;
    bool unpackaged; /* no distribution has a compiler for it */
    /* Says why a file with these e_flags can't be served, or returns NULL. Optional. */
    const char *(*refuse_flags)(uint32_t flags);

    /* In perf_regs order, then the extras. Recordings rely on it: only ever append. */
    const struct arch_register *registers;
    int register_count;
    int pc, sp, fp, link;
    int pac_mask; /* the bits of a return address that hold its signature, or NO_REGISTER */
    uint64_t callee_saved;

    unsigned red_zone;     /* bytes below sp that a function may use */
    unsigned linkage_area; /* bytes of its caller's frame where a function may save registers */
    unsigned plt_header_size;
    /* Whether a pointer to a function leads to a descriptor, given e_flags. Optional. */
    bool (*uses_descriptors)(uint32_t flags);
    /* The distance from a function to its second entry, given st_other. Optional. */
    unsigned (*local_entry)(unsigned char other);

    struct frame_record frame_record;
    struct signal_frame signal_frame;
    struct syscall_abi syscall;

    unsigned instruction_alignment;
    /* The size of the instruction that starts with these `instruction_alignment` bytes. */
    unsigned (*instruction_size)(const struct arch *arch, const uint8_t *bytes);
    /* Fills in an instruction that arrives plain, with only its address and size set. */
    void (*decode)(const struct arch *arch, const uint8_t *bytes, struct instruction *out);
};

/* Ends with NULL. */
extern const struct arch *const architectures[];

/* Accepts any alias or GNU triplet, in any letter case. Returns NULL for anything else. */
const struct arch *arch_by_name(const char *name);
const struct arch *arch_by_elf(uint16_t machine, unsigned word_size, bool big_endian);

int arch_register_by_dwarf(const struct arch *arch, int dwarf);

/* Where a signal frame saves a register, or -1. */
int arch_signal_slot(const struct arch *arch, int index);

/* Returns false if `available` bytes don't hold a whole instruction. */
bool arch_decode(const struct arch *arch, uint64_t address, const uint8_t *bytes, size_t available,
                 struct instruction *out);

/* An unsigned integer of 2, 4 or 8 bytes in the target's byte order. */
static inline uint64_t arch_integer(const struct arch *arch, const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    if (size == sizeof(value))
        memcpy(&value, bytes, sizeof(value));
    else
        memcpy(&value, bytes, size);
    if (arch->big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__))
        value = __builtin_bswap64(value);
    return arch->big_endian ? value >> (64 - 8 * size) : value;
}

/* Wraps a computed value as the target's registers would. */
static inline uint64_t arch_wrap(const struct arch *arch, uint64_t value)
{
    return arch->word_size == 4 ? (uint32_t)value : value;
}
