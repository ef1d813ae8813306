/*
 * LoongArch, LA64 with the LP64D ABI.
 *
 * Much like RISC-V: `jirl` is a call, a return or a plain jump according to its registers, PLT
 * stubs link t1 without being calls, perf keeps the pc in place of r0, and the frame record lies
 * just below the frame pointer. Unlike RISC-V, the signal frame keeps r0's slot and puts the pc
 * before it, and the kernel's walk never looks at the live link register.
 */
#include "arch/decoding.h"

#include <elf.h>

enum {
    PC,
    RA,
    SP = 3,
    A0,
    A1,
    A2,
    A3,
    A4,
    A5,
    A7 = 11,
    FP = 22,
    S8 = 31
};

#define R(number, name)                                         \
    {                                                           \
#name, "r" #number, "R" #number, number, number, number \
    }

/* clang-format off */
static const struct arch_register registers[] = {
    {"pc", "pc", "PC", 0, NO_NUMBER, 33},
    R(1, ra),  R(2, tp),  R(3, sp),  R(4, a0),  R(5, a1),  R(6, a2),  R(7, a3),  R(8, a4),
    R(9, a5),  R(10, a6), R(11, a7), R(12, t0), R(13, t1), R(14, t2), R(15, t3), R(16, t4),
    R(17, t5), R(18, t6), R(19, t7), R(20, t8), R(21, u0), R(22, fp), R(23, s0), R(24, s1),
    R(25, s2), R(26, s3), R(27, s4), R(28, s5), R(29, s6), R(30, s7), R(31, s8),
};
/* clang-format on */

static int gpr(uint32_t word, unsigned low)
{
    int number = (int)field(word, low + 4, low);
    return number ? number : NO_REGISTER;
}

static void decode_jirl(struct instruction *out, uint32_t word)
{
    int rd = gpr(word, 0), rj = field(word, 25, 10) ? NO_REGISTER : gpr(word, 5);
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
    }
}

/* Returns whether the instruction is a store, and so leaves rd alone. */
static bool decode_memory(struct instruction *out, uint32_t word)
{
    int rd = gpr(word, 0), rj = gpr(word, 5);
    unsigned pointer_form = field(word, 31, 24), offset_form = field(word, 31, 22);

    if (pointer_form >> 2 == 8 || field(word, 31, 12) == 0x38578) { /* ll, sc; llacq, screl */
        out->store_exclusive = pointer_form >> 2 == 8 ? pointer_form & 1 : field(word, 10, 10);
        out->load_exclusive = !out->store_exclusive;
    }
    if (pointer_form == 0x26 || pointer_form == 0x27)
        transfers(out, pointer_form == 0x27, rd, rj, signed_field(word, 23, 10) * 4);
    else if (offset_form == 0xa3 || offset_form == 0xa7)
        transfers(out, offset_form == 0xa7, rd, rj, signed_field(word, 21, 10));
    /* Floating-point and vector loads and stores leave the general registers alone too. */
    return pointer_form == 0x25 || pointer_form == 0x27 || pointer_form == 0x29 ||
           pointer_form == 0x2b || pointer_form == 0x2c || field(word, 31, 20) == 0x381;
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

static void decode_arithmetic(struct instruction *out, uint32_t word)
{
    int rd = gpr(word, 0), rj = gpr(word, 5), rk = gpr(word, 10);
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
    else if (field(word, 31, 25) == 0x0a) /* lu12i.w */
        adds(out, rd, NO_REGISTER, signed_field(word, 24, 5) * 4096);
    else if (field(word, 31, 12) == 6) /* rdtime writes two registers */
        may_write(out, rj);
}

static void decode(const struct arch *arch, const uint8_t *bytes, struct instruction *out)
{
    uint32_t word = arch_integer(arch, bytes, 4);
    unsigned opcode = field(word, 31, 26);

    if (opcode >= 0x10 && opcode <= 0x1b) {
        decode_control(out, word);
    } else if (field(word, 31, 15) == 0x56) {
        out->class = INSTRUCTION_SYSCALL;
    } else if (field(word, 31, 15) == 0x54 || word == 0) {
        out->class = INSTRUCTION_TRAP;
    } else if (!decode_memory(out, word) && !has_other_destination(word)) {
        decode_arithmetic(out, word);
        may_write(out, gpr(word, 0));
    }
}

const struct arch arch_loongarch64 = {
    .name = "loongarch64",
    .aliases = (const char *const[]){"loong64", "loongarch", "la64", NULL},
    .elf_machine = EM_LOONGARCH,
    .word_size = 8,
    .registers = registers,
    .register_count = COUNT_OF(registers),
    .pc = PC,
    .sp = SP,
    .fp = FP,
    .link = RA,
    .pac_mask = NO_REGISTER,
    .callee_saved = REGISTER_SPAN(FP, S8),
    .plt_header_size = 32,
    .frame_record = {.pointer = FP,
                     .previous = -16,
                     .return_address = -8,
                     .alignment = 16,
                     .progress = PROGRESS_BEFORE_REPORTING},
    .signal_frame = {.layout = "linux-loongarch64",
                     .ucontext = 128,
                     .registers = 312,
                     .pc = 304,
                     .saved_count = 32,
                     .minimum_size = 576},
    .syscall = {A7, {A0, A1, A2, A3, A4, A5}, A0, GENERIC_SYSCALLS},
    .instruction_alignment = 4,
    .instruction_size = always_four_bytes,
    .decode = decode,
};
