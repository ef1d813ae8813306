/*
 * @purpose A virtual call through a second base passes through a thunk that adjusts `this`.
 * @tags calls tail-call c++
 * @skip[csky] set-up builds csky's GCC for C only
 * @profiles O0 O2 fp Os clang clang-22
 */
#include "case.h"

struct first_base {
    virtual long first() = 0;
};

struct second_base {
    virtual long second() = 0;
};

static DISTINCT long twice(long value)
{
    return 2 * value;
}

struct derived final : first_base, second_base {
    long value = 3;
    DISTINCT long first() override
    {
        return value;
    }
    DISTINCT long second() override
    {
        return OPAQUE(twice(value)) + 1;
    }
};

static DISTINCT long call_second(second_base *object)
{
    return OPAQUE(OPAQUE(object)->second());
}

int main()
{
    derived object;
    return call_second(&object) != 7;
}
