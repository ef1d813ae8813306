/*
 * @purpose A variadic function spills its argument registers, on some targets above its record.
 * @tags frames arguments
 */
#include "case.h"

#include <stdarg.h>

static DISTINCT long sum_list(int count, va_list terms)
{
    long sum = 0;
    while (count-- > 0)
        sum += va_arg(terms, long);
    return sum;
}

static DISTINCT long sum(int count, ...)
{
    va_list terms;
    va_start(terms, count);
    long result = OPAQUE(sum_list(count, terms));
    va_end(terms);
    return result;
}

int main(void)
{
    return sum(10, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L, 10L) != 55;
}
