/* Each file of tests/unit/ is a program of its own, and main.c runs the suite that it defines. */
#pragma once

#include <check.h>

/* unwind/error.h has a macro of this name too. */
#undef fail

Suite *test_suite(void);
