/* Each file of tests/unit/ is a program of its own, and main.c runs the suite that it defines. */
#pragma once

#include <check.h>

Suite *test_suite(void);
