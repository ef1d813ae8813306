#include "arch/arm64/isa.h"

#include <elf.h>
#include <stdio.h>

#define X(number)                                                     \
    {                                                                 \
        "x" #number, "x" #number, "X" #number, number, number, number \
    }

/* clang-format off */
#define D(number) {"d" #number, "v" #number, NULL, NO_NUMBER, 64 + (number), 64 + (number)}

static const struct arch_register registers[] = {
    X(0),  X(1),  X(2),  X(3),  X(4),  X(5),  X(6),  X(7),  X(8),  X(9),
    X(10), X(11), X(12), X(13), X(14), X(15), X(16), X(17), X(18), X(19),
    X(20), X(21), X(22), X(23), X(24), X(25), X(26), X(27), X(28), X(29),
    {"x30", "x30", "LR", 30, 30, 30},
    {"sp", "sp", "SP", 31, 31, 31},
    {"pc", "pc", "PC", 32, NO_NUMBER, 32},
    {"vg", "vg", "VG", 46, 46, 46},
    {"pac_mask", "pauth_cmask", NULL, NO_NUMBER, NO_NUMBER, NO_NUMBER},
    D(8), D(9), D(10), D(11), D(12), D(13), D(14), D(15),
};
/* clang-format on */

/* user_sve_header, with its sizes and lengths in bytes, and then user_fpsimd_state */
static size_t fill_sve_note(uint64_t granules, uint64_t words[CORE_NOTE_WORDS])
{
    uint64_t size = 16 + 528, length = (uint16_t)(8 * granules);
    words[0] = size | size << 32;
    words[1] = length | length << 16;
    return size;
}

/* user_pac_mask: one mask for data, and one for instructions */
static size_t fill_pac_note(uint64_t mask, uint64_t words[CORE_NOTE_WORDS])
{
    words[0] = words[1] = mask;
    return 2 * sizeof(mask);
}

static const struct core_note core_notes[] = {
    {NT_ARM_SVE, VG, .offset = 8, .size = 2, .shift = 3, .hwcap = 1 << 22, fill_sve_note},
    {NT_ARM_PAC_MASK, PAC_MASK, .offset = 8, .size = 8, .hwcap = 1 << 30, fill_pac_note},
};

static void name_cpu(uint64_t granules, char model[CPU_MODEL_SIZE])
{
    if (granules && granules <= 32 && granules % 2 == 0)
        (void)snprintf(model, CPU_MODEL_SIZE, "max,sve-default-vector-length=%d",
                       8 * (int)granules);
}

static bool signs_as_usual(const char *cpu)
{
    return strncmp(cpu, "max", 3) == 0 && !strstr(cpu, "pauth");
}

static uint32_t encode_move(int to, int from)
{
    return 0xaa0003e0 | from << 16 | to;
}

const struct arch arch_arm64 = {
    .name = "arm64",
    .aliases = (const char *const[]){"aarch64", NULL},
    .perf_machine = "aarch64",
    .elf_machine = EM_AARCH64,
    .word_size = 8,
    .registers = registers,
    .register_count = COUNT_OF(registers),
    .perf_register_count = 33,
    .pc = PC,
    .sp = SP,
    .fp = FP,
    .link = LR,
    .pac_mask = PAC_MASK,
    .callee_saved = REGISTER_SPAN(X19, FP),
    .saved_floats = REGISTER_SPAN(D8, D15),
    .float_banks = "vz",
    .vector_length = VG,
    .plt_header_size = 32,
    .cfi.signing_column = 34, /* RA_SIGN_STATE */
    .frame_record = {.pointer = FP,
                     .previous = 0,
                     .return_address = 8,
                     .alignment = 8,
                     .progress = PROGRESS_AFTER_REPORTING,
                     .kept_by_default = true},
    .signal_frame = {.layout = "linux-arm64",
                     .ucontext = 128,
                     .registers = 312,
                     .pc = 312 + 8 * PC,
                     .saved_count = 33,
                     .minimum_size = 1120},
    .syscall = {X8, {0, 1, 2, 3, 4, 5}, 0, GENERIC_SYSCALLS, .instruction = 0xd4000001},
    .core = {.words = 34, .notes = core_notes, .note_count = COUNT_OF(core_notes)},
    .in_process = {.pc_column = 32,
                   .vector_length = VG,
                   .name_cpu = name_cpu,
                   .signature_mask = UINT64_C(0x7f) << 48,
                   .signature_checks = {0xd503219f, 0xd50321df}, /* autia1716, autib1716 */
                   .checked_register = X17,
                   .signs_as_usual = signs_as_usual},
    .instruction_alignment = 4,
    .decode = arm64_decode,
    .floats_written = arm64_floats_written,
    .encode_move = encode_move,
};
