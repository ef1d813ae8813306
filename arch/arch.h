/*
 * One descriptor for each instruction set. Nothing outside arch/ knows which one it is serving.
 * The checklist for a port stands above `struct arch`.
 */
#pragma once

#include "arch/instruction.h"

#include <stddef.h>
#include <string.h>

struct arch;

#define MAX_REGISTERS 57
#define NO_NUMBER (-1)
#define SYSCALL_ARGUMENTS 6
#define MOVE_SIZE 4
#define CORE_NOTE_WORDS 5
#define CPU_MODEL_SIZE 64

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
    bool kept_by_default; /* optimising compilers make records unless they are told not to */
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
    int rt_sigaction, rt_sigsuspend, clone;
    int fork, vfork; /* NO_NUMBER where there is only clone */
    uint32_t
        instruction; /* the plainest one that makes a system call, as arch_integer() reads it */
    /* Only where a failure sets a flag, and the result is then the errno itself. */
    int error_register;
    uint64_t error_mask;
};

/* A "LINUX" note of a core file, for a register that NT_PRSTATUS lacks. */
struct core_note {
    uint32_t type;
    int index;
    unsigned offset, size, shift; /* the register is this integer of the note, shifted right */
    uint64_t hwcap;               /* the bit of AT_HWCAP without which a debugger ignores it */
    /* Sets the note's first words, and the rest is zero. Returns its size, or 0 to leave it out. */
    size_t (*fill)(uint64_t value, uint64_t words[CORE_NOTE_WORDS]);
};

struct core_layout {
    int words; /* in the elf_gregset_t of NT_PRSTATUS */
    /* The word that holds a register, or -1. Optional where that is its number in perf. */
    int (*slot)(int index);
    const struct core_note *notes;
    int note_count;
};

/* What an ABI adds to DWARF's call frame information. */
struct cfi_dialect {
    uint64_t also_unchanged; /* with no rule, as are the link register and the callee-saved ones */
    int signing_column;      /* says whether the return address is signed; 0 if there is none */
};

/*
 * An extension that gives other meanings to encodings that the base instruction set uses, so that
 * the bytes alone don't say what an instruction does. The CPU decides, and a file says what it
 * needs.
 */
struct extension {
    void (*decode)(const struct arch *arch, const uint8_t *bytes, struct instruction *out);
    const char *cpu;                    /* a value of QEMU's -cpu that has it */
    bool (*is_in_cpu)(const char *cpu); /* given any such value */
    const char *section;                /* where an ELF file says what it was built for */
    bool (*is_in_section)(const void *bytes, size_t size);
};

/* What it takes to run an unwinder on the target itself, as if in the recorded process. */
struct in_process {
    int pc_column; /* a DWARF column for the interrupted pc, which is no general register's */
    /* Only where CFI can read the length of vectors: its register, and a -cpu that has it. */
    int vector_length;
    void (*name_cpu)(uint64_t length, char model[CPU_MODEL_SIZE]);
    /* Only where return addresses can be signed. */
    uint64_t signature_mask;                 /* as QEMU has it */
    uint32_t signature_checks[2];            /* the instructions with which unwinders check one */
    int checked_register;                    /* and what they check */
    bool (*signs_as_usual)(const char *cpu); /* this -cpu signs as QEMU's default does */
};

/*
 * To add an instruction set (docs/porting.md has the sources, the tools and the tests):
 *
 *  1. arch/NAME/isa.h: what is odd about the ABI, and the indexes of the registers.
 *  2. arch/NAME/descriptor.c: the register table and this structure.
 *  3. arch/NAME/decode.c: the one decoder, for capture, stepping, `explain` and code analysis.
 *  4. arch/arch.c: add the descriptor to `architectures`.
 *  5. arch/syscall_table.inc: regenerate it, with `make syscall-table`.
 */
struct arch {
    const char *name;
    const char *const *aliases; /* ends with NULL */
    const char *perf_machine;   /* the name in a perf.data file that every perf knows it by */
    const char *linux_machine;  /* what uname says, where that is another */
    uint16_t elf_machine;
    uint8_t word_size;
    bool big_endian;
    bool unpackaged; /* no distribution has a compiler for it */
    /* Says why a file with these e_flags can't be served, or returns NULL. Optional. */
    const char *(*refuse_flags)(uint32_t flags);

    /* In perf_regs order, then the extras. Recordings rely on it: only ever append. */
    const struct arch_register *registers;
    int register_count;
    int perf_register_count; /* how many Linux puts in every sample */
    int pc, sp, fp, link;
    int pac_mask; /* the bits of a return address that hold its signature, or NO_REGISTER */
    uint64_t callee_saved;
    /* The floating-point registers that calls preserve, of which the table has the low 64 bits. */
    uint64_t saved_floats;
    const char *float_banks; /* the letters that may start their `gdb_name`, if there are several */
    int vector_length;       /* the register by which a frame's size can vary, or 0 */

    unsigned red_zone;     /* bytes below sp that a function may use */
    unsigned linkage_area; /* bytes of its caller's frame where a function may save registers */
    unsigned plt_header_size;
    bool traceback_tables; /* a word of zeros ends a function's code, and data follows it */
    /* Whether a pointer to a function leads to a descriptor, given e_flags. Optional. */
    bool (*uses_descriptors)(uint32_t flags);
    /* The distance from a function to its second entry, given st_other. Optional. */
    unsigned (*local_entry)(unsigned char other);

    struct cfi_dialect cfi;
    struct frame_record frame_record;
    struct signal_frame signal_frame;
    struct syscall_abi syscall;
    struct core_layout core;
    struct in_process in_process;

    unsigned instruction_alignment;
    /* An instruction's size, from its first `instruction_alignment` bytes. Optional if fixed. */
    unsigned (*instruction_size)(const struct arch *arch, const uint8_t *bytes);
    /* Fills in an instruction whose address and size are set, and which so far does nothing. */
    void (*decode)(const struct arch *arch, const uint8_t *bytes, struct instruction *out);
    /* Never fewer than those of `saved_floats` that an instruction can change. Only with those. */
    uint64_t (*floats_written)(const struct arch *arch, const uint8_t *bytes, unsigned size);
    const struct extension *extension; /* optional */
    /*
     * An instruction of MOVE_SIZE bytes that copies a general register, or `error_register`, as
     * arch_integer() reads it. Threads under QEMU's gdb stub wait in code that is made of these.
     */
    uint32_t (*encode_move)(int to, int from);
    /* Only where gdbserver sets none: a trap of `instruction_alignment` bytes, to write to memory.
     */
    uint32_t breakpoint;
    bool lacks_step; /* Linux can't single-step a process, so breakpoints must do that too */
};

/* Ends with NULL. */
extern const struct arch *const architectures[];

static inline const char *arch_machine(const struct arch *arch)
{
    return arch->linux_machine ? arch->linux_machine : arch->perf_machine;
}

/* Accepts any alias or GNU triplet, in any letter case. Returns NULL for anything else. */
const struct arch *arch_by_name(const char *name);
const struct arch *arch_by_elf(uint16_t machine, unsigned word_size, bool big_endian);

int arch_register_by_dwarf(const struct arch *arch, int dwarf);

/* Stubs differ in whether they call a register by its number or by its use. */
int arch_register_by_gdb_name(const struct arch *arch, const char *name);
/* Where a signal frame saves a register, or -1. */
int arch_signal_slot(const struct arch *arch, int index);

/* The word of NT_PRSTATUS that holds a register, or -1. */
int arch_core_slot(const struct arch *arch, int index);

/*
 * Returns false if `available` bytes don't hold a whole instruction. `extended` says that the
 * architecture's `extension` is in force.
 */
bool arch_decode_as(const struct arch *arch, bool extended, uint64_t address, const uint8_t *bytes,
                    size_t available, struct instruction *out);

/* For what no extension changes: the size of an instruction, or the code of a signal trampoline. */
static inline bool arch_decode(const struct arch *arch, uint64_t address, const uint8_t *bytes,
                               size_t available, struct instruction *out)
{
    return arch_decode_as(arch, false, address, bytes, available, out);
}

/*
 * Bytes that take in all that an instruction stores, given the registers before it. Returns how
 * many: perhaps too many, never too few, and 0 if it stores nothing.
 */
uint64_t arch_stored_range(const struct arch *arch, const struct instruction *instruction,
                           const uint64_t *registers, uint64_t *address);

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

static inline void arch_put_integer(const struct arch *arch, uint8_t *bytes, size_t size,
                                    uint64_t value)
{
    for (size_t i = 0; i < size; i++, value >>= 8)
        bytes[arch->big_endian ? size - 1 - i : i] = (uint8_t)value;
}

/* Wraps a computed value as the target's registers would. */
static inline uint64_t arch_wrap(const struct arch *arch, uint64_t value)
{
    return arch->word_size == 4 ? (uint32_t)value : value;
}
