/*
 * @purpose Every callee-saved register has another value in each frame, across a signal frame too.
 * @tags registers signal
 * @profiles O2
 * @since 2
 */
#include "pressure.h"
#include "signals.h"

enum {
    LEVELS = 3
};

static volatile long integers[LEVELS][LIVE_VALUES];
static volatile double reals[LEVELS][LIVE_VALUES];
static volatile int handled;

BEFORE_WINDOW void fill(void)
{
    for (int level = 0; level < LEVELS; level++) {
        for (int i = 0; i < LIVE_VALUES; i++) {
            integers[level][i] = 1000 * (level + 1) + i;
            reals[level][i] = 1000 * (level + 1) + i + 0.5;
        }
    }
}

#define HOLDING(values, statement)                \
    do {                                          \
        __typeof__(&(values)[0]) cells = values;  \
        TAKE_VALUES statement;                    \
        RETURN_VALUES                             \
    } while (0)
#ifdef __csky__ /* It has no floating-point registers. */
#define CROWDED(level, statement) HOLDING(integers[level], statement)
#else
#define CROWDED(level, statement) HOLDING(integers[level], HOLDING(reals[level], statement))
#endif

static DISTINCT void leaf(void)
{
    handled++;
}

static DISTINCT void handler(HANDLER_PARAMETERS)
{
    CROWDED(2, leaf());
}

static DISTINCT void interrupted(void)
{
    CROWDED(1, signal_here(SIGUSR1));
}

static DISTINCT void outer(void)
{
    CROWDED(0, interrupted());
}

int main(void)
{
    handle_signal(SIGUSR1, handler, 0);
    outer();
    return handled != 1;
}
