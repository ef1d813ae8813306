/* Functions for own-tables.h, each of which has one field in the given pointer encoding. */
#pragma once

#include "own-tables.h"

/* clang-format off */
#define USUAL_ENCODING ENCODING(pcrel, sdata4)

/* The FDE's own address and size. */
#define ADDRESS(base, format)                                                                   \
    ENTRIES(address_##base##_##format, CIE("zR", BLOCK(ENCODING(base, format))),                \
            RANGE(base, format) BLOCK(""))

/* No walk calls this routine, but it must pass over the field to find the FDE's encoding. */
#define PERSONALITY_AS(name, fields) ENTRIES(name, CIE("zPR", BLOCK(fields USUAL_ENCODING)), USUAL_FDE)
#define PERSONALITY(base, format)                                                               \
    PERSONALITY_AS(personality_##base##_##format,                                               \
                   ENCODING(base, format) POINTER(base, format, IN_CODE(.L.callee)))

/* The language's own data, which lies before the FDE's first rule. */
#define LSDA(base, format)                                                                      \
    ENTRIES(lsda_##base##_##format, CIE("zLR", BLOCK(ENCODING(base, format) USUAL_ENCODING)),   \
            RANGE(pcrel, sdata4) BLOCK(POINTER(base, format, IN_CODE(2f))))

#define EACH_FIELD(base, format) ADDRESS(base, format) PERSONALITY(base, format) LSDA(base, format)
/* clang-format on */
