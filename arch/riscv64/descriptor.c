#include "arch/riscv64/isa.h"

#include <elf.h>
#include <stdio.h>

#define X(number, name, perf_name)                       \
    {                                                    \
#name, #name, #perf_name, number, number, number \
    }

/* clang-format off */
#define F(number, name) {#name, #name, NULL, NO_NUMBER, 32 + (number), 32 + (number)}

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
    F(8, fs0),  F(9, fs1),  F(18, fs2), F(19, fs3), F(20, fs4),  F(21, fs5),
    F(22, fs6), F(23, fs7), F(24, fs8), F(25, fs9), F(26, fs10), F(27, fs11),
};
/* clang-format on */

#define VECTOR_NOTE 0x901
#define MAX_VLENB 8192

/* __riscv_v_regset_state: five words that end with vlenb, and then the vector registers */
static size_t fill_vector_note(uint64_t length, uint64_t words[CORE_NOTE_WORDS])
{
    words[4] = length;
    return length <= MAX_VLENB ? 5 * sizeof(length) + 32 * length : 0;
}

static const struct core_note vector_note = {VECTOR_NOTE, VLENB, .offset = 32, .size = 8,
                                             .fill = fill_vector_note};

static void name_cpu(uint64_t bytes, char model[CPU_MODEL_SIZE])
{
    (void)snprintf(model, CPU_MODEL_SIZE, "rv64");
    if (bytes >= 16 && bytes <= 128 && !(bytes & (bytes - 1)))
        (void)snprintf(model, CPU_MODEL_SIZE, "rv64,v=true,vext_spec=v1.0,vlen=%d", 8 * (int)bytes);
}

static uint32_t encode_move(int to, int from)
{
    return 0x13 | from << 15 | to << 7;
}

const struct arch arch_riscv64 = {
    .name = "riscv64",
    .aliases = (const char *const[]){"riscv", "rv64", "rv64gc", "riscv64gc", NULL},
    /* perf 6.12 records "riscv64", but then finds no pc or sp under that name. */
    .perf_machine = "riscv",
    .linux_machine = "riscv64",
    .elf_machine = EM_RISCV,
    .word_size = 8,
    .registers = registers,
    .register_count = COUNT_OF(registers),
    .perf_register_count = 32,
    .pc = PC,
    .sp = SP,
    .fp = S0,
    .link = RA,
    .pac_mask = NO_REGISTER,
    .callee_saved = REGISTER_SPAN(S0, S1) | REGISTER_SPAN(S2, S11),
    .saved_floats = REGISTER_SPAN(FS0, FS11),
    .vector_length = VLENB,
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
    .syscall = {A7, {A0, A1, A2, A3, A4, A5}, A0, GENERIC_SYSCALLS, .instruction = 0x00000073},
    .core = {.words = 32, .notes = &vector_note, .note_count = 1},
    .in_process = {.pc_column = 64, .vector_length = VLENB, .name_cpu = name_cpu},
    .instruction_alignment = 2,
    .instruction_size = riscv64_instruction_size,
    .decode = riscv64_decode,
    .floats_written = riscv64_floats_written,
    .extension = &riscv64_zcm,
    .encode_move = encode_move,
    .breakpoint = 0x9002, /* c.ebreak */
    .lacks_step = true,
};
