/*
 * @purpose Arithmetic that the CPU lacks calls libgcc, whose routines may have no FDE.
 * @tags calls libgcc
 */
#include "case.h"

#ifdef __SIZEOF_INT128__
typedef unsigned __int128 double_word;
#else
typedef unsigned long long double_word;
#endif

static volatile long double factor = 1.5L;
static volatile double_word dividend = (double_word)21 << 40;
static volatile double_word divisor = (double_word)3 << 40;

static DISTINCT long multiply(void)
{
    return (long)(factor * factor * 4);
}

static DISTINCT long divide(void)
{
    return OPAQUE((long)(dividend / divisor));
}

int main(void)
{
    return multiply() != 9 || divide() != 7;
}
