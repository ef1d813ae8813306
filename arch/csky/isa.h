/*
 * C-SKY, ABIv2 with soft float, little-endian: the one 32-bit target.
 *
 * ABIv1 has the same e_machine but other instructions and register numbers, so e_flags decides.
 * perf and the signal frame follow pt_regs, which starts with tls, lr, pc, sr and sp, so that no
 * register's index is its number. A 32-bit instruction is two halfwords, the upper one first.
 * `pop` restores registers and returns in one step, to the lr that it has just loaded. The kernel
 * walks frame records that only the vendor's GCC builds: upstream's points r8 at a save area.
 */
#pragma once

#include "arch/decoding.h"

enum {
    TLS,
    LR,
    PC,
    SR,
    SP,
    ORIG_A0,
    R0,
    R4 = R0 + 4,
    R7 = R0 + 7,
    R8,
    R11 = R0 + 11,
    R16 = R0 + 14,
    R17,
    GB = R16 + 12,
    HI = R16 + 15,
    LO,
    DCSR
};

unsigned csky_instruction_size(const struct arch *arch, const uint8_t *bytes);
void csky_decode(const struct arch *arch, const uint8_t *bytes, struct instruction *out);
