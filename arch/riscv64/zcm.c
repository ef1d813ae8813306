/*
 * Zcmp and Zcmt: pushes, pops and jumps through a table, in 16 bits.
 *
 * They take the encodings of c.fsdsp. 0xbe42 is `c.fsdsp fa6, 312(sp)` on an RV64GC CPU, and
 * `cm.popret {ra}, 16`, a return, on one with Zcmp. No CPU has both, so this is a second decoder
 * for those encodings, and its user says which applies.
 */
#include "arch/riscv64/isa.h"

#include <stdio.h>

#define FIRST_CALL_ENTRY 32 /* of the table; the entries before it are for jumps */

static int saved_register(unsigned number)
{
    return (int)(number < 2 ? S0 + number : S2 + number - 2);
}

/* The registers, ra and then s0 upwards, fill the top of the stack that is taken or given back. */
static void decode_push_or_pop(struct instruction *out, uint32_t half, bool push)
{
    unsigned list = field(half, 7, 4);
    if (list < 4)
        return is_unknown(out);
    int64_t count = list == 15 ? 13 : list - 3; /* s10 comes only with s11 */
    int64_t size = 16 * ((count + 1) / 2 + field(half, 3, 2));
    transfers(out, push, RA, SP, (push ? 0 : size) - 8 * count);
    for (unsigned i = 0; i < count - 1; i++)
        also_transfers(out, saved_register(i));
    adds(out, SP, SP, push ? -size : size);
    if (field(half, 10, 10))
        goes_through(out, INSTRUCTION_RETURN, RA);
}

static void decode_double_move(struct instruction *out, uint32_t half)
{
    if (!field(half, 5, 5))
        return is_unknown(out);
    bool to_arguments = field(half, 6, 6);
    may_write(out, to_arguments ? A0 : saved_register(field(half, 9, 7)));
    may_write(out, to_arguments ? A1 : saved_register(field(half, 4, 2)));
}

static void decode(const struct arch *arch, const uint8_t *bytes, struct instruction *out)
{
    uint32_t half = arch_integer(arch, bytes, 2);
    if ((half & 0xe003) != 0xa002)
        return riscv64_decode(arch, bytes, out);

    switch (field(half, 12, 8)) {
    case 0x00 ... 0x03: /* cm.jt, cm.jalt */
        if (field(half, 9, 2) < FIRST_CALL_ENTRY)
            return goes_through(out, INSTRUCTION_JUMP, NO_REGISTER);
        return goes_through(out, INSTRUCTION_CALL, RA);
    case 0x0c ... 0x0f: /* cm.mvsa01, cm.mva01s */
        return decode_double_move(out, half);
    case 0x18: /* cm.push */
        return decode_push_or_pop(out, half, true);
    case 0x1c: /* cm.popretz */
        may_write(out, A0);
        /* fall through */
    case 0x1a: /* cm.pop */
    case 0x1e: /* cm.popret */
        return decode_push_or_pop(out, half, false);
    }
    is_unknown(out);
}

/* Zce includes the other two. */
static const char *const names[] = {"zcmp", "zcmt", "zce"};

/* A model and then its properties, as in "rv64,zcmp=true". With no value, a property is on. */
static bool is_in_cpu(const char *cpu)
{
    bool on[COUNT_OF(names)] = {0};
    for (const char *comma = cpu; (comma = strchr(comma, ',')); comma++) {
        char name[16] = "", value[8] = "on";
        (void)sscanf(comma, ",%15[^,=]=%7[^,]", name, value);
        for (int i = 0; i < COUNT_OF(names); i++)
            if (strcmp(name, names[i]) == 0)
                on[i] = value[0] == 't' || value[0] == 'y' || strcmp(value, "on") == 0;
    }
    return memchr(on, true, sizeof(on));
}

/* Tag_RISCV_arch, as in "rv64i2p1_zca1p0_zcmp1p0", is the only text there but a vendor's name. */
static bool is_in_section(const void *bytes, size_t size)
{
    bool found = false;
    for (int i = 0; i < COUNT_OF(names); i++)
        found |= memmem(bytes, size, names[i], strlen(names[i])) != NULL;
    return found;
}

const struct extension riscv64_zcm = {
    .decode = decode,
    .cpu = "rv64,c=false,zca=true,zcb=true,zcd=false,zcmp=true,zcmt=true",
    .is_in_cpu = is_in_cpu,
    .section = ".riscv.attributes",
    .is_in_section = is_in_section,
};
