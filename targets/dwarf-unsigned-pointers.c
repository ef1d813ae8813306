/*
 * @purpose Addresses in CIEs and FDEs are in each unsigned format, and from each base.
 * @tags assembly cfi dwarf
 * @script own-tables.ld
 * @cflags -g0 -static -no-pie -nostdlib -Wl,--traditional-format,--no-relax,--build-id=none
 * @profiles O2
 * @since 2
 */
#define CODE_AFTER_TABLES
#include "own-pointers.h"

/* clang-format off */
__asm__(PROGRAM(
    EACH_FIELD(absptr, absptr)
    EACH_FIELD(absptr, udata4)
    EACH_FIELD(absptr, udata8)
    EACH_FIELD(absptr, uleb128)
    EACH_FIELD(pcrel, udata2)
    EACH_FIELD(pcrel, udata4)
    EACH_FIELD(pcrel, uleb128)

    /* No ABI here gives these bases a value, so they are only in fields that a walk passes over. */
    PERSONALITY(textrel, udata4)
    PERSONALITY(datarel, udata4)
    LSDA(textrel, udata4)
    LSDA(datarel, udata4)
    LSDA(funcrel, udata4)

    PERSONALITY_AS(personality_aligned,
                   ENCODING(aligned, absptr) WORD_ALIGNMENT WORD(IN_CODE(.L.callee)))
    ENTRIES(address_aligned, CIE("zR", BLOCK(ENCODING(aligned, absptr))),
            WORD_ALIGNMENT RANGE(absptr, absptr) BLOCK(""))
    ENTRIES(lsda_omitted, CIE("zLR", BLOCK(BYTE(DW_EH_PE_omit) USUAL_ENCODING)), USUAL_FDE)));
/* clang-format on */
