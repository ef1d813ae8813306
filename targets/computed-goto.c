/*
 * @purpose A frameless interpreter's indirect jumps look just like tail calls.
 * @tags branches leaf
 */
#include "case.h"

enum operation {
    INCREMENT,
    DOUBLE,
    STOP,
};

static DISTINCT long interpret(const enum operation *program)
{
    static const void *const labels[] = {&&increment, &&twice, &&stop};
    long value = 0;
    goto *labels[*program++];
increment:
    value++;
    goto *labels[*program++];
twice:
    value *= 2;
    goto *labels[*program++];
stop:
    return value;
}

int main(void)
{
    static const enum operation program[] = {INCREMENT, DOUBLE, INCREMENT, DOUBLE, STOP};
    return interpret(OPAQUE(&program[0])) != 6;
}
