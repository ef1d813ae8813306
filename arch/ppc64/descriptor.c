#include "arch/ppc64/isa.h"

#include <elf.h>

#define R(number)                                                     \
    {                                                                 \
        "r" #number, "r" #number, "R" #number, number, number, number \
    }

/* clang-format off */
#define F(number) {"f" #number, "f" #number, NULL, NO_NUMBER, 32 + (number), 32 + (number)}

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
    F(14), F(15), F(16), F(17), F(18), F(19), F(20), F(21), F(22),
    F(23), F(24), F(25), F(26), F(27), F(28), F(29), F(30), F(31),
};
/* clang-format on */

static bool uses_descriptors(uint32_t flags)
{
    return (flags & EF_PPC64_ABI) != 2;
}

static unsigned local_entry(unsigned char other)
{
    return PPC64_LOCAL_ENTRY_OFFSET(other);
}

static uint32_t encode_move(int to, int from)
{
    return from == CR ? 0x7c000026 | to << 21 /* mfcr */
                      : 0x7c000378 | from << 21 | to << 16 | from << 11;
}

/* clang-format off */
#define PPC64_COMMON                                                                             \
    .elf_machine = EM_PPC64,                                                                     \
    .word_size = 8,                                                                              \
    .registers = registers,                                                                      \
    .register_count = COUNT_OF(registers),                                                       \
    .perf_register_count = 45,                                                                   \
    .pc = NIP,                                                                                   \
    .sp = SP,                                                                                    \
    .fp = R31,                                                                                   \
    .link = LR,                                                                                  \
    .pac_mask = NO_REGISTER,                                                                     \
    .callee_saved = REGISTER_SPAN(R14, R31),                                                     \
    .saved_floats = REGISTER_SPAN(F14, F31),                                                     \
    .cfi.also_unchanged = REGISTER_BIT(2) | REGISTER_BIT(13), /* the TOC and thread pointers */  \
    .red_zone = 288,                                                                             \
    .linkage_area = 24,                                                                          \
    .traceback_tables = true,                                                                    \
    .uses_descriptors = uses_descriptors,                                                        \
    .local_entry = local_entry,                                                                  \
    .frame_record = {.pointer = SP, .previous = 0, .return_address = 16, .alignment = 8,         \
                     .link_first = true, .back_chain = true},                                    \
    .signal_frame = {.layout = "linux-ppc64", .ucontext = 128, .registers = 360,                 \
                     .pc = 360 + 8 * NIP, .saved_count = CR + 1, .minimum_size = 1824,           \
                     .info_pointer = 1864, .info = 1880, .walked_size = 2296},                   \
    .syscall = {R0, {R3, 4, 5, 6, 7, 8}, R3, .rt_sigreturn = 172, .execve = 11, .execveat = 362, \
                .mmap = 90, .munmap = 91, .mremap = 163, .rt_sigaction = 173,                    \
                .rt_sigsuspend = 178, .clone = 120, .fork = 2, .vfork = 189,                     \
                .instruction = 0x44000002, .error_register = CR, .error_mask = 1 << 28},         \
    .core = {.words = 48},                                                                       \
    .in_process.pc_column = 67,                                                                  \
    .instruction_alignment = 4,                                                                  \
    .instruction_size = ppc64_instruction_size,                                                  \
    .decode = ppc64_decode,                                                                      \
    .floats_written = ppc64_floats_written,                                                      \
    .encode_move = encode_move
/* clang-format on */

const struct arch arch_ppc64 = {
    .name = "ppc64",
    .aliases = (const char *const[]){"powerpc64", "ppc64be", NULL},
    .perf_machine = "ppc64",
    .big_endian = true,
    PPC64_COMMON,
};

const struct arch arch_ppc64le = {
    .name = "ppc64le",
    .aliases = (const char *const[]){"powerpc64le", "ppc64el", NULL},
    .perf_machine = "ppc64le",
    PPC64_COMMON,
};
