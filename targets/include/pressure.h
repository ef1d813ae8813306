/* More live values than there are registers, so that every callee-saved one is used. */
#pragma once

#include "case.h"

#define LIVE_VALUES 32

/* clang-format off */
#define EACH_VALUE(apply)                                                           \
    apply(0) apply(1) apply(2) apply(3) apply(4) apply(5) apply(6) apply(7)         \
    apply(8) apply(9) apply(10) apply(11) apply(12) apply(13) apply(14) apply(15)   \
    apply(16) apply(17) apply(18) apply(19) apply(20) apply(21) apply(22) apply(23) \
    apply(24) apply(25) apply(26) apply(27) apply(28) apply(29) apply(30) apply(31)
/* clang-format on */

#define TAKE_VALUE(index) __typeof__(cells[0] + 0) value##index = cells[index];
#define RETURN_VALUE(index) cells[index] = value##index;

/* Both use `cells`, a volatile array of LIVE_VALUES elements. What lies between can't change it. */
#define TAKE_VALUES EACH_VALUE(TAKE_VALUE)
#define RETURN_VALUES EACH_VALUE(RETURN_VALUE)
