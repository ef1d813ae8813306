/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Names for the C-SKY instructions that are not translated
 */

#include "qemu/osdep.h"
#include "cpu.h"

typedef struct Encoding {
    uint32_t mask;
    uint32_t match;
    CSKYInsnKind kind;
    const char *mnemonic;
} Encoding;

/* What is fixed in a short instruction, and in most long ones. */
#define WHOLE 0xffffffff
#define OPCODE 0xfc00ffe0

/* The first match counts.  An entry with no mnemonic covers a whole group. */
static const Encoding encodings[] = {
    { WHOLE, 0x1460, CSKY_INSN_PRIVILEGED, "nie" },
    { WHOLE, 0x1461, CSKY_INSN_PRIVILEGED, "nir" },
    { WHOLE, 0x1462, CSKY_INSN_OTHER_CORE, "ipush" },
    { WHOLE, 0x1463, CSKY_INSN_OTHER_CORE, "ipop" },
    { OPCODE, 0xc0003c20, CSKY_INSN_PRIVILEGED, "wsc" },
    { OPCODE, 0xc0004020, CSKY_INSN_PRIVILEGED, "rte" },
    { OPCODE, 0xc0004420, CSKY_INSN_PRIVILEGED, "rfi" },
    { OPCODE, 0xc0004820, CSKY_INSN_PRIVILEGED, "stop" },
    { OPCODE, 0xc0004c20, CSKY_INSN_PRIVILEGED, "wait" },
    { OPCODE, 0xc0005020, CSKY_INSN_PRIVILEGED, "doze" },
    { OPCODE, 0xc0005420, CSKY_INSN_PRIVILEGED, "we" },
    { OPCODE, 0xc0005820, CSKY_INSN_PRIVILEGED, "se" },
    { OPCODE, 0xc0006020, CSKY_INSN_PRIVILEGED, "mfcr" },
    { OPCODE, 0xc0006420, CSKY_INSN_PRIVILEGED, "mtcr" },
    { OPCODE, 0xc0007020, CSKY_INSN_PRIVILEGED, "psrclr" },
    { OPCODE, 0xc0007420, CSKY_INSN_PRIVILEGED, "psrset" },

    { OPCODE, 0xc4009040, CSKY_INSN_DSP, "mulsha" },
    { OPCODE, 0xc4009080, CSKY_INSN_DSP, "mulshs" },
    { OPCODE, 0xc4009420, CSKY_INSN_DSP, "mulsw" },
    { OPCODE, 0xc4009440, CSKY_INSN_DSP, "mulswa" },
    { OPCODE, 0xc4009500, CSKY_INSN_DSP, "mulsws" },
    { OPCODE, 0xc4009820, CSKY_INSN_DSP, "mfhis" },
    { OPCODE, 0xc4009880, CSKY_INSN_DSP, "mflos" },
    { OPCODE, 0xc4009a00, CSKY_INSN_DSP, "mvtc" },
    { OPCODE, 0xc400b020, CSKY_INSN_DSP, "vmulsh" },
    { OPCODE, 0xc400b040, CSKY_INSN_DSP, "vmulsha" },
    { OPCODE, 0xc400b080, CSKY_INSN_DSP, "vmulshs" },
    { OPCODE, 0xc400b420, CSKY_INSN_DSP, "vmulsw" },
    { OPCODE, 0xc400b440, CSKY_INSN_DSP, "vmulswa" },
    { OPCODE, 0xc400b480, CSKY_INSN_DSP, "vmulsws" },

    { 0xffe00000, 0xe8200000, CSKY_INSN_OTHER_CORE, "bnezad" },
    { OPCODE, 0xc0008420, CSKY_INSN_OTHER_CORE, "bar" },
    { OPCODE, 0xc0008820, CSKY_INSN_OTHER_CORE, "tlbi" },
    { OPCODE, 0xc0009020, CSKY_INSN_OTHER_CORE, "icache" },
    { OPCODE, 0xc0009420, CSKY_INSN_OTHER_CORE, "dcache" },
    { OPCODE, 0xc0009820, CSKY_INSN_OTHER_CORE, "l2cache" },
    { OPCODE, 0xf8008000, CSKY_INSN_OTHER_CORE, "mul.u32" },
    { OPCODE, 0xf8008080, CSKY_INSN_OTHER_CORE, "mula.u32" },
    { OPCODE, 0xf80081a0, CSKY_INSN_OTHER_CORE, "mulall.s16.s" },
    { OPCODE, 0xf8008200, CSKY_INSN_OTHER_CORE, "mul.s32" },
    { OPCODE, 0xf8008280, CSKY_INSN_OTHER_CORE, "mula.s32" },
    { OPCODE, 0xf8008440, CSKY_INSN_OTHER_CORE, "mula.32.l" },
    { OPCODE, 0xf800e260, CSKY_INSN_OTHER_CORE, "divul" },
    { OPCODE, 0xf800e2e0, CSKY_INSN_OTHER_CORE, "divsl" },
    { 0xffffffe1, 0x14a0, CSKY_INSN_OTHER_CORE, "bpop" },
    { 0xffffffe1, 0x14e0, CSKY_INSN_OTHER_CORE, "bpush" },
    { 0xfffff8fc, 0x38e0, CSKY_INSN_OTHER_CORE, "jmpix" },
    { 0xffe0fffc, 0xe9e00000, CSKY_INSN_OTHER_CORE, "jmpix" },
    { OPCODE, 0xc0001020, CSKY_INSN_OTHER_CORE, "bmset" },
    { OPCODE, 0xc0001420, CSKY_INSN_OTHER_CORE, "bmclr" },

    { 0xfc00f000, 0xfc000000, CSKY_INSN_COPROCESSOR, "cprgr" },
    { 0xfc00f000, 0xfc001000, CSKY_INSN_COPROCESSOR, "cpwgr" },
    { 0xfc00f000, 0xfc002000, CSKY_INSN_COPROCESSOR, "cprcr" },
    { 0xfc00f000, 0xfc003000, CSKY_INSN_COPROCESSOR, "cpwcr" },
    { 0xfc00f000, 0xfc004000, CSKY_INSN_COPROCESSOR, "cprc" },
    { 0xfc008000, 0xfc008000, CSKY_INSN_COPROCESSOR, "cpop" },

    { 0xfc000000, 0xf4000000, CSKY_INSN_FLOAT },
    { 0xfc000000, 0xf8000000, CSKY_INSN_DSP },
    { 0xf8008000, 0xd0008000, CSKY_INSN_DSP },
    { 0xffe00000, 0xe9c00000, CSKY_INSN_DSP, "bloop" },
    { 0, 0, CSKY_INSN_UNDEFINED },
};

static const Encoding *find_encoding(uint32_t insn)
{
    const Encoding *e = encodings;

    while ((insn & e->mask) != e->match) {
        e++;
    }
    return e;
}

/*
 * The ck810's FPU builds a mnemonic from an operation and a format: single,
 * double or multiple.  Returns NULL for the encodings of later FPUs.
 */
static char *float_mnemonic(uint32_t insn)
{
    static const char *const arithmetic[64] = {
        [0] = "add",     [1] = "sub",    [4] = "mov",    [6] = "abs",
        [7] = "neg",     [8] = "cmpzhs", [9] = "cmpzls", [10] = "cmpzne",
        [11] = "cmpzuo", [12] = "cmphs", [13] = "cmplt", [14] = "cmpne",
        [15] = "cmpuo",  [16] = "mul",   [17] = "nmul",  [20] = "mac",
        [21] = "msc",    [22] = "nmac",  [23] = "nmsc",  [24] = "div",
        [25] = "recip",  [26] = "sqrt",
    };
    static const char *const to_int[] = { "stosi", "stoui", "dtosi", "dtoui" };
    static const char *const rounding[] = { "rn", "rz", "rpi", "rni" };
    static const char *const convert[64] = {
        [16] = "sitos", [17] = "uitos",        [20] = "sitod",
        [21] = "uitod", [22] = "dtos",         [23] = "stod",
        [24] = "mfvrh", [25] = "mfvrl",        [26] = "mtvrh",
        [27] = "mtvrl", [32 ... 39] = "movis", [48 ... 55] = "movid",
    };
    static const char *const memory[8] = { "ld",  "st",  "ldr", "str",
                                           "ldm", "stm", "lrw" };
    static const char formats[] = "sdm";
    unsigned group = extract32(insn, 11, 5);
    unsigned op = extract32(insn, 5, 6);
    unsigned memory_op = extract32(insn, 10, 3);
    unsigned memory_format = extract32(insn, 8, 2);

    if (group < 3 && arithmetic[op]) {
        return g_strdup_printf("f%s%c", arithmetic[op], formats[group]);
    }
    if (group == 3 && op < 16) {
        return g_strdup_printf("f%s.%s", to_int[op / 4], rounding[op % 4]);
    }
    if (group == 3 && convert[op]) {
        return g_strdup_printf("f%s", convert[op]);
    }
    if (group >= 4 && group < 8 && memory[memory_op] && memory_format < 3) {
        return g_strdup_printf("f%s%c", memory[memory_op],
                               formats[memory_format]);
    }
    return NULL;
}

CSKYInsnKind csky_unsupported_kind(uint32_t insn)
{
    return find_encoding(insn)->kind;
}

char *csky_unsupported_describe(uint32_t insn)
{
    static const char *const kinds[] = {
        [CSKY_INSN_UNDEFINED] = "undefined",
        [CSKY_INSN_PRIVILEGED] = "privileged",
        [CSKY_INSN_FLOAT] = "unsupported floating-point",
        [CSKY_INSN_DSP] = "unsupported DSP",
        [CSKY_INSN_COPROCESSOR] = "unsupported coprocessor",
        [CSKY_INSN_OTHER_CORE] = "non-ck810",
    };
    const Encoding *e = find_encoding(insn);
    int digits = insn > UINT16_MAX ? 8 : 4;
    g_autofree char *mnemonic = e->kind == CSKY_INSN_FLOAT
                                    ? float_mnemonic(insn)
                                    : g_strdup(e->mnemonic);

    if (!mnemonic) {
        return g_strdup_printf("%s instruction 0x%0*x", kinds[e->kind], digits,
                               insn);
    }
    return g_strdup_printf("%s instruction %s (0x%0*x)", kinds[e->kind],
                           mnemonic, digits, insn);
}
