/*
 * PowerPC's text is the hardest to read. Its first operand is the source of a store but the
 * destination of a load, r0 as a base means zero, the DS and DQ forms hide part of the opcode in
 * the offset, and the X form's `rA,rB` gives no sign that it is an address. The other targets are
 * here for their floating-point registers.
 */
#include "arch/access.h"

#include "arch/decoding.h"

#include <elf.h>
#include <stdio.h>

#define D_FORM(opcode) 0xfc000000, (opcode##U << 26)
#define DQ_FORM(extended) 0xfc00000f, (61U << 26 | 8 | (extended)) /* of a vector register */
#define X_FORM(extended) 0xfc0007fe, (31U << 26 | (extended) << 1)

static const struct form {
    uint32_t mask, bits;
    bool store;
    char bank;
} ppc64_forms[] = {
    {D_FORM(32), false, 'r'},  /* lwz */
    {D_FORM(36), true, 'r'},   /* stw */
    {D_FORM(50), false, 'f'},  /* lfd */
    {D_FORM(54), true, 'f'},   /* stfd */
    {DQ_FORM(1), false, 'v'},  /* lxv */
    {DQ_FORM(5), true, 'v'},   /* stxv */
    {X_FORM(21), false, 'r'},  /* ldx */
    {X_FORM(53), false, 'r'},  /* ldux */
    {X_FORM(149), true, 'r'},  /* stdx */
    {X_FORM(181), true, 'r'},  /* stdux */
    {X_FORM(599), false, 'f'}, /* lfdx */
    {X_FORM(727), true, 'f'},  /* stfdx */
    {X_FORM(103), false, 'v'}, /* lvx */
    {X_FORM(231), true, 'v'},  /* stvx */
};

static void add_name(struct access *out, const char *bank, int number)
{
    size_t used = strlen(out->name);
    (void)snprintf(out->name + used, sizeof(out->name) - used, "%s%s%d", used ? ", " : "", bank,
                   number);
}

static struct access plain_access(bool store, uint32_t base, int64_t offset)
{
    return (struct access){store, (int)base, NO_REGISTER, offset, .moved = NO_REGISTER};
}

static bool decode_ppc64(uint32_t word, struct access *out)
{
    const struct form *form = ppc64_forms;
    while ((word & form->mask) != form->bits)
        if (++form == ppc64_forms + COUNT_OF(ppc64_forms))
            return false;
    int moved = (int)field(word, 25, 21);
    *out = plain_access(form->store, field(word, 20, 16), 0);
    out->base = out->base ? out->base : NO_REGISTER;
    if (field(word, 31, 26) == 31)
        out->index = (int)field(word, 15, 11);
    else
        out->offset = signed_field(word & ~form->mask, 15, 0);
    if (form->bank == 'r')
        out->moved = moved;
    else if (moved >= (form->bank == 'f' ? 14 : 20))
        add_name(out, (char[]){form->bank, '\0'}, moved);
    return true;
}

static bool decode_arm64(uint32_t word, struct access *out)
{
    bool pair = (word & 0xfe000000) == 0x6c000000;
    *out = plain_access(!field(word, 22, 22), field(word, 9, 5), 0);
    /* After a post-indexed access the offset only moves the base. */
    if (pair)
        out->offset = field(word, 24, 23) == 1 ? 0 : 8 * signed_field(word, 21, 15);
    else if ((word & 0xff800000) == 0xfd000000)
        out->offset = 8 * (int64_t)field(word, 21, 10);
    else if ((word & 0xffa00000) == 0xfc000000)
        out->offset = field(word, 11, 10) == 1 ? 0 : signed_field(word, 20, 12);
    else
        return false;
    const uint32_t moved[] = {field(word, 4, 0), field(word, 14, 10)};
    for (int i = 0; i <= pair; i++)
        if (moved[i] >= 8 && moved[i] <= 15)
            add_name(out, "d", (int)moved[i]);
    return true;
}

static bool decode_riscv64(const struct arch *arch, uint32_t word, struct access *out)
{
    int moved = (int)field(word, 11, 7);
    if ((word & 0x707f) == 0x3007) { /* fld */
        *out = plain_access(false, field(word, 19, 15), signed_field(word, 31, 20));
    } else if ((word & 0x707f) == 0x3027) { /* fsd */
        *out = plain_access(true, field(word, 19, 15), 32 * signed_field(word, 31, 25) + moved);
        moved = (int)field(word, 24, 20);
    } else if ((word & 0xe003) == 0x2002) { /* c.fldsp */
        *out = plain_access(false, arch->sp,
                            field(word, 4, 2) << 6 | field(word, 12, 12) << 5 |
                                field(word, 6, 5) << 3);
    } else if ((word & 0xe003) == 0xa002) { /* c.fsdsp */
        *out = plain_access(true, arch->sp, field(word, 9, 7) << 6 | field(word, 12, 10) << 3);
        moved = (int)field(word, 6, 2);
    } else {
        return false;
    }
    if (moved == 8 || moved == 9 || (moved >= 18 && moved <= 27))
        add_name(out, "fs", moved - (moved < 18 ? 8 : 16));
    return true;
}

static bool decode_loongarch64(uint32_t word, struct access *out)
{
    if ((word & 0xff800000) != 0x2b800000) /* fld.d and fst.d */
        return false;
    *out = plain_access(field(word, 22, 22), field(word, 9, 5), signed_field(word, 21, 10));
    if (field(word, 4, 0) >= 24)
        add_name(out, "fs", (int)field(word, 4, 0) - 24);
    return true;
}

bool arch_other_access(const struct arch *arch, const uint8_t *bytes,
                       const struct instruction *instruction, struct access *out)
{
    if (instruction->size > 4 || instruction->transfer.count)
        return false;
    uint32_t word = arch_integer(arch, bytes, instruction->size);
    switch (arch->elf_machine) {
    case EM_PPC64:
        return decode_ppc64(word, out);
    case EM_AARCH64:
        return decode_arm64(word, out);
    case EM_RISCV:
        return decode_riscv64(arch, word, out);
    case EM_LOONGARCH:
        return decode_loongarch64(word, out);
    default:
        return false;
    }
}
