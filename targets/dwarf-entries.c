/*
 * @purpose CIEs have each version and augmentation, and entries have 64-bit lengths.
 * @tags assembly cfi dwarf
 * @script own-tables.ld
 * @cflags -g0 -static -no-pie -nostdlib -Wl,--traditional-format,--no-relax,--build-id=none
 * @profiles O2
 * @since 2
 */
#include "own-tables.h"

/* clang-format off */
#define ADDRESSES ENCODING(pcrel, sdata4)
#define ROUTINE ENCODING(pcrel, sdata4) POINTER(pcrel, sdata4, IN_CODE(.L.callee))
#define LANGUAGE_DATA ENCODING(absptr, udata4)
#define WITH_LANGUAGE_DATA RANGE(pcrel, sdata4) BLOCK(BYTES_4(IN_CODE(2f)))

/* From version 3 on the return column is a LEB128, which may be longer than it need be. */
#define LONG_COLUMN BYTE(0x80 | LINK_COLUMN) BYTE(0)

__asm__(PROGRAM(
    ENTRIES(augmentation_none, CIE("", ""), RANGE(absptr, absptr))
    ENTRIES(augmentation_z, CIE("z", BLOCK("")), RANGE(absptr, absptr) BLOCK(""))
    ENTRIES(augmentation_zP, CIE("zP", BLOCK(ROUTINE)), RANGE(absptr, absptr) BLOCK(""))
    ENTRIES(augmentation_zPLR, CIE("zPLR", BLOCK(ROUTINE LANGUAGE_DATA ADDRESSES)),
            WITH_LANGUAGE_DATA)
    ENTRIES(augmentation_zRLP, CIE("zRLP", BLOCK(ADDRESSES LANGUAGE_DATA ROUTINE)),
            WITH_LANGUAGE_DATA)
#ifdef __aarch64__
    /* The B key, and a frame with memory tags. Neither letter has data. */
    ENTRIES(augmentation_zRB, CIE("zRB", BLOCK(ADDRESSES)), USUAL_FDE)
    ENTRIES(augmentation_zRG, CIE("zRG", BLOCK(ADDRESSES)), USUAL_FDE)
    ENTRIES(augmentation_zPLRBG, CIE("zPLRBG", BLOCK(ROUTINE LANGUAGE_DATA ADDRESSES)),
            WITH_LANGUAGE_DATA)
#endif
    /* The length that z gives is there so that a reader can pass over what it doesn't know. */
    ENTRIES(augmentation_unknown_in_cie, CIE("zRX", BLOCK(ADDRESSES CFA(def_cfa_offset))), USUAL_FDE)
    ENTRIES(augmentation_unknown_in_fde, CIE("zRX", BLOCK(ADDRESSES)),
            RANGE(pcrel, sdata4) BLOCK(CFA_OFFSET(48)))
    /* GCC 2's, which the Linux Standard Base still describes. */
    ENTRIES(augmentation_eh,
            BYTE(1) AUGMENTATION("eh") WORD(0) FACTORS(DATA_FACTOR) BYTE(LINK_COLUMN) AT_ENTRY,
            RANGE(absptr, absptr))

    ENTRIES(version_3,
            BYTE(3) AUGMENTATION("zR") FACTORS(DATA_FACTOR) LONG_COLUMN BLOCK(ADDRESSES) AT_ENTRY,
            USUAL_FDE)
    ENTRIES(version_4,
            BYTE(4) AUGMENTATION("zR") BYTE(__SIZEOF_POINTER__) BYTE(0)
            FACTORS(DATA_FACTOR) LONG_COLUMN BLOCK(ADDRESSES) AT_ENTRY,
            USUAL_FDE)

    FUNCTION_WITH(length_64, 64, USUAL_CIE, USUAL_FDE, USUAL_CODE)
    FUNCTION(after_length_64, USUAL_CODE)));
/* clang-format on */
