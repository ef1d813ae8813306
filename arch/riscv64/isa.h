/*
 * RISC-V, RV64GC with the LP64D ABI.
 *
 * There is no call instruction, only jumps that link, and convention tells them apart. Linking
 * ra is a call, and so is linking t0, which the -msave-restore helpers use so as to leave ra
 * alone. Linking anything else is not: every PLT stub ends in `jalr t1, t3` to tell the resolver
 * which stub it was. x0 is always zero, so perf and the signal frame keep the pc in its place.
 * The frame pointer holds the caller's sp, and the frame record lies just below it.
 */
#pragma once

#include "arch/decoding.h"

enum {
    PC,
    RA,
    SP,
    T0 = 5,
    S0 = 8,
    S1,
    A0,
    A1,
    A2,
    A3,
    A4,
    A5,
    A7 = 17,
    S2,
    S11 = 27,
    VLENB = 32,
    FS0,
    FS2 = FS0 + 2,
    FS11 = FS0 + 11
};

extern const struct extension riscv64_zcm;

unsigned riscv64_instruction_size(const struct arch *arch, const uint8_t *bytes);
uint64_t riscv64_floats_written(const struct arch *arch, const uint8_t *bytes, unsigned size);
void riscv64_decode(const struct arch *arch, const uint8_t *bytes, struct instruction *out);
