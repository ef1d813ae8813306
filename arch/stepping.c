#include "arch/stepping.h"

#include "arch/decoding.h"

#include <elf.h>

/* The most that one store of a register or a pair writes. */
#define WIDEST 32
#define GENERIC_NUMBERS 220, 134, 133, NO_NUMBER, NO_NUMBER

static struct reach at(uint64_t address)
{
    return (struct reach){address, WIDEST};
}

static struct reach around(uint64_t address, uint64_t below, uint64_t above)
{
    return (struct reach){address - below, below + above + WIDEST};
}

/* Instructions number the general registers as DWARF does. One that has no entry reads as zero. */
static uint64_t general(const struct arch *arch, const uint64_t *registers, unsigned number)
{
    int index = arch_register_by_dwarf(arch, (int)number);
    return index == NO_REGISTER ? 0 : registers[index];
}

static uint32_t number_of(const struct arch *arch, int index)
{
    return (uint32_t)arch->registers[index].dwarf;
}

static struct reach arm64_reach(const struct arch *arch, const uint8_t *bytes,
                                const uint64_t *registers)
{
    uint32_t word = (uint32_t)arch_integer(arch, bytes, 4);
    if ((word & 0x0a000000) != 0x08000000)
        return REACH_NOWHERE;
    uint64_t base = registers[field(word, 9, 5)];
    bool vector = field(word, 26, 26), loads = field(word, 22, 22);
    unsigned scale = vector && field(word, 23, 23) ? 4 : field(word, 31, 30);
    if ((word & 0x3b000000) == 0x39000000) /* an unsigned offset */
        return loads ? REACH_NOWHERE : at(base + ((uint64_t)field(word, 21, 10) << scale));
    if ((word & 0x3b200c00) == 0x38200800) { /* a register offset */
        uint64_t index = field(word, 20, 16) == 31 ? 0 : registers[field(word, 20, 16)];
        if (!field(word, 13, 13))
            index = field(word, 15, 15) ? (uint64_t)(int32_t)index : (uint32_t)index;
        return loads ? REACH_NOWHERE : at(base + (index << (field(word, 12, 12) ? scale : 0)));
    }
    if (field(word, 29, 27) != 5) /* nine bits of offset, atomics and structures */
        return around(base, 256, 256);
    int64_t offset =
        signed_field(word, 21, 15) * (4 << (vector ? field(word, 31, 30) : word >> 31));
    return loads ? REACH_NOWHERE : at(field(word, 24, 23) == 1 ? base : base + offset);
}

static void arm64_move(const struct arch *arch, int to, int from, uint8_t bytes[MOVE_SIZE])
{
    arch_put_integer(arch, bytes, 4,
                     0xaa0003e0 | number_of(arch, from) << 16 | number_of(arch, to));
}

static struct reach riscv64_reach(const struct arch *arch, const uint8_t *bytes,
                                  const uint64_t *registers)
{
    uint32_t half = (uint32_t)arch_integer(arch, bytes, 2);
    if (field(half, 1, 0) == 0 && field(half, 15, 15))
        return around(general(arch, registers, 8 + field(half, 9, 7)), 0, 256);
    if (field(half, 1, 0) == 2 && field(half, 15, 13) > 4) /* from sp, and Zcmp's push */
        return around(registers[arch->sp], 128, 512);
    if (field(half, 1, 0) != 3)
        return REACH_NOWHERE;
    uint32_t word = (uint32_t)arch_integer(arch, bytes, 4), opcode = field(word, 6, 0);
    uint64_t base = general(arch, registers, field(word, 19, 15));
    if (opcode == 0x23 || opcode == 0x27)
        return at(base + sign_extend(field(word, 31, 25) << 5 | field(word, 11, 7), 12));
    return opcode == 0x2f ? at(base) : REACH_NOWHERE;
}

static void riscv64_move(const struct arch *arch, int to, int from, uint8_t bytes[MOVE_SIZE])
{
    arch_put_integer(arch, bytes, 4, 0x13 | number_of(arch, from) << 15 | number_of(arch, to) << 7);
}

static struct reach loongarch64_reach(const struct arch *arch, const uint8_t *bytes,
                                      const uint64_t *registers)
{
    uint32_t word = (uint32_t)arch_integer(arch, bytes, 4);
    uint64_t base = general(arch, registers, field(word, 9, 5));
    switch (word >> 24) {
    case 0x21: /* sc and stptr */
    case 0x23:
    case 0x25:
    case 0x27:
        return at(base + signed_field(word, 23, 10) * 4);
    case 0x29: /* integers, and then floats and vectors with their loads */
    case 0x2b:
    case 0x2c:
        return at(base + signed_field(word, 21, 10));
    case 0x31: /* one element of a vector */
    case 0x33:
        return around(base, 1024, 1024);
    case 0x38: /* indexed, and then atomic */
        return at(field(word, 23, 16) < 0x50 ? base + general(arch, registers, field(word, 14, 10))
                                             : base);
    }
    return REACH_NOWHERE;
}

static void loongarch64_move(const struct arch *arch, int to, int from, uint8_t bytes[MOVE_SIZE])
{
    arch_put_integer(arch, bytes, 4, 0x150000 | number_of(arch, from) << 5 | number_of(arch, to));
}

static struct reach ppc64_reach(const struct arch *arch, const uint8_t *bytes,
                                const uint64_t *registers)
{
    uint32_t word = (uint32_t)arch_integer(arch, bytes, 4);
    uint64_t base = field(word, 20, 16) ? registers[field(word, 20, 16)] : 0;
    switch (word >> 26) {
    case 1: /* a prefix */
        return REACH_ANYWHERE;
    case 31: /* any of these that isn't a store only costs a read */
        return at(base + registers[field(word, 15, 11)]);
    case 36 ... 39:
    case 44 ... 45:
    case 52 ... 55:
        return at(base + signed_field(word, 15, 0));
    case 47: /* stmw */
        return around(base + signed_field(word, 15, 0), 0, 128);
    case 6: /* the offset's low bits are part of the opcode */
    case 61 ... 62:
        return around(base + signed_field(word, 15, 0), 16, 0);
    }
    return REACH_NOWHERE;
}

static void ppc64_move(const struct arch *arch, int to, int from, uint8_t bytes[MOVE_SIZE])
{
    uint32_t target = number_of(arch, to), source = number_of(arch, from);
    arch_put_integer(arch, bytes, 4,
                     from == arch->syscall.error_register
                         ? 0x7c000026 | target << 21 /* mfcr */
                         : 0x7c000378 | source << 21 | target << 16 | source << 11);
}

static struct reach csky_reach(const struct arch *arch, const uint8_t *bytes,
                               const uint64_t *registers)
{
    uint32_t half = (uint32_t)arch_integer(arch, bytes, 2);
    if (half >> 13 == 5 && half >> 11 != 0x17) /* those from sp are all transfers */
        return around(general(arch, registers, field(half, 10, 8)), 0, 128);
    if (half < 0xc000)
        return REACH_NOWHERE;
    uint32_t word = half << 16 | (uint32_t)arch_integer(arch, bytes + 2, 2);
    uint64_t base = general(arch, registers, field(word, 20, 16));
    uint64_t index = general(arch, registers, field(word, 25, 21));
    switch (word >> 26) {
    case 0x33: /* srs */
        return field(word, 20, 19) == 2 ? REACH_ANYWHERE : REACH_NOWHERE;
    case 0x35: /* str, whose shift is one bit of four */
        return field(word, 15, 15) ? REACH_ANYWHERE : at(base + index * field(word, 8, 5));
    case 0x37:
        return around(
            base + (field(word, 11, 0) << (field(word, 13, 13) ? 2 : field(word, 12, 12))), 0, 0);
    case 0x3d: /* the floating-point unit's */
        return REACH_ANYWHERE;
    }
    return REACH_NOWHERE;
}

static void csky_move(const struct arch *arch, int to, int from, uint8_t bytes[MOVE_SIZE])
{
    arch_put_integer(arch, bytes, 2, 0xc400 | number_of(arch, from));
    arch_put_integer(arch, bytes + 2, 2, 0x4820 | number_of(arch, to));
}

static const struct stepping table[] = {
    {EM_AARCH64, 0xd4000001, GENERIC_NUMBERS, arm64_reach, arm64_move},
    {EM_RISCV, 0x00000073, GENERIC_NUMBERS, riscv64_reach, riscv64_move},
    {EM_LOONGARCH, 0x002b0000, GENERIC_NUMBERS, loongarch64_reach, loongarch64_move},
    {EM_PPC64, 0x44000002, 120, 173, 178, 2, 189, ppc64_reach, ppc64_move},
    {EM_CSKY, 0x2020c000, GENERIC_NUMBERS, csky_reach, csky_move},
};

const struct stepping *arch_stepping(const struct arch *arch)
{
    for (int i = 0; i < COUNT_OF(table); i++)
        if (table[i].elf_machine == arch->elf_machine)
            return &table[i];
    return NULL;
}

struct reach stepping_reach(const struct arch *arch, const struct instruction *instruction,
                            const uint8_t *bytes, const uint64_t *registers)
{
    const struct transfer *transfer = &instruction->transfer;
    struct reach reach = REACH_NOWHERE;
    if (instruction->bulk_store)
        return REACH_ANYWHERE;
    if (!transfer->count || (transfer->store && transfer->base == NO_REGISTER))
        reach = arch_stepping(arch)->reach(arch, bytes, registers);
    else if (transfer->store)
        reach = (struct reach){registers[transfer->base] + transfer->offset,
                               (uint64_t)transfer->count * arch->word_size};
    reach.address = arch_wrap(arch, reach.address);
    return reach;
}
