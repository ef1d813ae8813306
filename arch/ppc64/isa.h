/*
 * 64-bit PowerPC: big-endian with the ELFv1 ABI, and little-endian with ELFv2.
 *
 * There is no frame pointer to follow. Every frame starts with a back chain to the one before,
 * stored by the instruction that moves sp, and a function saves its return address in its
 * caller's frame, by way of r0, because the link register can't be stored directly. A function
 * may use 288 bytes below sp, so registers are often saved outside what perf copies.
 * `bcl 20,31` links only to read the pc. In ELFv1 a function's symbol names a descriptor in .opd
 * and not its code; in ELFv2 a function has a second entry, for callers that share its TOC.
 */
#pragma once

#include "arch/decoding.h"

enum {
    R0,
    SP,
    R3 = 3,
    R14 = 14,
    R31 = 31,
    NIP,
    MSR,
    ORIG_R3,
    CTR,
    LR,
    XER,
    CR,
    F14,
    F31 = F14 + 17
};

unsigned ppc64_instruction_size(const struct arch *arch, const uint8_t *bytes);
uint64_t ppc64_floats_written(const struct arch *arch, const uint8_t *bytes, unsigned size);
void ppc64_decode(const struct arch *arch, const uint8_t *bytes, struct instruction *out);
