/* Results are JSON from the moment that they are judged. docs/formats.md describes the keys. */
#pragma once

#include "unwind/error.h"

#include <jansson.h>
#include <stdint.h>

#define RESULTS_VERSION 1

json_t *results_new(void);
/* Adds another's cells and tools. */
void results_append(json_t *results, const json_t *more);
/* The version may be NULL. */
void results_note_tool(json_t *results, const char *arch, const char *tool, const char *version);

/* Says whether any cell is `fail`, `xpass` or `error`. */
enum status results_status(const json_t *results);
bool write_json(const json_t *json, const char *path, GError **error);

static inline json_t *results_cells(const json_t *results)
{
    return json_object_get(results, "cells");
}

static inline json_t *results_tools(const json_t *results, const char *arch)
{
    return json_object_get(json_object_get(results, "tools_by_arch"), arch);
}

/* A member that is missing reads as "" or 0. */
const char *text_of(const json_t *object, const char *key);
uint64_t number_of(const json_t *object, const char *key);
/* Bytes that aren't UTF-8 are replaced. */
void set_text(json_t *object, const char *key, const char *text);

/* It is neither `skip` nor `error`. */
bool cell_is_judged(const json_t *cell);
bool cell_is_unexpected(const json_t *cell);
/* A share with two decimals, rounded down so that only all of them is 100%. */
char *percentage(uint64_t part, uint64_t whole);
