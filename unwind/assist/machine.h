/*
 * Runs instructions for their effect on a frame: moves, sums, and loads and stores of whole
 * registers. Whatever else an instruction writes becomes unknown. Memory is never changed.
 */
#pragma once

#include "unwind/assist/program.h"

/* How a value follows from the registers that the machine started with. */
enum origin {
    ORIGIN_OTHER,
    ORIGIN_CONSTANT,
    ORIGIN_REGISTER, /* root + offset */
    ORIGIN_SLOT,     /* the word at root + offset */
};

struct value {
    uint64_t number; /* if `known` */
    int64_t offset;
    enum origin origin;
    int8_t root;
    bool known;
    bool foreign; /* it came from memory that is neither sp's frame nor a back chain */
};

#define MAX_STORES 64

struct machine {
    const struct arch *arch;
    const struct sw_walk *memory; /* NULL if only its own stores can be loaded */
    int *reads_left;
    uint64_t pc;
    bool called;   /* it has passed over a call */
    bool released; /* its last change of sp raised it */
    struct value registers[MAX_REGISTERS];
    unsigned store_count;
    struct store {
        struct value address, value;
    } stores[MAX_STORES];
};

void machine_start(struct machine *machine, const struct arch *arch, const struct frame *frame,
                   const struct sw_walk *memory, int *reads_left);
/* Applies an instruction and moves to the one after it. Control flow is for the caller. */
void machine_execute(struct machine *machine, const struct instruction *instruction);
/* Forgets what a function that obeys the ABI may change. */
void machine_pass_call(struct machine *machine);

struct value machine_add(const struct machine *machine, struct value value, int64_t addend);
struct value machine_load(const struct machine *machine, struct value address);

/* Says whether a value is what a register held at the start. */
static inline bool value_is_initial(struct value value, int index)
{
    return value.origin == ORIGIN_REGISTER && value.root == index && value.offset == 0;
}
