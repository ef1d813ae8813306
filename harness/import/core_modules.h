/* Finds out what code a dumped process had mapped. */
#pragma once

#include "harness/import/core_file.h"
#include "harness/import/sink.h"

/* Returns its mappings, as mappings.h has them. */
GArray *core_mappings(const struct core_file *core, struct sink *sink);
