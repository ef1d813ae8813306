/*
 * @purpose Addresses in CIEs and FDEs are negative distances in each signed format, or indirect.
 * @tags assembly cfi dwarf
 * @script own-tables.ld
 * @cflags -g0 -static -no-pie -nostdlib -Wl,--traditional-format,--no-relax,--build-id=none
 * @profiles O2
 * @since 2
 */
#include "own-pointers.h"

/* clang-format off */
#define INDIRECT BYTE(DW_EH_PE_indirect | DW_EH_PE_pcrel | DW_EH_PE_sdata4)

__asm__(PROGRAM(
    EACH_FIELD(pcrel, sdata2)
    EACH_FIELD(pcrel, sdata4)
    EACH_FIELD(pcrel, sdata8)
    EACH_FIELD(pcrel, sleb128)
    EACH_FIELD(pcrel, absptr)

    PERSONALITY_AS(personality_indirect, INDIRECT POINTER(pcrel, sdata4, IN_TABLES(.Lroutine)))
    ENTRIES(address_indirect, CIE("zR", BLOCK(INDIRECT)),
            POINTER(pcrel, sdata4, IN_TABLES(.Lfunction)) BYTES_4(2f - 1b) BLOCK("")))

    TABLES(".Lroutine:\n" WORD(IN_CODE(.L.callee))
           ".Lfunction:\n" WORD(IN_CODE(.L.address_indirect))));
/* clang-format on */
