/*
 * @purpose The search table of .eh_frame_hdr has 64-bit entries, as a program over 2 GiB needs.
 * @tags assembly cfi dwarf
 * @script own-tables.ld
 * @cflags -g0 -static -no-pie -nostdlib -Wl,--traditional-format,--no-relax,--build-id=none
 * @profiles O2
 * @since 2
 */
/* clang-format off */
#define SEARCH_TABLE                                                  \
    ENCODING(absptr, udata8) ENCODING(datarel, sdata8) TABLES_POINTER \
        BYTES_8((.Lheader_end - . - 8) / 16)
#define SEARCH_ENTRY(code, entry) POINTER(datarel, sdata8, code) POINTER(datarel, sdata8, entry)
#include "own-tables.h"

__asm__(PROGRAM(
    FUNCTION(first, USUAL_CODE)
    FUNCTION(second, USUAL_CODE)));
/* clang-format on */
