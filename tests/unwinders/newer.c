/* An unwinder for an interface that doesn't exist yet. */
#include "unwind/unwinder.h"

const struct sw_unwinder stepwind_unwinder = {.abi = SW_UNWINDER_ABI + 1};
