/* Recognises a signal trampoline by what it does, since it often has no name and no CFI. */
#pragma once

#include "arch/arch.h"

#define MAX_TRAMPOLINE_SIZE 16

/*
 * Says whether the code loads the number of rt_sigreturn and makes the system call, perhaps after
 * adjusting sp. If so, returns its size; otherwise 0.
 */
static inline size_t trampoline_size(const struct arch *arch, const uint8_t *code, size_t available)
{
    bool loaded = false;
    struct instruction step;
    for (size_t size = 0; size < MAX_TRAMPOLINE_SIZE; size += step.size) {
        if (!arch_decode(arch, 0, code + size, available - size, &step))
            return 0;
        if (step.class == INSTRUCTION_SYSCALL)
            return loaded ? size + step.size : 0;
        const struct sum *sum = &step.sum;
        if (step.class != INSTRUCTION_PLAIN || step.transfer.count || sum->index != NO_REGISTER)
            return 0;
        if (sum->destination == arch->syscall.number && sum->source == NO_REGISTER)
            loaded = sum->addend == arch->syscall.rt_sigreturn;
        else if (size > 0 || sum->destination != arch->sp || sum->source != arch->sp)
            return 0;
    }
    return 0;
}
