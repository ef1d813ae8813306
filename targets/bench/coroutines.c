/* A scheduler takes turns among coroutines, which work at several depths and then yield. */
#include "coroutine.h"

#define COROUTINES 16
#define ROUNDS 8
#define TURNS 200

static struct coroutine coroutines[COROUTINES];
static ucontext_t scheduler;
static int running;

static DISTINCT long leaf(long value)
{
    return OPAQUE(value) * 3 + 1;
}

static DISTINCT long work_and_yield(void)
{
    long sum = 0;
    for (long turn = 0; turn < TURNS; turn++)
        sum ^= leaf(turn);
    swapcontext(&coroutines[running].context, &scheduler);
    return sum;
}

static DISTINCT long descend(int depth)
{
    return OPAQUE(depth == 0 ? work_and_yield() : descend(depth - 1));
}

static COROUTINE void serve(void)
{
    for (int round = 0; round < ROUNDS; round++)
        (void)OPAQUE(descend(running % 8));
}

int main(void)
{
    for (int i = 0; i < COROUTINES; i++)
        prepare_coroutine(&coroutines[i], serve, &scheduler);
    /* In one more round, each returns. */
    for (int round = 0; round <= ROUNDS; round++)
        for (running = 0; running < COROUTINES; running++)
            swapcontext(&scheduler, &coroutines[running].context);
    return 0;
}
