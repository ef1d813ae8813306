#include "arch/loongarch64/isa.h"

#include <elf.h>

#define R(number, name)                                         \
    {                                                           \
#name, "r" #number, "R" #number, number, number, number \
    }

/* clang-format off */
#define F(number, name) {#name, "f" #number, NULL, NO_NUMBER, 32 + (number), NO_NUMBER}

static const struct arch_register registers[] = {
    {"pc", "pc", "PC", 0, NO_NUMBER, 33},
    R(1, ra),  R(2, tp),  R(3, sp),  R(4, a0),  R(5, a1),  R(6, a2),  R(7, a3),  R(8, a4),
    R(9, a5),  R(10, a6), R(11, a7), R(12, t0), R(13, t1), R(14, t2), R(15, t3), R(16, t4),
    R(17, t5), R(18, t6), R(19, t7), R(20, t8), R(21, u0), R(22, fp), R(23, s0), R(24, s1),
    R(25, s2), R(26, s3), R(27, s4), R(28, s5), R(29, s6), R(30, s7), R(31, s8),
    F(24, fs0), F(25, fs1), F(26, fs2), F(27, fs3), F(28, fs4), F(29, fs5), F(30, fs6), F(31, fs7),
};
/* clang-format on */

/* A core file keeps a word for r0, and has the pc after orig_a0. */
static int core_slot(int index)
{
    return index == PC ? 33 : index <= S8 ? index : -1;
}

static uint32_t encode_move(int to, int from)
{
    return 0x150000 | from << 5 | to;
}

const struct arch arch_loongarch64 = {
    .name = "loongarch64",
    .aliases = (const char *const[]){"loong64", "loongarch", "la64", NULL},
    .perf_machine = "loongarch64",
    .elf_machine = EM_LOONGARCH,
    .word_size = 8,
    .registers = registers,
    .register_count = COUNT_OF(registers),
    .perf_register_count = 32,
    .pc = PC,
    .sp = SP,
    .fp = FP,
    .link = RA,
    .pac_mask = NO_REGISTER,
    .callee_saved = REGISTER_SPAN(FP, S8),
    .saved_floats = REGISTER_SPAN(FS0, FS7),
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
    .syscall = {A7, {A0, A1, A2, A3, A4, A5}, A0, GENERIC_SYSCALLS, .instruction = 0x002b0000},
    .core = {.words = 45, .slot = core_slot},
    .in_process.pc_column = 64,
    .instruction_alignment = 4,
    .decode = loongarch64_decode,
    .floats_written = loongarch64_floats_written,
    .encode_move = encode_move,
    .breakpoint = 0x002a0005, /* break 5, which gdb uses too */
};
