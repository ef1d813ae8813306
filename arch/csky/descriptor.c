#include "arch/csky/isa.h"

#include <elf.h>

/* clang-format off */
#define R(number, perf_name) \
    {"r" #number, "r" #number, #perf_name, (number) < 14 ? R0 + (number) : R16 + (number) - 16, \
     number, number}

static const struct arch_register registers[] = {
    {"tls", "r31", "TLS", TLS, 31, 31},
    {"lr", "r15", "LR", LR, 15, 15},
    {"pc", "pc", "PC", PC, NO_NUMBER, 32},
    {"sr", "psr", "SR", SR, NO_NUMBER, NO_NUMBER},
    {"sp", "r14", "SP", SP, 14, 14},
    {"orig_a0", NULL, "ORIG_A0", ORIG_A0, NO_NUMBER, NO_NUMBER},
    R(0, A0),        R(1, A1),        R(2, A2),        R(3, A3),        R(4, REGS0),
    R(5, REGS1),     R(6, REGS2),     R(7, REGS3),     R(8, REGS4),     R(9, REGS5),
    R(10, REGS6),    R(11, REGS7),    R(12, REGS8),    R(13, REGS9),
    R(16, EXREGS0),  R(17, EXREGS1),  R(18, EXREGS2),  R(19, EXREGS3),  R(20, EXREGS4),
    R(21, EXREGS5),  R(22, EXREGS6),  R(23, EXREGS7),  R(24, EXREGS8),  R(25, EXREGS9),
    R(26, EXREGS10), R(27, EXREGS11), R(28, EXREGS12), R(29, EXREGS13), R(30, EXREGS14),
    {"hi", "hi", "HI", HI, 36, NO_NUMBER},
    {"lo", "lo", "LO", LO, 37, NO_NUMBER},
    {"dcsr", NULL, "DCSR", DCSR, NO_NUMBER, NO_NUMBER},
};
/* clang-format on */

#define EF_CSKY_FLOAT 0x2000

static const char *refuse_flags(uint32_t flags)
{
    if ((flags & EF_CSKY_ABIMASK) != EF_CSKY_ABIV2)
        return "it is for csky's ABIv1, and only ABIv2 is supported";
    if (flags & EF_CSKY_FLOAT)
        return "it is for csky with hard float, and only soft float is supported";
    return NULL;
}

/* Linux writes pc, r1, r0, sr and then r2 to r31, which is not the order of pt_regs. */
static int core_slot(int index)
{
    int number = registers[index].dwarf;
    if (number == NO_NUMBER)
        return index == PC ? 0 : index == SR ? 3 : -1;
    return number < 2 ? 2 - number : number < 32 ? number + 2 : -1;
}

static uint32_t encode_move(int to, int from)
{
    return (0xc400 | registers[from].dwarf) | (0x4820 | registers[to].dwarf) << 16;
}

const struct arch arch_csky = {
    .name = "csky",
    .aliases = (const char *const[]){"cskyv2", "c-sky", NULL},
    .perf_machine = "csky",
    .elf_machine = EM_CSKY,
    .word_size = 4,
    .unpackaged = true,
    .refuse_flags = refuse_flags,
    .registers = registers,
    .register_count = COUNT_OF(registers),
    .perf_register_count = 38,
    .pc = PC,
    .sp = SP,
    .fp = R8,
    .link = LR,
    .pac_mask = NO_REGISTER,
    .callee_saved = REGISTER_SPAN(R4, R11) | REGISTER_SPAN(R16, R17),
    .plt_header_size = 12,
    .frame_record = {.pointer = R8,
                     .previous = 0,
                     .return_address = 4,
                     .alignment = 4,
                     .link_first = true,
                     .first_unchecked = true},
    .signal_frame = {.layout = "linux-csky",
                     .ucontext = 140,
                     .registers = 160,
                     .pc = 160 + 4 * PC,
                     .saved_count = DCSR + 1,
                     .minimum_size = 720},
    /* Its mmap is mmap2, which counts the offset in pages. */
    .syscall = {R7,
                {R0, R0 + 1, R0 + 2, R0 + 3, R4, R4 + 1},
                R0,
                GENERIC_SYSCALLS,
                .instruction = 0x2020c000},
    .core = {.words = 36, .slot = core_slot},
    .in_process.pc_column = 32,
    .instruction_alignment = 2,
    .instruction_size = csky_instruction_size,
    .decode = csky_decode,
    .encode_move = encode_move,
};
