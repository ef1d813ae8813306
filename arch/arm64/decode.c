#include "arch/arm64/isa.h"

static int register_or_sp(uint32_t word, unsigned low)
{
    return (int)field(word, low + 4, low);
}

static int register_or_zero(uint32_t word, unsigned low)
{
    int number = register_or_sp(word, low);
    return number == SP ? NO_REGISTER : number;
}

static void decode_register_branch(struct instruction *out, uint32_t word)
{
    bool authenticated = field(word, 11, 11);
    int rn = register_or_zero(word, 5);
    if (field(word, 20, 12) != 0x1f0)
        return is_unknown(out);
    switch (field(word, 23, 21)) {
    case 0:
        return goes_through(out, INSTRUCTION_JUMP, rn);
    case 1:
        return goes_through(out, INSTRUCTION_CALL, LR);
    case 2:
        return goes_through(out, INSTRUCTION_RETURN, authenticated ? LR : rn);
    }
    is_unknown(out);
}

static void changes_signature(struct instruction *out, bool signs)
{
    adds(out, LR, LR, 0); /* the same address, apart from the mask's bits */
    computes(out, signs ? OPERATION_SIGN : OPERATION_UNSIGN, LR, LR, NO_REGISTER, 0);
}

static void decode_system(struct instruction *out, uint32_t word)
{
    if ((word & 0xffe0001f) == 0xd4000001) {
        out->class = INSTRUCTION_SYSCALL;
    } else if (field(word, 31, 24) == 0xd4) {
        out->class = INSTRUCTION_TRAP;
    } else if (field(word, 31, 22) != 0x354) {
        is_unknown(out);
    } else if ((word & 0xfffff01f) == 0xd503201f) { /* hints: some sign or authenticate */
        unsigned hint = field(word, 11, 5);
        if (hint == 7 || (hint >= 24 && hint <= 31))
            changes_signature(out, hint >= 24 && hint < 28);
        else if (hint >= 8 && hint <= 14)
            may_write(out, X17);
        else if (hint == 40) /* chkfeat */
            may_write(out, X17 - 1);
    } else if (field(word, 21, 21)) { /* mrs, sysl */
        may_write(out, register_or_zero(word, 0));
    } else {
        out->bulk_store = field(word, 20, 19) == 1; /* dc zva */
        may_write(out, VG);                         /* smstart, smstop */
    }
}

static void decode_control(struct instruction *out, uint32_t word)
{
    if (field(word, 30, 26) == 0x05) {
        goes_to(out, word >> 31 ? INSTRUCTION_CALL : INSTRUCTION_BRANCH,
                signed_field(word, 25, 0) * 4);
        out->link = LR;
    } else if (field(word, 30, 25) == 0x1a || field(word, 31, 24) == 0x54) {
        may_branch(out, signed_field(word, 23, 5) * 4);
        if ((word & 0xff00000e) == 0x54000000) /* b.eq, b.ne */
            out->equality = word & 1 ? TAKEN_IF_UNEQUAL : TAKEN_IF_EQUAL;
    } else if (field(word, 30, 25) == 0x1b) {
        may_branch(out, signed_field(word, 18, 5) * 4);
    } else if (field(word, 31, 25) == 0x6b) {
        decode_register_branch(out, word);
    } else {
        decode_system(out, word);
    }
}

static int8_t saved_float(unsigned number)
{
    return (int8_t)(number >= 8 && number <= 15 ? D8 + number - 8 : 0);
}

static void moves_double(struct instruction *out, unsigned number)
{
    if (number >= 8 && number <= 15)
        moves_preserved(out, "d", (int)number);
}

static void decode_pair(struct instruction *out, uint32_t word)
{
    int rt = register_or_zero(word, 0), rt2 = register_or_zero(word, 10);
    int rn = register_or_sp(word, 5);
    unsigned opc = field(word, 31, 30), mode = field(word, 24, 23);
    bool vector = field(word, 26, 26), load = field(word, 22, 22);
    int scale = vector ? 4 << opc : opc == 2 ? 8 : opc == 1 && !load ? 16 : 4;
    int64_t offset = signed_field(word, 21, 15) * scale;

    if (mode & 1)
        adds(out, rn, rn, offset);
    /* After a post-indexed access the offset only moves the base. */
    accesses(out, !load, rn, mode == 1 ? 0 : offset);
    if (vector && opc) {
        out->transfer.floats[0] = saved_float(field(word, 4, 0));
        out->transfer.floats[1] = saved_float(field(word, 14, 10));
        out->transfer.float_distance = (uint8_t)scale;
    }
    if (!vector && opc == 2) {
        also_transfers(out, rt);
        also_transfers(out, rt2);
    } else if (vector && opc == 1) {
        moves_double(out, field(word, 4, 0));
        moves_double(out, field(word, 14, 10));
    } else if (!vector && load) {
        may_write(out, rt);
        may_write(out, rt2);
    }
}

static bool is_prefetch(uint32_t word)
{
    return field(word, 31, 30) == 3 && field(word, 23, 22) == 2;
}

/* Register offsets, atomics and authenticated loads. */
static void decode_indexed(struct instruction *out, uint32_t word, bool store, unsigned size)
{
    int rn = register_or_sp(word, 5);
    unsigned mode = field(word, 11, 10);
    if (mode == 2) {
        accesses_indexed(out, store, rn, register_or_zero(word, 16),
                         field(word, 12, 12) ? size : 1);
        if (!field(word, 13, 13))
            out->transfer.index_form = field(word, 15, 15) ? INDEX_SIGNED_32 : INDEX_UNSIGNED_32;
    } else if ((word & 0xfffffc00) == 0xf83fd000) { /* ld64b */
        out->writes = ALL_REGISTERS;
    } else if (mode == 0) {
        accesses(out, true, rn, 0);
    } else if (mode == 3) {
        may_write(out, rn);
    }
    if (!field(word, 26, 26) && !(mode == 2 && (store || is_prefetch(word))))
        may_write(out, register_or_zero(word, 0));
}

static void decode_single(struct instruction *out, uint32_t word)
{
    int rt = register_or_zero(word, 0), rn = register_or_sp(word, 5);
    unsigned opc = field(word, 23, 22), mode = field(word, 11, 10);
    bool vector = field(word, 26, 26), scaled = field(word, 24, 24);
    bool store = vector ? !(opc & 1) : opc == 0;
    unsigned size = vector && opc >= 2 ? 16 : 1 << field(word, 31, 30);

    if (!scaled && field(word, 21, 21))
        return decode_indexed(out, word, store, size);
    int64_t offset = scaled ? (int64_t)field(word, 21, 10) * size : signed_field(word, 20, 12);
    if (!scaled && (mode & 1))
        adds(out, rn, rn, offset);
    accesses(out, store, rn, !scaled && mode == 1 ? 0 : offset);
    if (vector && size >= 8)
        out->transfer.floats[0] = saved_float(field(word, 4, 0));
    if (vector && size == 8)
        moves_double(out, field(word, 4, 0));
    else if (!vector && size == 8 && opc < 2)
        also_transfers(out, rt);
    else if (!vector && !store && !is_prefetch(word))
        may_write(out, rt);
}

static void decode_literal(struct instruction *out, uint32_t word)
{
    unsigned opc = field(word, 31, 30);
    bool vector = field(word, 26, 26);
    int rt = vector || opc == 3 ? NO_REGISTER : register_or_zero(word, 0);
    if (opc < 3)
        loads_literal(out, opc == 2 ? NO_REGISTER : rt, vector ? 4 << opc : 4 << (opc & 1),
                      signed_field(word, 23, 5) * 4);
    may_write(out, rt);
}

/* Exclusives, ordered accesses and compare-and-swap, pairs included. */
static void decode_ordered(struct instruction *out, uint32_t word)
{
    int rs = register_or_zero(word, 16);
    bool load = field(word, 22, 22), pair = field(word, 21, 21);
    bool exclusive = !field(word, 23, 23) && (word >> 31 || !pair), swaps = pair && !exclusive;
    out->load_exclusive = exclusive && load;
    out->store_exclusive = exclusive && !load;
    if (swaps || out->store_exclusive)
        may_write(out, rs);
    if (swaps && !field(word, 23, 23) && rs != NO_REGISTER && rs != LR)
        may_write(out, rs + 1);
    if (load && !swaps) {
        may_write(out, register_or_zero(word, 0));
        may_write(out, pair ? register_or_zero(word, 10) : NO_REGISTER);
    }
}

static void decode_memory(struct instruction *out, uint32_t word)
{
    int rn = register_or_sp(word, 5);
    if (field(word, 29, 27) == 5)
        return decode_pair(out, word);
    if (field(word, 29, 27) == 7)
        return decode_single(out, word);
    if (field(word, 29, 27) == 3 && !field(word, 24, 24))
        return decode_literal(out, word);

    /* Compare-and-swap has the bit of a load, and stores too. */
    accesses(out, !field(word, 22, 22) || field(word, 21, 21), rn, 0);
    if (field(word, 29, 24) == 0x08)
        return decode_ordered(out, word);
    if ((word & 0xbe000000) == 0x0c000000) /* vector structures, which may update their base */
        return may_write(out, field(word, 23, 23) ? rn : NO_REGISTER);
    /* Memory tags, and the memcpy and memset instructions. */
    may_write(out, register_or_zero(word, 0));
    may_write(out, register_or_zero(word, 16));
    may_write(out, rn);
    out->bulk_store = field(word, 29, 27) == 3;
    out->vague = true;
}

static void decode_wide_move(struct instruction *out, uint32_t word)
{
    int rd = register_or_zero(word, 0);
    unsigned shift = 16 * field(word, 22, 21), opc = field(word, 30, 29);
    if (opc == 2) /* movz */
        adds(out, rd, NO_REGISTER, (int64_t)((uint64_t)field(word, 20, 5) << shift));
    else if (opc == 3 && word >> 31) /* movk */
        computes(out, OPERATION_INSERT, rd, rd, NO_REGISTER, shift << 16 | field(word, 20, 5));
}

static void decode_immediate(struct instruction *out, uint32_t word)
{
    bool wide = word >> 31, sets_flags = field(word, 29, 29);
    int rd = register_or_sp(word, 0);

    switch (field(word, 25, 23)) {
    case 2: { /* add, sub */
        int64_t addend = (int64_t)field(word, 21, 10) << (12 * field(word, 22, 22));
        rd = sets_flags ? register_or_zero(word, 0) : rd;
        if (wide)
            adds(out, rd, register_or_sp(word, 5), field(word, 30, 30) ? -addend : addend);
        return may_write(out, rd);
    }
    case 3: /* tagged add, sub */
        return may_write(out, rd);
    case 4: /* logical */
        if (field(word, 30, 29) == 3)
            break;
        out->assigns_sp = rd == SP;
        return may_write(out, rd);
    case 5:
        decode_wide_move(out, word);
        break;
    }
    may_write(out, register_or_zero(word, 0));
}

static void decode_registers(struct instruction *out, uint32_t word)
{
    int rd = register_or_zero(word, 0), rm = register_or_zero(word, 16);
    int scale = field(word, 30, 30) ? -1 : 1;

    if ((word & 0xffe0ffe0) == 0xaa0003e0) { /* mov */
        adds(out, rd, rm, 0);
    } else if ((word & 0xbfe0fc00) == 0x8b000000) { /* add, sub */
        combines(out, rd, register_or_zero(word, 5), rm, scale);
    } else if ((word & 0x3fe00000) == 0x0b200000) { /* the same, extended, where 31 is sp */
        rd = register_or_sp(word, 0);
        if (word >> 31 && field(word, 14, 10) == 0x18)
            combines(out, rd, register_or_sp(word, 5), rm, scale);
    } else if ((word & 0xffe0fc00) == 0x9ac01000 || /* irg */
               (word & 0xbfe0e000) == 0x9a002000) { /* addpt, subpt */
        rd = register_or_sp(word, 0);
    } else if ((word & 0xffe0fc1f) == 0xeb20601f) { /* cmp, where 31 is sp */
        compares(out, register_or_sp(word, 5), rm);
    } else if ((word & 0xffffc000) == 0xdac10000 || (word & 0xffffffe0) == 0xdac143e0) {
        bool signs = !field(word, 12, 12) && !field(word, 14, 14); /* pac, aut, xpaci */
        computes(out, signs ? OPERATION_SIGN : OPERATION_UNSIGN, rd, rd, NO_REGISTER, 0);
    }
    may_write(out, rd);
}

/* Of floating point and SIMD, only conversions to integers and moves write a general register. */
static bool has_general_result(uint32_t word)
{
    unsigned opcode = field(word, 18, 16);
    if ((word & 0x5f200000) == 0x1e000000) /* fixed point */
        return opcode < 2;
    if ((word & 0x5f20fc00) == 0x1e200000)
        return opcode != 2 && opcode != 3 && opcode != 7;
    return (word & 0xbfe0ec00) == 0x0e002c00; /* smov, umov */
}

/* SVE and SME. VG counts doublewords. */
static void decode_scalable(struct instruction *out, uint32_t word)
{
    int rd = register_or_zero(word, 0);
    int64_t count = signed_field(word, 10, 5);
    if ((word & 0xffa0f000) == 0x04205000) { /* addvl, addpl, and those of streaming mode */
        rd = register_or_sp(word, 0);
        if (!field(word, 11, 11))
            computes(out, OPERATION_VECTORS, rd, register_or_sp(word, 16), NO_REGISTER,
                     field(word, 22, 22) ? count : 8 * count);
    } else if ((word & 0xfffff800) == 0x04bf5000) { /* rdvl */
        computes(out, OPERATION_VECTORS, rd, NO_REGISTER, NO_REGISTER, 8 * count);
    } else if ((word & 0xff30ffe0) == 0x0420e3e0) { /* cntb to cntd, of all elements */
        computes(out, OPERATION_VECTORS, rd, NO_REGISTER, NO_REGISTER,
                 (field(word, 19, 16) + 1) * (8 >> field(word, 23, 22)));
    } else {
        /* Counts, the last active element, and moves from SME's table have a general result. */
        out->vague = (word & 0xff20e000) == 0x0420e000 || (word & 0xffa0f000) == 0x04a05000 ||
                     (word & 0xff20e000) == 0x0520a000 || (word & 0xff20c000) == 0x25208000 ||
                     word >> 24 == 0xc0;
        out->bulk_store = word >> 29 == 7;
        rd = out->vague ? rd : NO_REGISTER;
    }
    may_write(out, rd);
}

void arm64_decode(const struct arch *arch, const uint8_t *bytes, struct instruction *out)
{
    uint32_t word = arch_integer(arch, bytes, 4);
    unsigned group = field(word, 28, 25);

    if (word >> 16 == 0) {
        out->class = INSTRUCTION_TRAP;
    } else if (group == 1 || group == 3 || (group == 0 && !(word >> 31))) {
        is_unknown(out);
    } else if (group >> 1 == 4) {
        decode_immediate(out, word);
    } else if (group >> 1 == 5) {
        decode_control(out, word);
    } else if ((group & 5) == 4) {
        decode_memory(out, word);
    } else if ((group & 7) == 5) {
        decode_registers(out, word);
    } else if (group == 0 || group == 2) {
        decode_scalable(out, word);
    } else if (has_general_result(word)) {
        may_write(out, register_or_zero(word, 0));
    } else if ((word & 0x5f203c00) != 0x1e202000 && (word & 0x5f200c00) != 0x1e200400) {
        out->float_result = saved_float(field(word, 4, 0)); /* all but the comparisons */
    }
}

/* A list of registers has up to four, and SME can change any. */
uint64_t arm64_floats_written(const struct arch *arch, const uint8_t *bytes, unsigned size)
{
    (void)size;
    uint32_t word = arch_integer(arch, bytes, 4);
    unsigned group = field(word, 28, 25);
    if (group == 0 || (word & 0xfffff0ff) == 0xd503407f) /* smstart, smstop */
        return arch->saved_floats;
    if (group != 2 && (group & 6) != 6)
        return 0;
    uint64_t written = UINT64_C(0xf) << field(word, 4, 0) | UINT64_C(1) << field(word, 14, 10);
    return written >> 8 << D8 & arch->saved_floats;
}
