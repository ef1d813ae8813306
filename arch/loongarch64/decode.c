#include "arch/loongarch64/isa.h"

static void decode_jirl(struct instruction *out, uint32_t word)
{
    int rd = register_at(word, 0), rj = field(word, 25, 10) ? NO_REGISTER : register_at(word, 5);
    may_write(out, rd);
    if (rd == RA)
        goes_through(out, INSTRUCTION_CALL, RA);
    else
        goes_through(out, rd == NO_REGISTER && rj == RA ? INSTRUCTION_RETURN : INSTRUCTION_JUMP,
                     rj);
}

static void decode_control(struct instruction *out, uint32_t word)
{
    unsigned opcode = field(word, 31, 26), low = field(word, 25, 10);
    if (opcode == 0x13) {
        decode_jirl(out, word);
    } else if (opcode == 0x14 || opcode == 0x15) {
        goes_to(out, opcode == 0x15 ? INSTRUCTION_CALL : INSTRUCTION_BRANCH,
                sign_extend(field(word, 9, 0) << 16 | low, 26) * 4);
        out->link = RA;
    } else if (opcode < 0x13) { /* against zero or a floating-point condition */
        may_branch(out, sign_extend(field(word, 4, 0) << 16 | low, 21) * 4);
    } else {
        may_branch(out, sign_extend(low, 16) * 4);
        compares(out, register_at(word, 5), register_at(word, 0));
        if (opcode <= 0x17) /* beq, bne */
            out->equality = opcode == 0x17 ? TAKEN_IF_UNEQUAL : TAKEN_IF_EQUAL;
    }
}

/* Indexed loads and stores, atomics, barriers and accesses with a bound. True for stx. */
static bool decode_indexed(struct instruction *out, uint32_t word)
{
    unsigned group = field(word, 23, 20);
    if (field(word, 23, 12) == 0x578) { /* llacq, screl */
        out->store_exclusive = field(word, 10, 10);
        out->load_exclusive = !out->store_exclusive;
    }
    if (group >= 5)
        accesses(out, !out->load_exclusive && field(word, 23, 16) != 0x72, register_at(word, 5), 0);
    else if (group == 1 || (group == 3 && field(word, 19, 19)) ||
             (group == 4 && field(word, 18, 18)))
        accesses_indexed(out, true, register_at(word, 5), register_at(word, 10), 1);
    out->vague = group >= 7 || group == 2; /* hints, barriers and bounds have other uses for rd */
    return group == 1;
}

/* Returns true for a load or a store that leaves the general register rd alone. */
static bool decode_memory(struct instruction *out, uint32_t word)
{
    int rd = register_at(word, 0), rj = register_at(word, 5), number = (int)field(word, 4, 0);
    bool odd = field(word, 24, 24), second = field(word, 22, 22);
    int64_t offset = signed_field(word, 21, 10), word_offset = signed_field(word, 23, 10) * 4;

    switch (word >> 24) {
    case 0x20 ... 0x23: /* ll, sc */
        out->store_exclusive = odd;
        out->load_exclusive = !odd;
        accesses(out, odd, rj, word_offset);
        return false;
    case 0x24 ... 0x27: /* ldptr, stptr */
        accesses(out, odd, rj, word_offset);
        if (field(word, 25, 25))
            also_transfers(out, rd);
        return odd;
    case 0x28 ... 0x29: /* ld, st */
        accesses(out, odd, rj, offset);
        if (field(word, 23, 22) == 3)
            also_transfers(out, rd);
        return odd;
    case 0x2a: /* unsigned loads, and preld */
        return field(word, 23, 22) == 3;
    case 0x2b ... 0x2c: /* floating point and vectors */
        accesses(out, second, rj, offset);
        if (field(word, 31, 23) == 0x57 && number >= 24)
            moves_preserved(out, "fs", number - 24);
        if ((field(word, 31, 23) == 0x57 || word >> 24 == 0x2c) && number >= 24)
            out->transfer.floats[0] = (int8_t)(FS0 + number - 24);
        return true;
    case 0x31: /* one element of a vector */
    case 0x33:
        stores_somewhere(out);
        return true;
    case 0x38:
        return decode_indexed(out, word);
    }
    return false;
}

/* Floating-point and vector instructions whose rd names a register of their own kind. */
static bool has_other_destination(uint32_t word)
{
    unsigned opcode = field(word, 31, 26), move = field(word, 31, 10), lane = field(word, 25, 16);
    if (field(word, 31, 21) == 0x8) /* all but movfr2gr, movfrh2gr, movfcsr2gr and movcf2gr */
        return (move < 0x452d || move > 0x452f) && move != 0x4532 && move != 0x4537;
    if (opcode == 0x1c || opcode == 0x1d) /* all but vpickve2gr and xvpickve2gr */
        return lane != 0x2ef && lane != 0x2f3;
    /* Those with four operands, comparisons, and the indexed and single-element transfers. */
    return opcode == 0x02 || opcode == 0x03 || opcode == 0x0c || field(word, 31, 20) == 0x383 ||
           field(word, 31, 20) == 0x384;
}

/* Scalar arithmetic, fmov and movgr2fr. */
static bool has_float_result(uint32_t word)
{
    unsigned move = field(word, 31, 10);
    return field(word, 31, 20) == 0x010 || field(word, 31, 24) == 0x08 ||
           (move >= 0x4525 && move <= 0x452a);
}

static void decode_arithmetic(struct instruction *out, uint32_t word)
{
    int rd = register_at(word, 0), rj = register_at(word, 5), rk = register_at(word, 10);
    unsigned three_registers = field(word, 31, 15), immediate_form = field(word, 31, 22);

    if (three_registers == 0x21 || three_registers == 0x23) /* add.d, sub.d */
        combines(out, rd, rj, rk, three_registers == 0x23 ? -1 : 1);
    else if (three_registers == 0x2a && rk == NO_REGISTER) /* move */
        adds(out, rd, rj, 0);
    else if (three_registers == 0x2b) /* xor, by which longjmp demangles its sp */
        out->assigns_sp = rd == SP;
    else if (immediate_form == 0x0b || (immediate_form == 0x0a && rj == NO_REGISTER)) /* addi */
        adds(out, rd, rj, signed_field(word, 21, 10));
    else if (immediate_form == 0x0e && rj == NO_REGISTER) /* ori */
        adds(out, rd, NO_REGISTER, field(word, 21, 10));
    else if (immediate_form == 0x0e)
        computes(out, OPERATION_OR, rd, rj, NO_REGISTER, field(word, 21, 10));
    else if (field(word, 31, 25) == 0x0a) /* lu12i.w */
        adds(out, rd, NO_REGISTER, signed_field(word, 24, 5) * 4096);
    else if (field(word, 31, 12) == 6) /* rdtime writes two registers */
        may_write(out, rj);
}

/* Reserved and privileged groups, and binary translation's jumps through a scratch register. */
static bool is_reserved(uint32_t word)
{
    unsigned opcode = field(word, 31, 26), call = field(word, 31, 15);
    return opcode == 0x01 || opcode == 0x0d || opcode == 0x0f || opcode > 0x1d ||
           (opcode == 0x12 && field(word, 9, 9)) || call == 0x55 || call == 0x57;
}

void loongarch64_decode(const struct arch *arch, const uint8_t *bytes, struct instruction *out)
{
    uint32_t word = arch_integer(arch, bytes, 4);
    unsigned opcode = field(word, 31, 26);

    if (is_reserved(word)) {
        is_unknown(out);
    } else if (opcode >= 0x10 && opcode <= 0x1b) {
        decode_control(out, word);
    } else if (field(word, 31, 15) == 0x56) {
        out->class = INSTRUCTION_SYSCALL;
    } else if (field(word, 31, 15) == 0x54 || word == 0) {
        out->class = INSTRUCTION_TRAP;
    } else if (!decode_memory(out, word) && !has_other_destination(word)) {
        decode_arithmetic(out, word);
        may_write(out, register_at(word, 0));
    } else if (has_float_result(word) && field(word, 4, 0) >= 24) {
        out->float_result = (int8_t)(FS0 + field(word, 4, 0) - 24);
    }
}

/* The vector registers overlap them. */
uint64_t loongarch64_floats_written(const struct arch *arch, const uint8_t *bytes, unsigned size)
{
    const uint64_t opcodes = 1 << 2 | 1 << 3 | 1 << 0xb | 1 << 0xc | 1 << 0xe | 3 << 0x1c;
    (void)size;
    uint32_t word = arch_integer(arch, bytes, 4);
    if (!(opcodes >> field(word, 31, 26) & 1) && field(word, 31, 24) != 0x01 &&
        field(word, 31, 24) != 0x2b)
        return 0;
    return UINT64_C(1) << field(word, 4, 0) >> 24 << FS0;
}
