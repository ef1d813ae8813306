#pragma once

#include "harness/results/benchmark.h"

/* Markdown, aligned so that it reads in a terminal too: a table for each workload. */
void bench_print(GString *out, const struct benchmark *benchmark);
