/*
 * AArch64.
 *
 * Register number 31 is sp in some encodings and zero in the others. With pointer authentication
 * a saved return address carries a signature in its top bits, which an unwinder must clear with a
 * mask that only the kernel knows: perf doesn't record it, so it is an extra register here. With
 * SVE a frame's size can depend on the vector length, which CFI reads as the pseudo-register VG.
 * The frame record may lie anywhere in the frame, so x29 says nothing about the caller's sp.
 */
#pragma once

#include "arch/decoding.h"

enum {
    X8 = 8,
    X17 = 17,
    X19 = 19,
    FP = 29,
    LR,
    SP,
    PC,
    VG,
    PAC_MASK,
    D8,
    D15 = D8 + 7
};

uint64_t arm64_floats_written(const struct arch *arch, const uint8_t *bytes, unsigned size);
void arm64_decode(const struct arch *arch, const uint8_t *bytes, struct instruction *out);
