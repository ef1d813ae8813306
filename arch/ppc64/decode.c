/*
 * The manual's names are used. RT is the destination of a load but the source of a store, and logic
 * writes RA. The D form has a 16-bit offset, and the DS and DQ forms keep part of the opcode in its
 * low bits. The X form has a second register, RB, and ten more bits of opcode.
 */
#include "arch/ppc64/isa.h"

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
    return register_at(word, 16);
}

/* Notes the register that a load or a store moves, if it is of bank "r", "f" or "v". */
static void moves(struct instruction *out, uint32_t word, const char *bank)
{
    if (*bank == 'r')
        out->transfer.other_general = (int8_t)rt_of(word);
    else if (rt_of(word) >= (*bank == 'f' ? 14 : 20))
        moves_preserved(out, bank, rt_of(word));
}

static int8_t saved_float(uint32_t word)
{
    return (int8_t)(rt_of(word) >= 14 ? F14 + rt_of(word) - 14 : 0);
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
    if (extended != 16 && extended != 528 && extended != 560) {
        out->writes |= REGISTER_BIT(CR);
        if (field(word, 5, 1) == 2) /* addpcis */
            may_write(out, rt_of(word));
        else if (field(word, 5, 1) != 1 && extended != 0 && extended != 150)
            is_unknown(out); /* all but logic on cr, mcrf and isync */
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

/* The X form's loads and stores, at rA + rB. The low five bits of the opcode name a family. */
static void decode_indexed(struct instruction *out, uint32_t word, unsigned extended)
{
    unsigned family = extended & 31, load = extended & ~128U;
    bool atomic = family == 6 && extended > 512;
    bool accesses_memory =
        family == 7 || family == 12 || family == 13 || (family >= 20 && family <= 23);
    if (atomic)
        accesses(out, true, base_of(word), 0);
    else if (extended == 658 || extended == 722) /* hashstp, hashst */
        stores_somewhere(out);
    else if (accesses_memory)
        accesses_indexed(out, extended != load, base_of(word), (int)field(word, 15, 11), 1);
    if (load == 21 || load == 53) /* ldx, ldux, and their stores */
        moves(out, word, "r");
    else if (load == 599 || load == 103) /* lfdx, lvx, and their stores */
        moves(out, word, load == 599 ? "f" : "v");
}

/* Logic, shifts, counts of bits and moves from a vector register, whose destination is RA. */
static bool writes_second_field(unsigned extended)
{
    unsigned family = extended & 31;
    return (family >= 24 && family <= 28) || extended == 51 || extended == 115 || extended == 307;
}

/* What the rest of the X form writes. The low five bits of the opcode name a family here too. */
static void decode_destination(struct instruction *out, uint32_t word, unsigned extended)
{
    unsigned family = extended & 31;
    bool plain_access = (family == 21 && extended < 512) || (family == 23 && extended < 768);
    if (writes_second_field(extended) || (plain_access && extended & 32))
        may_write(out, ra_of(word));
    if (plain_access)
        return may_write(out, extended & (128 | 512) ? NO_REGISTER : rt_of(word));
    if ((family >= 8 && family <= 11) || family == 15 || extended == 19 || extended == 532 ||
        extended == 534 || extended == 790)
        return may_write(out, rt_of(word));
    /* Vectors, caches, barriers, stores, and moves to a vector register write neither. */
    if (writes_second_field(extended) || family == 7 || family == 12 || family == 13 ||
        family == 22 || extended == 6 || extended == 38 || extended == 179 || extended == 211 ||
        extended == 243 || extended == 403 || extended == 435 || extended == 660)
        return;
    may_write(out, rt_of(word));
    may_write(out, ra_of(word));
    out->vague = true;
}

static void decode_extended(struct instruction *out, uint32_t word)
{
    int rt = rt_of(word), ra = ra_of(word), rb = (int)field(word, 15, 11);
    unsigned extended = field(word, 10, 1);

    decode_indexed(out, word, extended);
    out->writes |= CONDITIONS;
    switch (extended) {
    case 0:          /* cmp */
    case 32:         /* cmpl */
        if (rt == 1) /* of doublewords, into cr0 */
            compares(out, ra, rb);
        return;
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
    decode_destination(out, word, extended);
}

static void decode_doubleword(struct instruction *out, uint32_t word, bool store)
{
    int64_t offset = signed_field(word, 15, 2) * 4;
    accesses(out, store, base_of(word), offset);
    if ((word & 3) < 2)
        also_transfers(out, rt_of(word));
    else if (!store)
        may_write(out, rt_of(word));
    if ((word & 3) == 1)
        adds(out, ra_of(word), ra_of(word), offset);
}

/* Primary opcodes 32 to 55: narrow and floating-point loads and stores. The odd ones update. */
static void decode_narrow(struct instruction *out, uint32_t word, unsigned opcode)
{
    accesses(out, opcode & 4 && opcode != 46, base_of(word), signed_field(word, 15, 0));
    if (opcode == 32 || opcode == 36) /* lwz, stw */
        moves(out, word, "r");
    else if (opcode == 50 || opcode == 54) /* lfd, stfd */
        moves(out, word, "f");
    if (opcode >= 50 && opcode & 2) /* those too, and with an update */
        out->transfer.floats[0] = saved_float(word);
    if (opcode == 46) /* lmw */
        out->writes |= REGISTER_SPAN(rt_of(word), R31);
    else if (opcode == 47) /* stmw */
        out->bulk_store = true;
    else if (opcode & 1)
        adds(out, ra_of(word), ra_of(word), signed_field(word, 15, 0));
    if (opcode < 44 && !(opcode & 4))
        may_write(out, rt_of(word));
}

/* Primary opcodes 6 and 61, where two or four low bits of the offset are part of the opcode. */
static void decode_vector(struct instruction *out, uint32_t word, bool pair)
{
    bool quadword = pair || (word & 3) == 1, load = pair ? (word & 15) == 0 : (word & 7) == 1;
    accesses(out, !load, base_of(word), signed_field(word, 15, 0) & (quadword ? ~15 : ~3));
    if (!pair && (word & 11) == 9) /* lxv and stxv, of a vector register */
        moves(out, word, "v");
}

/* Of primary opcode 4, which is mostly vectors: maddld and its like, extractions and counts. */
static bool has_general_result(uint32_t word)
{
    unsigned extended = field(word, 10, 0);
    return field(word, 5, 2) == 12 || (extended > 1536 && field(word, 5, 0) == 13) ||
           extended == 1538 || extended == 1602 || extended == 1228;
}

static void decode_word(struct instruction *out, uint32_t word)
{
    unsigned opcode = field(word, 31, 26);
    switch (opcode) {
    case 0:
        out->class = INSTRUCTION_TRAP;
        return;
    case 5:
    case 9:
    case 22:
        return is_unknown(out);
    case 14:
    case 15:
        return adds(out, rt_of(word), base_of(word),
                    signed_field(word, 15, 0) * (opcode == 15 ? 65536 : 1));
    case 16:
        decode_condition(out, word);
        if (ra_of(word) == 2 && (rt_of(word) & BRANCH_ALWAYS) == 4) /* beq and bne, on cr0 */
            out->equality = rt_of(word) & 8 ? TAKEN_IF_EQUAL : TAKEN_IF_UNEQUAL;
        return decode_direct(out, word, signed_field(word, 15, 2) * 4,
                             (word & 1) && !(rt_of(word) == BRANCH_ALWAYS && ra_of(word) == 31));
    case 17: /* sc, scv */
        out->class = word & 3 ? INSTRUCTION_SYSCALL : INSTRUCTION_UNKNOWN;
        out->link = (word & 3) == 1 ? LR : NO_REGISTER;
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
    case 6:
    case 61:
        decode_vector(out, word, opcode == 6);
        break;
    case 20 ... 21:
    case 23 ... 30:             /* rotations and logic, whose destination is the second field */
        if (word == 0x60000000) /* nop */
            break;
        if (opcode == 24) /* ori */
            computes(out, OPERATION_OR, ra_of(word), rt_of(word), NO_REGISTER, field(word, 15, 0));
        may_write(out, ra_of(word));
        break;
    case 4:
        out->vague = has_general_result(word);
        may_write(out, out->vague ? rt_of(word) : NO_REGISTER);
        break;
    case 59:
    case 63:
        if (opcode == 63 ? field(word, 5, 1) >= 18 || field(word, 10, 1) == 72
                         : field(word, 5, 1) == 21)
            out->float_result = saved_float(word); /* arithmetic, and fmr */
        break;
    case 56: /* lq */
        may_write(out, rt_of(word) | 1);
        /* fall through */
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
unsigned ppc64_instruction_size(const struct arch *arch, const uint8_t *bytes)
{
    return arch_integer(arch, bytes, 4) >> 26 == 1 ? 8 : 4;
}

void ppc64_decode(const struct arch *arch, const uint8_t *bytes, struct instruction *out)
{
    uint32_t word = arch_integer(arch, bytes + out->size - 4, 4);
    if (out->size == 4)
        return decode_word(out, word);

    uint32_t prefix = arch_integer(arch, bytes, 4);
    if (!field(prefix, 24, 24) && field(word, 31, 26) != 14) /* a load or a store */
        stores_somewhere(out);
    if (field(word, 31, 26) == 14 && !field(prefix, 20, 20)) /* paddi, not pc-relative */
        adds(out, rt_of(word), base_of(word),
             sign_extend((uint64_t)field(prefix, 17, 0) << 16 | field(word, 15, 0), 34));
    may_write(out, rt_of(word));
    out->vague = field(word, 31, 26) != 14;
    if (field(word, 31, 26) == 56) /* plq */
        may_write(out, rt_of(word) | 1);
}

/* The vector-scalar registers overlap them, and are written in pairs, or four to an accumulator. */
uint64_t ppc64_floats_written(const struct arch *arch, const uint8_t *bytes, unsigned size)
{
    const uint64_t opcodes = 1 << 6 | UINT64_C(0xf) << 48 | UINT64_C(0x5d) << 57;
    const uint32_t extended = 1 << 12 | 1 << 13 | 1 << 17 | 1 << 19 | 1 << 23;
    uint32_t word = arch_integer(arch, bytes + size - 4, 4);
    unsigned opcode = field(word, 31, 26);
    if (size == 4 && !(opcode == 31 ? extended >> field(word, 5, 1) & 1 : opcodes >> opcode & 1))
        return 0;
    return UINT64_C(0xf) << (field(word, 25, 21) & ~3U) >> 14 << F14 & arch->saved_floats;
}
