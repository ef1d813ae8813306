/*
 * @purpose Entries of .debug_frame have each version, in 32-bit and in 64-bit DWARF.
 * @tags assembly cfi dwarf
 * @script own-tables.ld
 * @cflags -g0 -static -no-pie -nostdlib -Wl,--traditional-format,--no-relax,--build-id=none
 * @profiles O2
 * @since 2
 */
#define IN_DEBUG_FRAME
#include "own-tables.h"

/* clang-format off */
#define VERSION(number, sizes)                                                                  \
    BYTE(number) AUGMENTATION("") sizes FACTORS(DATA_FACTOR) ULEB(LINK_COLUMN) AT_ENTRY
#define SIZES BYTE(__SIZEOF_POINTER__) BYTE(0)

__asm__(PROGRAM(
    FUNCTION_WITH(version_1, 32, VERSION(1, ""), USUAL_FDE, USUAL_CODE)
    FUNCTION_WITH(version_3, 32, VERSION(3, ""), USUAL_FDE, USUAL_CODE)
    FUNCTION_WITH(version_4, 32, VERSION(4, SIZES), USUAL_FDE, USUAL_CODE)
    FUNCTION_WITH(version_3_dwarf64, 64, VERSION(3, ""), USUAL_FDE, USUAL_CODE)
    FUNCTION_WITH(version_4_dwarf64, 64, VERSION(4, SIZES), USUAL_FDE, USUAL_CODE)
    FUNCTION(cfa_set_loc,
             GROW ROW_AFTER(CFA(set_loc) WORD(IN_CODE(8f)), CFA_OFFSET(FRAME_SIZE))
             CALL_WITH_LINK_SAVED DROP_FRAME)));
/* clang-format on */
