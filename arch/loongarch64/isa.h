/*
 * LoongArch, LA64 with the LP64D ABI.
 *
 * Much like RISC-V: `jirl` is a call, a return or a plain jump according to its registers, PLT
 * stubs link t1 without being calls, perf keeps the pc in place of r0, and the frame record lies
 * just below the frame pointer. Unlike RISC-V, the signal frame keeps r0's slot and puts the pc
 * before it, and the kernel's walk never looks at the live link register.
 */
#pragma once

#include "arch/decoding.h"

enum {
    PC,
    RA,
    SP = 3,
    A0,
    A1,
    A2,
    A3,
    A4,
    A5,
    A7 = 11,
    FP = 22,
    S8 = 31,
    FS0,
    FS7 = FS0 + 7
};

uint64_t loongarch64_floats_written(const struct arch *arch, const uint8_t *bytes, unsigned size);
void loongarch64_decode(const struct arch *arch, const uint8_t *bytes, struct instruction *out);
