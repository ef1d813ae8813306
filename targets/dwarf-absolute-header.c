/*
 * @purpose The fields of .eh_frame_hdr are absolute words, and FDEs have odd padding.
 * @tags assembly cfi dwarf
 * @script own-tables.ld
 * @cflags -g0 -static -no-pie -nostdlib -Wl,--traditional-format,--no-relax,--build-id=none
 * @profiles O2
 * @since 2
 */
/* clang-format off */
#define SEARCH_TABLE                                                  \
    ENCODING(absptr, absptr) ENCODING(absptr, absptr) TABLES_POINTER \
        WORD((.Lheader_end - .) / __SIZEOF_POINTER__ / 2)
#define SEARCH_ENTRY(code, entry) WORD(code) WORD(entry)
#include "own-tables.h"

__asm__(PROGRAM(
    FUNCTION(first, USUAL_CODE)
    /* Its FDE ends with its augmentation's data, and has not even a nop. */
    FUNCTION_WITH(no_instructions, 32, CIE("zRX", BLOCK(ENCODING(pcrel, sdata4))),
                  RANGE(pcrel, sdata4) BLOCK(".skip 7\n"), ADD(ARGUMENT, ARGUMENT, 1) RETURN)
    /* After a 64-bit length, the address is not aligned by itself. */
    FUNCTION_WITH(address_padded, 64, CIE("zR", BLOCK(ENCODING(aligned, absptr))),
                  WORD_ALIGNMENT RANGE(absptr, absptr) BLOCK(""), USUAL_CODE)));
/* clang-format on */
