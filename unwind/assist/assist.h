/* The assist layer: what turns libdw, libunwind and fp into libdw+, libunwind+ and fp+. */
#pragma once

#include "unwind/unwinder.h"

struct assist {
    struct sw_unwinder unwinder; /* the assisted one */
    const struct sw_unwinder *back_end;
    bool reads_cfi; /* or else it follows frame records, as the kernel does */
};

struct assist assist_back_end(const struct sw_unwinder *back_end, bool reads_cfi);
