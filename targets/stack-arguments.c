/*
 * @purpose Arguments overflow onto the stack, and a structure is split between it and registers.
 * @tags frames arguments
 */
#include "case.h"

struct pair {
    long first, second;
};

static DISTINCT long add_pair(const struct pair *pair)
{
    return pair->first + pair->second;
}

/* The pair starts in the last argument register: the fourth on csky, the eighth elsewhere. */
static DISTINCT long after_three(long one, long two, long three, struct pair pair)
{
    return one + two + three + OPAQUE(add_pair(&pair));
}

static DISTINCT long after_seven(long one, long two, long three, long four, long five, long six,
                                 long seven, struct pair pair, long last)
{
    long below = after_three(one, two, three, pair);
    return below + four + five + six + seven + last + OPAQUE(add_pair(&pair));
}

int main(void)
{
    return after_seven(1, 2, 3, 4, 5, 6, 7, (struct pair){8, 9}, 10) != 72;
}
