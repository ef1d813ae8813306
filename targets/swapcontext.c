/*
 * @purpose A coroutine yields from inside a call, is resumed, and returns through its link.
 * @tags coroutine stacks
 * @since 2
 */
#include "coroutine.h"

static struct coroutine generator;
static ucontext_t consumer;
static volatile long yielded;

static DISTINCT void yield(long value)
{
    yielded = value;
    swapcontext(&generator.context, &consumer);
    yielded = 0;
}

static COROUTINE void generate(void)
{
    yield(1);
    yield(2);
    yielded = 3;
}

static DISTINCT long next(void)
{
    swapcontext(&consumer, &generator.context);
    return yielded;
}

int main(void)
{
    prepare_coroutine(&generator, generate, &consumer);
    for (long expected = 1; expected <= 3; expected++)
        if (next() != expected)
            return 1;
    return 0;
}
