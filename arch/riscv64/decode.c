#include "arch/riscv64/isa.h"

static bool is_link(int index)
{
    return index == RA || index == T0;
}

static int8_t saved_float(unsigned number)
{
    return (int8_t)(number == 8 || number == 9     ? FS0 + number - 8
                    : number >= 18 && number <= 27 ? FS2 + number - 18
                                                   : 0);
}

static void transfers_double(struct instruction *out, bool store, unsigned number, int base,
                             int64_t offset)
{
    accesses(out, store, base, offset);
    if ((out->transfer.floats[0] = saved_float(number)))
        moves_preserved(out, "fs", (int)number - (number < 18 ? 8 : 16));
}

static void decode_jalr(struct instruction *out, int rd, int rs1, int64_t offset)
{
    may_write(out, rd);
    finds_target(out, rs1, offset);
    if (is_link(rd))
        goes_through(out, INSTRUCTION_CALL, rd);
    else if (rd == NO_REGISTER && is_link(rs1) && offset == 0)
        goes_through(out, INSTRUCTION_RETURN, rs1);
    else
        goes_through(out, INSTRUCTION_JUMP, offset == 0 ? rs1 : NO_REGISTER);
}

static void decode_jal(struct instruction *out, uint32_t word)
{
    int rd = register_at(word, 7);
    uint32_t distance = field(word, 31, 31) << 20 | field(word, 19, 12) << 12 |
                        field(word, 20, 20) << 11 | field(word, 30, 21) << 1;
    goes_to(out, is_link(rd) ? INSTRUCTION_CALL : INSTRUCTION_BRANCH, sign_extend(distance, 21));
    out->link = (int8_t)rd;
    may_write(out, rd);
}

/* Of those with no register, only wrs.nto and wrs.sto run on in user mode. */
static void decode_system(struct instruction *out, uint32_t word)
{
    if (word == 0x00000073)
        out->class = INSTRUCTION_SYSCALL;
    else if (word == 0x00100073 || word == 0xc0001073) /* ebreak, unimp */
        out->class = INSTRUCTION_TRAP;
    else if (field(word, 14, 12) == 0 && word != 0x00d00073 && word != 0x01d00073)
        is_unknown(out);
    else if ((word & 0xfffff07f) == 0xc2202073) /* csrr, of vlenb */
        computes(out, OPERATION_VECTORS, register_at(word, 7), NO_REGISTER, NO_REGISTER, 1);
    may_write(out, register_at(word, 7));
}

/* The custom and reserved major opcodes, and the gaps among loads, stores, branches and jumps. */
static bool is_reserved(unsigned opcode, unsigned funct3)
{
    switch (opcode) {
    case 0x03:
        return funct3 == 7;
    case 0x23:
        return funct3 > 3;
    case 0x63:
        return funct3 == 2 || funct3 == 3;
    case 0x67:
        return funct3 != 0;
    }
    return (opcode & 0x1f) == 0x1f || opcode == 0x0b || opcode == 0x2b || opcode == 0x5b ||
           opcode == 0x6b || opcode == 0x7b;
}

/* Integers, floating point and vectors. */
static void decode_store(struct instruction *out, uint32_t word)
{
    int64_t offset = sign_extend(field(word, 31, 25) << 5 | field(word, 11, 7), 12);
    unsigned width = field(word, 14, 12);
    bool integer = !field(word, 2, 2);
    if (width != 3)
        accesses(out, true, register_at(word, 15), offset);
    else if (integer)
        transfers(out, true, register_at(word, 20), register_at(word, 15), offset);
    else
        transfers_double(out, true, field(word, 24, 20), register_at(word, 15), offset);
    out->bulk_store = !integer && (width == 0 || width > 4);
}

static void decode_branch(struct instruction *out, uint32_t word)
{
    may_branch(out, sign_extend(field(word, 31, 31) << 12 | field(word, 7, 7) << 11 |
                                    field(word, 30, 25) << 5 | field(word, 11, 8) << 1,
                                13));
    if (field(word, 14, 13) == 0) {
        compares(out, register_at(word, 15), register_at(word, 20));
        out->equality = field(word, 12, 12) ? TAKEN_IF_UNEQUAL : TAKEN_IF_EQUAL;
    }
}

static void shifts(struct instruction *out, int rd, int rs1, unsigned amount)
{
    if (amount < 31)
        computes(out, OPERATION_SCALE, rd, rs1, NO_REGISTER, 1 << amount);
}

static void decode_arithmetic(struct instruction *out, uint32_t word)
{
    int rd = register_at(word, 7), rs1 = register_at(word, 15), rs2 = register_at(word, 20);
    unsigned opcode = field(word, 6, 0), funct3 = field(word, 14, 12), funct7 = field(word, 31, 25);
    if (opcode == 0x13 && funct3 == 0)
        adds(out, rd, rs1, signed_field(word, 31, 20));
    else if (opcode == 0x13 && funct3 == 1)
        shifts(out, rd, rs1, field(word, 31, 20));
    else if (opcode == 0x1b && funct3 == 0)
        computes(out, OPERATION_ADD_32, rd, rs1, NO_REGISTER, signed_field(word, 31, 20));
    else if (opcode == 0x33 && funct3 == 0 && (funct7 == 0 || funct7 == 0x20))
        combines(out, rd, rs1, rs2, funct7 ? -1 : 1);
    else if (opcode == 0x33 && funct3 == 0 && funct7 == 1)
        computes(out, OPERATION_MULTIPLY, rd, rs1, rs2, 0);
    else if (opcode == 0x33 && funct7 == 0x10 && funct3 % 2 == 0) /* sh1add to sh3add */
        computes(out, OPERATION_SCALE, rd, rs1, rs2, 1 << funct3 / 2);
}

/* Of floating point and vectors: comparisons, conversions, moves, counts and vsetvl. */
static bool has_general_result(uint32_t word)
{
    unsigned funct3 = field(word, 14, 12), funct5 = field(word, 31, 27);
    if (field(word, 6, 0) == 0x57)
        return funct3 == 7 || (funct3 == 2 && field(word, 31, 26) == 0x10);
    return field(word, 6, 0) == 0x53 && (funct5 == 0x14 || funct5 == 0x18 || funct5 == 0x1c);
}

static void decode_full(struct instruction *out, uint32_t word)
{
    int rd = register_at(word, 7), rs1 = register_at(word, 15);
    unsigned funct3 = field(word, 14, 12), funct7 = field(word, 31, 25);
    int64_t immediate = signed_field(word, 31, 20);

    if (is_reserved(field(word, 6, 0), funct3))
        return is_unknown(out);
    switch (field(word, 6, 0)) {
    case 0x6f:
        return decode_jal(out, word);
    case 0x67:
        return decode_jalr(out, rd, rs1, immediate);
    case 0x73:
        return decode_system(out, word);
    case 0x63:
        return decode_branch(out, word);
    case 0x23:
    case 0x27:
        return decode_store(out, word);
    case 0x0f: /* fences and cbo.zero */
        out->bulk_store = funct3 == 2;
        return;
    case 0x07: /* floating-point and vector loads */
        if (funct3 == 3)
            transfers_double(out, false, field(word, 11, 7), rs1, immediate);
        return;
    case 0x03:
        if (funct3 == 3)
            transfers(out, false, rd, rs1, immediate);
        break;
    case 0x13:
    case 0x1b:
    case 0x33:
        decode_arithmetic(out, word);
        break;
    case 0x17: /* auipc */
        computes(out, OPERATION_ADDRESS, rd, NO_REGISTER, NO_REGISTER, (int32_t)(word & ~0xfffU));
        break;
    case 0x43 ... 0x57:
    case 0x77: /* vector cryptography */
        if (field(word, 6, 0) < 0x57 && !has_general_result(word))
            out->float_result = saved_float(field(word, 11, 7));
        return may_write(out, has_general_result(word) ? rd : NO_REGISTER);
    case 0x37: /* lui */
        return adds(out, rd, NO_REGISTER, (int32_t)(word & 0xfffff000));
    case 0x2f: /* atomics */
        accesses(out, funct7 >> 2 != 2, rs1, 0);
        out->load_exclusive = funct7 >> 2 == 2;
        out->store_exclusive = funct7 >> 2 == 3;
        if (funct3 == 4 && rd != NO_REGISTER) /* amocas.q */
            may_write(out, rd | 1);
        break;
    }
    may_write(out, rd);
}

static void decode_compressed_register(struct instruction *out, uint32_t half)
{
    int rd = register_at(half, 7), rs2 = register_at(half, 2);
    bool second = field(half, 12, 12);
    if (rs2 != NO_REGISTER) /* c.mv, c.add */
        combines(out, rd, second ? rd : rs2, second ? rs2 : NO_REGISTER, 1);
    else if (rd == NO_REGISTER)
        out->class = INSTRUCTION_TRAP;
    else
        decode_jalr(out, second ? RA : NO_REGISTER, rd, 0);
}

static int64_t compressed_jump_distance(uint32_t half)
{
    return sign_extend(field(half, 12, 12) << 11 | field(half, 8, 8) << 10 |
                           field(half, 10, 9) << 8 | field(half, 6, 6) << 7 |
                           field(half, 7, 7) << 6 | field(half, 2, 2) << 5 |
                           field(half, 11, 11) << 4 | field(half, 5, 3) << 1,
                       12);
}

static int64_t compressed_branch_distance(uint32_t half)
{
    return sign_extend(field(half, 12, 12) << 8 | field(half, 6, 5) << 6 | field(half, 2, 2) << 5 |
                           field(half, 11, 10) << 3 | field(half, 4, 3) << 1,
                       9);
}

static int64_t compressed_sp_addend(uint32_t half)
{
    return sign_extend(field(half, 12, 12) << 9 | field(half, 4, 3) << 7 | field(half, 5, 5) << 6 |
                           field(half, 2, 2) << 5 | field(half, 6, 6) << 4,
                       10);
}

/* c.addi16sp and c.lui. With no immediate they are reserved, or Zcmop's, which do nothing. */
static void decode_compressed_upper(struct instruction *out, uint32_t half, int64_t immediate)
{
    int rd = register_at(half, 7);
    if (immediate && rd == SP)
        adds(out, SP, SP, compressed_sp_addend(half));
    else if (immediate)
        adds(out, rd, NO_REGISTER, immediate * 4096);
    else if ((half & 0x0880) != 0x0080)
        is_unknown(out);
}

/* Loads and stores at an offset from sp. */
static void decode_compressed_stack(struct instruction *out, uint32_t half)
{
    int64_t load = field(half, 4, 2) << 6 | field(half, 12, 12) << 5 | field(half, 6, 5) << 3;
    int64_t store = field(half, 9, 7) << 6 | field(half, 12, 10) << 3;
    switch (field(half, 15, 13)) {
    case 1: /* c.fldsp */
        return transfers_double(out, false, field(half, 11, 7), SP, load);
    case 3: /* c.ldsp */
        return transfers(out, false, register_at(half, 7), SP, load);
    case 5: /* c.fsdsp */
        return transfers_double(out, true, field(half, 6, 2), SP, store);
    case 6: /* c.swsp */
        return accesses(out, true, SP, field(half, 8, 7) << 6 | field(half, 12, 9) << 2);
    case 7: /* c.sdsp */
        return transfers(out, true, register_at(half, 2), SP, store);
    }
}

static void decode_compressed(struct instruction *out, uint32_t half)
{
    int rd = register_at(half, 7), low = S0 + (int)field(half, 4, 2),
        high = S0 + (int)field(half, 9, 7);
    int64_t immediate = sign_extend(field(half, 12, 12) << 5 | field(half, 6, 2), 6);
    int64_t offset = field(half, 6, 5) << 6 | field(half, 12, 10) << 3;

    /* In octal: the quadrant, then funct3. */
    switch (field(half, 1, 0) << 3 | field(half, 15, 13)) {
    case 000: /* c.addi4spn, or the illegal instruction */
        if (half == 0)
            out->class = INSTRUCTION_TRAP;
        else if (field(half, 12, 5) == 0)
            is_unknown(out);
        else
            adds(out, low, SP,
                 field(half, 10, 7) << 6 | field(half, 12, 11) << 4 | field(half, 5, 5) << 3 |
                     field(half, 6, 6) << 2);
        return;
    case 002: /* c.lw */
        return may_write(out, low);
    case 004: /* Zcb's narrow loads and stores, whose offsets are below 4 */
        if (field(half, 12, 12))
            return is_unknown(out);
        accesses(out, field(half, 11, 11), high, 0);
        return may_write(out, field(half, 11, 11) ? NO_REGISTER : low);
    case 003: /* c.ld */
    case 007: /* c.sd */
        return transfers(out, half >> 15, low, high, offset);
    case 001: /* c.fld */
    case 005: /* c.fsd */
        return transfers_double(out, half >> 15, 8 + field(half, 4, 2), high, offset);
    case 006: /* c.sw */
        return accesses(out, true, high, (offset & 0x78) | field(half, 6, 6) << 2);
    case 010:
        return adds(out, rd, rd, immediate);
    case 012:
        return adds(out, rd, NO_REGISTER, immediate);
    case 013:
        return decode_compressed_upper(out, half, immediate);
    case 014:
        return may_write(out, high);
    case 015:
        return goes_to(out, INSTRUCTION_BRANCH, compressed_jump_distance(half));
    case 016:
    case 017:
        return may_branch(out, compressed_branch_distance(half));
    case 011: /* c.addiw */
        computes(out, OPERATION_ADD_32, rd, rd, NO_REGISTER, immediate);
        return may_write(out, rd);
    case 020: /* c.slli */
        shifts(out, rd, rd, immediate & 63);
        return may_write(out, rd);
    case 022: /* c.lwsp */
        return may_write(out, rd);
    case 024:
        return decode_compressed_register(out, half);
    case 021:
    case 023:
    case 025 ... 027:
        return decode_compressed_stack(out, half);
    }
}

unsigned riscv64_instruction_size(const struct arch *arch, const uint8_t *bytes)
{
    (void)arch;
    return (bytes[0] & 3) == 3 ? 4 : 2;
}

/* A read of a constant size is a single load. */
static uint32_t read_word(const struct arch *arch, const uint8_t *bytes, unsigned size)
{
    return size == 2 ? arch_integer(arch, bytes, 2) : arch_integer(arch, bytes, 4);
}

void riscv64_decode(const struct arch *arch, const uint8_t *bytes, struct instruction *out)
{
    uint32_t word = read_word(arch, bytes, out->size);
    if (out->size == 2)
        decode_compressed(out, word);
    else
        decode_full(out, word);
}

uint64_t riscv64_floats_written(const struct arch *arch, const uint8_t *bytes, unsigned size)
{
    uint32_t word = read_word(arch, bytes, size);
    unsigned number = field(word, 11, 7), opcode = field(word, 6, 0);
    if (size == 2 && (word & 0xe003) == 0x2000) /* c.fld */
        number = 8 + field(word, 4, 2);
    else if (size == 2 ? (word & 0xe003) != 0x2002 /* c.fldsp */
                       : opcode != 0x07 && (opcode < 0x43 || opcode > 0x57))
        return 0;
    uint64_t written = UINT64_C(1) << number;
    return ((written >> 8 & 3) << FS0 | written >> 18 << FS2) & arch->saved_floats;
}
