/*
 * @purpose The .eh_frame_hdr has no search table, as when the linker can't parse some FDE.
 * @tags assembly cfi dwarf
 * @script own-tables.ld
 * @cflags -g0 -static -no-pie -nostdlib -Wl,--traditional-format,--no-relax,--build-id=none
 * @profiles O2
 * @since 2
 */
#define SEARCH_TABLE BYTE(DW_EH_PE_omit) BYTE(DW_EH_PE_omit) TABLES_POINTER
#define SEARCH_ENTRY(code, entry) ""
#include "own-tables.h"

/* clang-format off */
__asm__(PROGRAM(
    FUNCTION(first, USUAL_CODE)
    FUNCTION(second, USUAL_CODE)));
/* clang-format on */
