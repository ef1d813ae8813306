/*
 * @purpose pthread_once and a recursive tree walk in libc each call back into the program.
 * @tags calls callback libc
 */
#include "case.h"

#include <pthread.h>
#include <search.h>

static const long keys[] = {2, 1, 4};
static void *tree;
static volatile long sum;

static DISTINCT int compare(const void *left, const void *right)
{
    return (int)(*(const long *)left - *(const long *)right);
}

BEFORE_WINDOW void plant(void)
{
    for (unsigned index = 0; index < sizeof keys / sizeof *keys; index++)
        tsearch(&keys[index], &tree, compare);
}

static DISTINCT void visit(const void *node, VISIT order, __attribute__((unused)) int depth)
{
    if (order == leaf || order == postorder)
        sum += **(const long *const *)node;
}

static DISTINCT void walk(void)
{
    twalk(tree, visit);
    ESCAPE(tree);
}

int main(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    return pthread_once(&once, walk) != 0 || sum != 7;
}
