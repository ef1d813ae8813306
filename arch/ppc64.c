/*
 * 64-bit PowerPC: big-endian with the ELFv1 ABI, and little-endian with ELFv2.
 *
 * There is no frame pointer to follow. Every frame starts with a back chain to the one before,
 * stored by the instruction that moves sp, and a function saves its return address in its
 * caller's frame, by way of r0, because the link register can't be stored directly. A function
 * may use 288 bytes below sp, so registers are often saved outside what perf copies.
 * `bcl 20,31` links only to read the pc. In ELFv1 a function's symbol names a descriptor in .opd
 * and not its code; in ELFv2 a function has a second entry, for callers that share its TOC.
 */
#include "arch/decoding.h"

#include <elf.h>

enum {
    R0,
    SP,
    R3 = 3,
    R14 = 14,
    R31 = 31,
    NIP,
    MSR,
    ORIG_R3,
    CTR,
    LR,
    XER,
    CR
};

#define R(number)                                                     \
    {                                                                 \
        "r" #number, "r" #number, "R" #number, number, number, number \
    }

/* clang-format off */
static const struct arch_register registers[] = {
    R(0),  R(1),  R(2),  R(3),  R(4),  R(5),  R(6),  R(7),  R(8),  R(9),  R(10),
    R(11), R(12), R(13), R(14), R(15), R(16), R(17), R(18), R(19), R(20), R(21),
    R(22), R(23), R(24), R(25), R(26), R(27), R(28), R(29), R(30), R(31),
    {"nip", "pc", "NIP", NIP, NO_NUMBER, 114},
    {"msr", "msr", "MSR", MSR, NO_NUMBER, NO_NUMBER},
    {"orig_r3", NULL, "ORIG_R3", ORIG_R3, NO_NUMBER, NO_NUMBER},
    {"ctr", "ctr", "CTR", CTR, 66, 66},
    {"lr", "lr", "LINK", LR, 65, 65},
    {"xer", "xer", "XER", XER, 76, 76},
    {"cr", "cr", "CCR", CR, NO_NUMBER, NO_NUMBER},
};
/* clang-format on */

#define CONDITIONS (REGISTER_BIT(CR) | REGISTER_BIT(XER))
#define BRANCH_ALWAYS 0x14

static int rt_of(uint32_t word)
{
    return (int)field(word, 25, 21);
}

static int ra_of(uint32_t word)
{
    return (int)field(word, 20, 16);
}

/* As a base, r0 reads as zero. */
static int base_of(uint32_t word)
{
    return ra_of(word) == R0 ? NO_REGISTER : ra_of(word);
}

static void decode_condition(struct instruction *out, uint32_t word)
{
    out->conditional = (rt_of(word) & BRANCH_ALWAYS) != BRANCH_ALWAYS;
    if (!(rt_of(word) & 4))
        may_write(out, CTR);
}

static void decode_direct(struct instruction *out, uint32_t word, int64_t distance, bool calls)
{
    goes_to(out, calls ? INSTRUCTION_CALL : INSTRUCTION_BRANCH, distance);
    if (field(word, 1, 1))
        out->target = distance;
    out->link = LR;
    if (word & 1)
        may_write(out, LR);
}

static void decode_register_branch(struct instruction *out, uint32_t word)
{
    unsigned extended = field(word, 10, 1);
    if (extended != 16 && extended != 528 && extended != 560) { /* logic on cr, and addpcis */
        out->writes |= REGISTER_BIT(CR);
        if (field(word, 5, 1) == 2)
            may_write(out, rt_of(word));
        return;
    }
    decode_condition(out, word);
    if (word & 1)
        goes_through(out, INSTRUCTION_CALL, LR);
    else if (extended == 16)
        goes_through(out, INSTRUCTION_RETURN, LR);
    else
        goes_through(out, INSTRUCTION_JUMP, extended == 528 ? CTR : NO_REGISTER);
}

static int special_register(uint32_t word)
{
    switch (field(word, 15, 11) << 5 | field(word, 20, 16)) {
    case 1:
        return XER;
    case 8:
        return LR;
    case 9:
        return CTR;
    }
    return NO_REGISTER;
}

static void decode_extended(struct instruction *out, uint32_t word)
{
    int rt = rt_of(word), ra = ra_of(word), rb = (int)field(word, 15, 11);
    unsigned extended = field(word, 10, 1);

    out->writes |= CONDITIONS;
    switch (extended) {
    case 0:   /* cmp */
    case 32:  /* cmpl */
    case 149: /* stdx */
    case 144: /* mtcrf */
    case 103: /* lvx */
    case 231: /* stvx */
    case 844: /* lxvd2x */
    case 972: /* stxvd2x */
        return;
    case 4: /* tw */
        out->class = word == 0x7fe00008 ? INSTRUCTION_TRAP : INSTRUCTION_PLAIN;
        return;
    case 339: /* mfspr */
        if (special_register(word) != NO_REGISTER)
            adds(out, rt, special_register(word), 0);
        return may_write(out, rt);
    case 467:
        return adds(out, special_register(word), rt, 0);
    case 444: /* or */
        if (rt == rb)
            adds(out, ra, rt, 0);
        return may_write(out, ra);
    case 266:
        return combines(out, rt, ra, rb, 1);
    case 40: /* subf */
        return combines(out, rt, rb, ra, -1);
    case 181: /* stdux */
        return combines(out, ra, ra, rb, 1);
    case 533: /* lswx */
    case 597: /* lswi */
        out->writes = ALL_REGISTERS;
        return;
    case 316: /* xor, by which longjmp demangles its sp */
        out->assigns_sp = ra == SP;
        return may_write(out, ra);
    case 276: /* lqarx */
        may_write(out, rt | 1);
        /* fall through */
    case 20:
    case 52:
    case 84:
    case 116:
        out->load_exclusive = true;
        return may_write(out, rt);
    case 150:
    case 182:
    case 214:
    case 694:
    case 726:
        out->store_exclusive = true;
        return;
    }
    /* dcbz, the string stores and the vector stores with a length */
    out->bulk_store = extended == 1014 || extended == 661 || extended == 725 || extended == 397 ||
                      extended == 429;
    /* Either field may be the destination. */
    may_write(out, rt);
    may_write(out, ra);
}

static void decode_doubleword(struct instruction *out, uint32_t word, bool store)
{
    int64_t offset = signed_field(word, 15, 2) * 4;
    if ((word & 3) < 2)
        transfers(out, store, rt_of(word), base_of(word), offset);
    else if (!store)
        may_write(out, rt_of(word));
    if ((word & 3) == 1)
        adds(out, ra_of(word), ra_of(word), offset);
}

/* Primary opcodes 32 to 55: narrow and floating-point loads and stores. The odd ones update. */
static void decode_narrow(struct instruction *out, uint32_t word, unsigned opcode)
{
    if (opcode == 46) /* lmw */
        out->writes |= REGISTER_SPAN(rt_of(word), R31);
    else if (opcode == 47) /* stmw */
        out->bulk_store = true;
    else if (opcode & 1)
        adds(out, ra_of(word), ra_of(word), signed_field(word, 15, 0));
    if (opcode < 44 && !(opcode & 4))
        may_write(out, rt_of(word));
}

static void decode_word(struct instruction *out, uint32_t word)
{
    unsigned opcode = field(word, 31, 26);
    switch (opcode) {
    case 0:
        out->class = INSTRUCTION_TRAP;
        return;
    case 14:
    case 15:
        return adds(out, rt_of(word), base_of(word),
                    signed_field(word, 15, 0) * (opcode == 15 ? 65536 : 1));
    case 16:
        decode_condition(out, word);
        return decode_direct(out, word, signed_field(word, 15, 2) * 4,
                             (word & 1) && !(rt_of(word) == BRANCH_ALWAYS && ra_of(word) == 31));
    case 17:
        out->class = INSTRUCTION_SYSCALL;
        return;
    case 18:
        return decode_direct(out, word, signed_field(word, 25, 2) * 4, word & 1);
    case 19:
        return decode_register_branch(out, word);
    case 31:
        return decode_extended(out, word);
    case 32 ... 55:
        return decode_narrow(out, word, opcode);
    case 58:
    case 62:
        return decode_doubleword(out, word, opcode == 62);
    case 20 ... 30:             /* rotations and logic, whose destination is the second field */
        if (word != 0x60000000) /* nop */
            may_write(out, ra_of(word));
        break;
    case 56: /* lq */
        may_write(out, rt_of(word) | 1);
        /* fall through */
    case 4: /* vector instructions, some with a general result */
    case 7:
    case 8:
    case 12:
    case 13:
        may_write(out, rt_of(word));
        break;
    }
    out->writes |= CONDITIONS;
}

/* Primary opcode 1 is a prefix to the word that follows. */
static unsigned instruction_size(const struct arch *arch, const uint8_t *bytes)
{
    return arch_integer(arch, bytes, 4) >> 26 == 1 ? 8 : 4;
}

static void decode(const struct arch *arch, const uint8_t *bytes, struct instruction *out)
{
    uint32_t word = arch_integer(arch, bytes + out->size - 4, 4);
    if (out->size == 4)
        return decode_word(out, word);

    uint32_t prefix = arch_integer(arch, bytes, 4);
    if (field(word, 31, 26) == 14 && !field(prefix, 20, 20)) /* paddi, not pc-relative */
        adds(out, rt_of(word), base_of(word),
             sign_extend((uint64_t)field(prefix, 17, 0) << 16 | field(word, 15, 0), 34));
    may_write(out, rt_of(word));
    if (field(word, 31, 26) == 56) /* plq */
        may_write(out, rt_of(word) | 1);
}

static bool uses_descriptors(uint32_t flags)
{
    return (flags & EF_PPC64_ABI) != 2;
}

static unsigned local_entry(unsigned char other)
{
    return PPC64_LOCAL_ENTRY_OFFSET(other);
}

/* clang-format off */
#define PPC64_COMMON                                                                             \
    .elf_machine = EM_PPC64,                                                                     \
    .word_size = 8,                                                                              \
    .registers = registers,                                                                      \
    .register_count = COUNT_OF(registers),                                                       \
    .pc = NIP,                                                                                   \
    .sp = SP,                                                                                    \
    .fp = R31,                                                                                   \
    .link = LR,                                                                                  \
    .pac_mask = NO_REGISTER,                                                                     \
    .callee_saved = REGISTER_SPAN(R14, R31),                                                     \
    .red_zone = 288,                                                                             \
    .linkage_area = 24,                                                                          \
    .uses_descriptors = uses_descriptors,                                                        \
    .local_entry = local_entry,                                                                  \
    .frame_record = {.pointer = SP, .previous = 0, .return_address = 16, .alignment = 8,         \
                     .link_first = true, .back_chain = true},                                    \
    .signal_frame = {.layout = "linux-ppc64", .ucontext = 128, .registers = 360,                 \
                     .pc = 360 + 8 * NIP, .saved_count = CR + 1, .minimum_size = 1824,           \
                     .info_pointer = 1864, .info = 1880, .walked_size = 2296},                   \
    .syscall = {R0, {R3, 4, 5, 6, 7, 8}, R3, .rt_sigreturn = 172, .execve = 11, .execveat = 362, \
                .mmap = 90, .munmap = 91, .mremap = 163,                                         \
                .error_register = CR, .error_mask = 1 << 28},                                    \
    .instruction_alignment = 4,                                                                  \
    .instruction_size = instruction_size,                                                        \
    .decode = decode
/* clang-format on */

const struct arch arch_ppc64 = {
    .name = "ppc64",
    .aliases = (const char *const[]){"powerpc64", "ppc64be", NULL},
    .big_endian = true,
    PPC64_COMMON,
};

const struct arch arch_ppc64le = {
    .name = "ppc64le",
    .aliases = (const char *const[]){"powerpc64le", "ppc64el", NULL},
    PPC64_COMMON,
};
