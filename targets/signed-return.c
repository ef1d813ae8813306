/*
 * @purpose One chain has return addresses signed with the A key, with the B key, and not at all.
 * @tags frames pointer-authentication
 * @only[arm64] no other target signs return addresses
 */
#include "case.h"

#define PROTECTED(kind) __attribute__((target("branch-protection=" kind)))

static DISTINCT PROTECTED("pac-ret+leaf") long signed_leaf(long value)
{
    return value + 1;
}

static DISTINCT PROTECTED("pac-ret+b-key") long with_b_key(long value)
{
    return OPAQUE(signed_leaf(value)) + 1;
}

static DISTINCT PROTECTED("none") long with_no_key(long value)
{
    return OPAQUE(with_b_key(value)) + 1;
}

static DISTINCT PROTECTED("pac-ret") long with_a_key(long value)
{
    return OPAQUE(with_no_key(value)) + 1;
}

int main(void)
{
    return with_a_key(3) != 7;
}
