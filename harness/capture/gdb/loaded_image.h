/* An ELF file that no path leads to, such as a memfd, put together from the guest's memory. */
#pragma once

#include "harness/capture/gdb/memory_map.h"

/*
 * It has the file's segments, and so its .eh_frame and its dynamic symbols, but no sections.
 * Returns NULL unless the mapping is of an ELF file.
 */
GString *loaded_image(const struct memory_map *map, const struct mapping *mapping);
