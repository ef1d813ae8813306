/* CROWDED(level, statement) keeps that level's own values in every callee-saved register. */
#pragma once

#include "pressure.h"

enum {
    LEVELS = 3
};

static volatile long integers[LEVELS][LIVE_VALUES];
static volatile double reals[LEVELS][LIVE_VALUES];

BEFORE_WINDOW void fill(void)
{
    for (int level = 0; level < LEVELS; level++) {
        for (int i = 0; i < LIVE_VALUES; i++) {
            integers[level][i] = 1000 * (level + 1) + i;
            reals[level][i] = 1000 * (level + 1) + i + 0.5;
        }
    }
}

#define HOLDING(values, statement)               \
    do {                                         \
        __typeof__(&(values)[0]) cells = values; \
        TAKE_VALUES statement;                   \
        RETURN_VALUES                            \
    } while (0)
#ifdef __csky__ /* It has no floating-point registers. */
#define CROWDED(level, statement) HOLDING(integers[level], statement)
#else
#define CROWDED(level, statement) HOLDING(integers[level], HOLDING(reals[level], statement))
#endif
