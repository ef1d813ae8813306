/*
 * RISC-V, RV64GC with the LP64D ABI.
 *
 * There is no call instruction, only jumps that link, and convention tells them apart. Linking
 * ra is a call, and so is linking t0, which the -msave-restore helpers use so as to leave ra
 * alone. Linking anything else is not: every PLT stub ends in `jalr t1, t3` to tell the resolver
 * which stub it was. x0 is always zero, so perf and the signal frame keep the pc in its place.
 * The frame pointer holds the caller's sp, and the frame record lies just below it.
 */
#include "arch/decoding.h"

#include <elf.h>

enum {
    PC,
    RA,
    SP,
    T0 = 5,
    S0 = 8,
    S1,
    A0,
    A1,
    A2,
    A3,
    A4,
    A5,
    A7 = 17,
    S2,
    S11 = 27
};

#define X(number, name, perf_name)                       \
    {                                                    \
#name, #name, #perf_name, number, number, number \
    }

/* clang-format off */
static const struct arch_register registers[] = {
    {"pc", "pc", "PC", 0, NO_NUMBER, 64},
    X(1, ra, RA),    X(2, sp, SP),    X(3, gp, GP),  X(4, tp, TP),  X(5, t0, T0),
    X(6, t1, T1),    X(7, t2, T2),    {"s0", "fp", "S0", 8, 8, 8},  X(9, s1, S1),
    X(10, a0, A0),   X(11, a1, A1),   X(12, a2, A2), X(13, a3, A3), X(14, a4, A4),
    X(15, a5, A5),   X(16, a6, A6),   X(17, a7, A7), X(18, s2, S2), X(19, s3, S3),
    X(20, s4, S4),   X(21, s5, S5),   X(22, s6, S6), X(23, s7, S7), X(24, s8, S8),
    X(25, s9, S9),   X(26, s10, S10), X(27, s11, S11),
    X(28, t3, T3),   X(29, t4, T4),   X(30, t5, T5), X(31, t6, T6),
    {"vlenb", "vlenb", NULL, NO_NUMBER, 0x1c22, NO_NUMBER},
};
/* clang-format on */

static int gpr(uint32_t word, unsigned low)
{
    int number = (int)field(word, low + 4, low);
    return number ? number : NO_REGISTER;
}

static bool is_link(int index)
{
    return index == RA || index == T0;
}

static void decode_jalr(struct instruction *out, int rd, int rs1, int64_t offset)
{
    may_write(out, rd);
    if (is_link(rd))
        goes_through(out, INSTRUCTION_CALL, rd);
    else if (rd == NO_REGISTER && is_link(rs1) && offset == 0)
        goes_through(out, INSTRUCTION_RETURN, rs1);
    else
        goes_through(out, INSTRUCTION_JUMP, offset == 0 ? rs1 : NO_REGISTER);
}

static void decode_jal(struct instruction *out, uint32_t word)
{
    int rd = gpr(word, 7);
    uint32_t distance = field(word, 31, 31) << 20 | field(word, 19, 12) << 12 |
                        field(word, 20, 20) << 11 | field(word, 30, 21) << 1;
    goes_to(out, is_link(rd) ? INSTRUCTION_CALL : INSTRUCTION_BRANCH, sign_extend(distance, 21));
    out->link = (int8_t)rd;
    may_write(out, rd);
}

static void decode_system(struct instruction *out, uint32_t word)
{
    if (word == 0x00000073)
        out->class = INSTRUCTION_SYSCALL;
    else if (word == 0x00100073 || word == 0xc0001073) /* ebreak, unimp */
        out->class = INSTRUCTION_TRAP;
    may_write(out, gpr(word, 7));
}

static void decode_full(struct instruction *out, uint32_t word)
{
    int rd = gpr(word, 7), rs1 = gpr(word, 15), rs2 = gpr(word, 20);
    unsigned funct3 = field(word, 14, 12), funct7 = field(word, 31, 25);
    int64_t immediate = signed_field(word, 31, 20);

    switch (field(word, 6, 0)) {
    case 0x6f:
        return decode_jal(out, word);
    case 0x67:
        return decode_jalr(out, rd, rs1, immediate);
    case 0x73:
        return decode_system(out, word);
    case 0x63:
        return may_branch(out, sign_extend(field(word, 31, 31) << 12 | field(word, 7, 7) << 11 |
                                               field(word, 30, 25) << 5 | field(word, 11, 8) << 1,
                                           13));
    case 0x23:
        if (funct3 == 3)
            transfers(out, true, rs2, rs1, sign_extend(funct7 << 5 | field(word, 11, 7), 12));
        return;
    case 0x27: /* floating-point and vector stores */
        out->bulk_store = funct3 == 0 || funct3 > 4;
        return;
    case 0x0f: /* fences and cbo.zero */
        out->bulk_store = funct3 == 2;
        return;
    case 0x07: /* floating-point and vector loads */
        return;
    case 0x03:
        if (funct3 == 3)
            transfers(out, false, rd, rs1, immediate);
        break;
    case 0x13:
        if (funct3 == 0)
            adds(out, rd, rs1, immediate);
        break;
    case 0x33:
        if (funct3 == 0 && (funct7 == 0 || funct7 == 0x20))
            combines(out, rd, rs1, rs2, funct7 ? -1 : 1);
        break;
    case 0x37: /* lui */
        return adds(out, rd, NO_REGISTER, (int32_t)(word & 0xfffff000));
    case 0x2f:
        out->load_exclusive = funct7 >> 2 == 2;
        out->store_exclusive = funct7 >> 2 == 3;
        break;
    }
    may_write(out, rd);
}

static void decode_compressed_register(struct instruction *out, uint32_t half)
{
    int rd = gpr(half, 7), rs2 = gpr(half, 2);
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

static void decode_compressed(struct instruction *out, uint32_t half)
{
    int rd = gpr(half, 7), low = S0 + (int)field(half, 4, 2), high = S0 + (int)field(half, 9, 7);
    int64_t immediate = sign_extend(field(half, 12, 12) << 5 | field(half, 6, 2), 6);

    /* In octal: the quadrant, then funct3. */
    switch (field(half, 1, 0) << 3 | field(half, 15, 13)) {
    case 000: /* c.addi4spn, or the illegal instruction */
        if (half == 0)
            out->class = INSTRUCTION_TRAP;
        else
            adds(out, low, SP,
                 field(half, 10, 7) << 6 | field(half, 12, 11) << 4 | field(half, 5, 5) << 3 |
                     field(half, 6, 6) << 2);
        return;
    case 002: /* c.lw */
    case 004: /* Zcb's narrow loads and stores */
        return may_write(out, low);
    case 003: /* c.ld */
    case 007: /* c.sd */
        return transfers(out, half >> 15, low, high,
                         field(half, 6, 5) << 6 | field(half, 12, 10) << 3);
    case 010:
        return adds(out, rd, rd, immediate);
    case 012:
        return adds(out, rd, NO_REGISTER, immediate);
    case 013: /* c.addi16sp, c.lui */
        if (rd == SP)
            return adds(out, SP, SP, compressed_sp_addend(half));
        return adds(out, rd, NO_REGISTER, immediate * 4096);
    case 014:
        return may_write(out, high);
    case 015:
        return goes_to(out, INSTRUCTION_BRANCH, compressed_jump_distance(half));
    case 016:
    case 017:
        return may_branch(out, compressed_branch_distance(half));
    case 011: /* c.addiw */
    case 020: /* c.slli */
    case 022: /* c.lwsp */
        return may_write(out, rd);
    case 023:
        return transfers(out, false, rd, SP,
                         field(half, 4, 2) << 6 | field(half, 12, 12) << 5 |
                             field(half, 6, 5) << 3);
    case 024:
        return decode_compressed_register(out, half);
    case 027:
        return transfers(out, true, gpr(half, 2), SP,
                         field(half, 9, 7) << 6 | field(half, 12, 10) << 3);
    }
}

static unsigned instruction_size(const struct arch *arch, const uint8_t *bytes)
{
    (void)arch;
    return (bytes[0] & 3) == 3 ? 4 : 2;
}

static void decode(const struct arch *arch, const uint8_t *bytes, struct instruction *out)
{
    uint32_t word = arch_integer(arch, bytes, out->size);
    if (out->size == 2)
        decode_compressed(out, word);
    else
        decode_full(out, word);
}

const struct arch arch_riscv64 = {
    .name = "riscv64",
    .aliases = (const char *const[]){"riscv", "rv64", "rv64gc", "riscv64gc", NULL},
    .elf_machine = EM_RISCV,
    .word_size = 8,
    .registers = registers,
    .register_count = COUNT_OF(registers),
    .pc = PC,
    .sp = SP,
    .fp = S0,
    .link = RA,
    .pac_mask = NO_REGISTER,
    .callee_saved = REGISTER_SPAN(S0, S1) | REGISTER_SPAN(S2, S11),
    .plt_header_size = 32,
    .frame_record = {.pointer = S0,
                     .previous = -16,
                     .return_address = -8,
                     .alignment = 8,
                     .link_first = true,
                     .first_unchecked = true,
                     .stops_at_zero = true},
    .signal_frame = {.layout = "linux-riscv64",
                     .ucontext = 128,
                     .registers = 304,
                     .pc = 304,
                     .saved_count = 32,
                     .minimum_size = 816},
    .syscall = {A7, {A0, A1, A2, A3, A4, A5}, A0, GENERIC_SYSCALLS},
    .instruction_alignment = 2,
    .instruction_size = instruction_size,
    .decode = decode,
};
