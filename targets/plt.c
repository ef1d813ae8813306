/*
 * @purpose Calls to libc pass through stubs that the linker writes, often with no CFI.
 * @tags calls plt
 */
#include "case.h"

#include <stdlib.h>
#include <string.h>

static DISTINCT long parse(const char *text)
{
    long number = strtol(text, NULL, 10);
    return number + (long)strlen(text);
}

int main(void)
{
    static const char text[16] __attribute__((aligned(16))) = "42";
    return parse(text) != 44;
}
