/*
 * Runs instructions for their effect on a frame: moves, sums, and loads and stores of whole
 * registers. Values are in terms of the state that it started in, so one run speaks for every
 * execution of a path. Memory is never changed.
 *
 * It takes three things on trust, as compilers do: a callee keeps to the ABI, a store through a
 * pointer that isn't followed misses the saved registers, and a back chain leads to the caller.
 */
#pragma once

#include "unwind/code/program.h"
#include "unwind/code/value.h"

#define MAX_SLOTS_FOLLOWED 64

/* What all the machines of one analysis share. */
struct setting {
    struct program *program;
    uint64_t needed; /* the registers whose first values a caller may need back */
    /* If not NULL, the state at the start, which measures what can't be said in its terms. */
    const struct frame *frame;
    int reads_left;
};

struct machine {
    struct setting *setting;
    const struct arch *arch;
    uint64_t pc;
    bool called;        /* it has passed over a call */
    bool released;      /* its last change of sp raised it */
    bool assumed;       /* its path has a jump whose targets aren't known */
    bool forgot;        /* a needed value was stored where it couldn't follow */
    int8_t compared[2]; /* sp and another register, for the next branch; or NO_REGISTER */
    struct value registers[MAX_REGISTERS];
    unsigned slot_count;
    struct stored {
        struct value address, value;
    } slots[MAX_SLOTS_FOLLOWED];
};

struct setting setting_new(struct program *program, const struct frame *frame);

void machine_start(struct machine *machine, struct setting *setting, uint64_t pc);
void machine_assign(struct machine *to, const struct machine *from);
struct machine *machine_copy(const struct machine *machine);

/* Applies an instruction and moves to the one after it. Control flow is for the caller. */
void machine_execute(struct machine *machine, const struct instruction *instruction);
/* Where a branch, a jump or a call that is about to be executed goes, or 0 if that isn't known. */
uint64_t machine_target(const struct machine *machine, const struct instruction *instruction);
/* If the registers only `may` be written, what they held may still be there. */
void machine_overwrite(struct machine *machine, uint64_t registers, bool may);
/* Learns that the registers in `compared` are equal. Returns false if they can't be. */
bool machine_learn_equal(struct machine *machine);
/* Keeps only what holds in both. Returns true if that changed anything. */
bool machine_join(struct machine *into, const struct machine *other);

struct value machine_load(const struct machine *machine, struct value address);
/* Says whether an address is so far below sp that a signal may overwrite it. */
bool machine_has_freed(const struct machine *machine, struct value address);
/* What a value is in the setting's frame. Returns false if that can't be had. */
bool setting_measure(struct setting *setting, struct value value, uint64_t *number);

static inline bool machine_is_on_stack(const struct machine *machine, struct value value)
{
    return value_is_from(value, machine->arch->sp);
}
