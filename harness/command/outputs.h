/* What a command may write to. */
#pragma once

#include "unwind/error.h"

/*
 * Finds out, before any work, whether each path can be written and would lose nothing: an input,
 * another output, a source, or an ELF file that isn't a core. Any path may be NULL. `inputs` ends
 * with NULL, or is NULL.
 */
bool check_outputs(const char *const *paths, size_t count, char *const *inputs, GError **error);

#define CHECK_OUTPUTS(inputs, error, ...)                                                       \
    check_outputs((const char *[]){__VA_ARGS__}, G_N_ELEMENTS(((const char *[]){__VA_ARGS__})), \
                  inputs, error)
