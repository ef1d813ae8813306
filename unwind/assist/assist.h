/* The assist layer: what turns libdw, libunwind and fp into libdw+, libunwind+ and fp+. */
#pragma once

#include "unwind/unwinder.h"

struct assist {
    struct sw_unwinder unwinder; /* the assisted one */
    const struct sw_unwinder *back_end;
};

/* For a back end that reads CFI. */
struct assist assist_library(const struct sw_unwinder *back_end);
/* For one that follows frame records as the kernel does. */
struct assist assist_frame_pointers(const struct sw_unwinder *back_end);
