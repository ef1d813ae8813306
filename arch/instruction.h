/* What one machine instruction means to control flow and to the stack. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Registers are named by their index in the architecture's table, and sets of them by masks. */
#define NO_REGISTER (-1)
#define REGISTER_BIT(index) (UINT64_C(1) << (index))
#define REGISTER_SPAN(first, last) (REGISTER_BIT((last) + 1) - REGISTER_BIT(first))
#define ALL_REGISTERS UINT64_MAX
#define FOR_EACH_REGISTER(index, mask)                                    \
    for (uint64_t index##_rest = (mask), index;                           \
         index##_rest && ((index) = __builtin_ctzll(index##_rest), true); \
         index##_rest &= index##_rest - 1)

#define MAX_INSTRUCTION_SIZE 8
#define MAX_TRANSFERRED 32
#define MAX_STORE_SIZE 64 /* of a store that is neither a list of registers nor a `bulk_store` */

enum instruction_class {
    INSTRUCTION_PLAIN,
    INSTRUCTION_BRANCH, /* to a target in the instruction, even if it links only to read the pc */
    INSTRUCTION_JUMP,   /* to a computed target */
    INSTRUCTION_CALL,
    INSTRUCTION_RETURN,
    INSTRUCTION_SYSCALL,
    INSTRUCTION_TRAP,    /* always raises a signal */
    INSTRUCTION_UNKNOWN, /* reserved or custom: it may write anything, and go anywhere */
};

/* How much of an index register counts. */
enum index_form {
    INDEX_WHOLE,
    INDEX_UNSIGNED_32,
    INDEX_SIGNED_32,
};

/*
 * A load or a store at base + index * scale + offset, where a term may be NO_REGISTER. Every store
 * is described. A load is described only if it may restore a register.
 */
struct transfer {
    bool store;
    bool unlocated; /* a store whose address isn't decoded */
    int8_t base, index;
    uint8_t scale;
    uint8_t index_form;
    int32_t offset;

    /* Whole general registers, in consecutive words, with no index. Unwinding follows these. */
    uint8_t count;
    int8_t registers[MAX_TRANSFERRED]; /* NO_REGISTER for a zero register */

    /* The architecture's `saved_floats` that it moves whole, or 0. A pair's second is further on.
     */
    int8_t floats[2];
    uint8_t float_distance;

    /* What else it moves, for a reader of disassembly. */
    int8_t other_general; /* a general register that is moved in part, or with an index */
    char bank[3];         /* the prefix of floating-point or vector registers, such as "fs" */
    int8_t preserved[2];  /* the numbers in that bank of those that calls preserve */
};

#define NO_TRANSFER                                  \
    ((struct transfer){.base = NO_REGISTER,          \
                       .index = NO_REGISTER,         \
                       .other_general = NO_REGISTER, \
                       .preserved = {NO_REGISTER, NO_REGISTER}})

/*
 * destination = source + index * scale + addend, computed after any transfer. It describes moves,
 * constants, additions and the update of a base register. A term may be NO_REGISTER.
 */
struct sum {
    int8_t destination;
    int8_t source;
    int8_t index;
    int8_t scale; /* 1 or -1 */
    int64_t addend;
};

/* What code analysis follows besides a `struct sum`. A register may be NO_REGISTER. */
enum operation {
    OPERATION_NONE,
    OPERATION_ADD_32,   /* source + operand, in 32 bits with the sign extended */
    OPERATION_OR,       /* source | operand */
    OPERATION_INSERT,   /* the operand's low 16 bits, at the position that its other bits give */
    OPERATION_ROTATE,   /* 32 bits, to the left by the operand */
    OPERATION_SCALE,    /* source * operand + index */
    OPERATION_MULTIPLY, /* source * index */
    OPERATION_VECTORS,  /* source + operand times the architecture's `vector_length` */
    OPERATION_ADDRESS,  /* the instruction's own address + operand */
    OPERATION_LITERAL,  /* the `index` bytes at that address, which are therefore data */
    OPERATION_SIGN,     /* the destination gets a signature */
    OPERATION_UNSIGN,   /* it loses one */
    OPERATION_COMPARE,  /* source with index, for the branch that has an `equality` */
};

struct formula {
    uint8_t operation;
    int8_t destination, source, index;
    int32_t operand;
};

enum equality {
    EQUALITY_UNTESTED,
    TAKEN_IF_EQUAL,
    TAKEN_IF_UNEQUAL,
};

/* Capture copies one of these at every step, so keep it small. */
struct instruction {
    uint64_t address;
    uint64_t target; /* if `direct`; or else what is added to `target_base` */
    uint64_t writes; /* never fewer than the registers that it can change, the pc aside */
    enum instruction_class class;
    uint8_t size;
    /* Where a call or a system call leaves its return address, or a jump finds its target. */
    int8_t link;
    int8_t target_base; /* the register that a computed target comes from; only with `lacks_step` */
    bool direct;
    bool conditional;
    bool assigns_sp;      /* sets sp from memory or another register, and not by adjusting it */
    bool bulk_store;      /* writes memory in a way that QEMU doesn't report to plugins */
    bool load_exclusive;  /* opens a sequence that fails if it is single-stepped */
    bool store_exclusive; /* closes one */
    bool vague;           /* `writes` may name a general register that it leaves alone */
    uint8_t equality;
    int8_t float_result; /* one of the `saved_floats` that it surely changes, or 0 */
    struct transfer transfer;
    struct sum sum;
    struct formula formula;
};

static inline uint64_t instruction_end(const struct instruction *instruction)
{
    return instruction->address + instruction->size;
}
