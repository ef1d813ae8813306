/*
 * @purpose Functions that never return have no epilogue, and need not save what they overwrite.
 * @tags calls noreturn
 */
#include "case.h"

#include <unistd.h>

static DISTINCT long identity(long value)
{
    return value;
}

static DISTINCT _Noreturn void finish(long status)
{
    long kept = identity(status);
    _exit((int)(kept + identity(kept)));
}

static DISTINCT _Noreturn void fail(long status)
{
    finish(status - 1);
}

int main(void)
{
    fail(identity(1));
}
