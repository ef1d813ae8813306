/*
 * @purpose Two coroutines in the same function switch to each other, so only their stacks differ.
 * @tags coroutine stacks
 * @profiles O0 O2 fp static
 * @since 2
 */
#include "coroutine.h"

static struct coroutine players[2];
static ucontext_t referee;
static volatile int turns;

static DISTINCT void pass(void)
{
    int turn = turns++;
    swapcontext(&players[turn % 2].context, &players[(turn + 1) % 2].context);
    ESCAPE(players);
}

static COROUTINE void play(void)
{
    while (turns < 4)
        pass();
}

int main(void)
{
    prepare_coroutine(&players[0], play, &referee);
    prepare_coroutine(&players[1], play, &referee);
    swapcontext(&referee, &players[0].context);
    return turns != 4;
}
