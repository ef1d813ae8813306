/* The names of each target's system calls and errors, from its kernel's headers. */
#pragma once

#include "arch/arch.h"

/* How a parameter is best shown. Capitals are as wide as a register. */
enum parameter_form {
    FORM_INT = 'd',
    FORM_UNSIGNED = 'u',
    FORM_FLAGS = 'x',
    FORM_MODE = 'o',
    FORM_LONG = 'D',
    FORM_SIZE = 'U',
    FORM_WORD = 'X',
    FORM_64_BITS = 'q', /* two registers on a 32-bit target */
    FORM_STRING = 's',
    FORM_BUFFER = 'b', /* the next parameter is its size */
};

struct syscall {
    const char *name;
    const char *parameters; /* as in "fd:d buf:b count:U", or NULL if Linux doesn't implement it */
};

/* Both return NULL for a number that the target's headers lack. */
const struct syscall *syscall_by_number(const struct arch *arch, uint64_t number);
const char *errno_name(const struct arch *arch, uint64_t number);
