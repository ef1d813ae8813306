/* Merged results, in each format that `report` writes. */
#pragma once

#include "harness/report/headline_text.h"
#include "harness/report/summary.h"
#include "harness/report/table.h"
#include "harness/results/benchmark.h"
#include "harness/results/frame_pointers.h"

void format_junit(GString *out, const struct results *results);
void format_tap(GString *out, const struct results *results);
void format_markdown(GString *out, const struct results *results);
/* `manual` is the URL of the directory that holds the manual's pages. */
void format_html(GString *out, const struct results *results, const char *manual);
/* The heat map alone. */
void format_svg(GString *out, const struct results *results);

/* A benchmark as Markdown, aligned so that it reads in a terminal too. */
void bench_print(GString *out, const struct benchmark *benchmark);
/* The HTML page's blocks, which page/data.js unpacks: `culprits` and `excerpts` on first use. */
void append_page_data(GString *out, const struct results *results);

/* Appends text to XML or HTML, as content or as an attribute's value, on one line. */
void append_markup(GString *out, const char *text);

/* Tables that Markdown and HTML share. */
struct table *walks_table(const struct results *results, const GPtrArray *walks);
struct table *costs_table(const struct results *results, const GPtrArray *costs);
struct table *scores_table(const struct results *results);
struct table *tools_table(const struct results *results);

#define WALKS_CAPTION                                                                             \
    "Mixed builds: the cases have frame pointers (the fp profile), and libc, whose instructions " \
    "are judged too, is not rebuilt. For real programs with everything rebuilt, see stepwind's "  \
    "results/frame-pointers.md. fp is the kernel's walk, and fp+ adds perf's corrections from "   \
    "the link register. All are shares of the same snapshots."
#define COSTS_CAPTION                                                                              \
    "What the fp profile adds in instructions executed and in the program's code, over all the "   \
    "cases and in the median one. Stack bytes are how far above sp libdw reads in an exact walk: " \
    "the median of the cases' means, and the most of any walk. perf copies 8 KiB by default."
#define SCORES_CAPTION                                                                           \
    "Scored apart from exactness: the share of the callers found that have the true sp and all " \
    "the true callee-saved registers, and how walks end. A silently wrong walk stops short or "  \
    "astray as if all were well. A dash is for what the unwinder doesn't set out to recover."
