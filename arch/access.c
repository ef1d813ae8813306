/*
 * Only PowerPC's text needs this. Its first operand is the source of a store but the destination of
 * a load, r0 as a base means zero, the DS form hides part of its opcode in the offset, and the X
 * form's `rA,rB` gives no sign that it is an address.
 */
#include "arch/access.h"

#include "arch/decoding.h"

#include <elf.h>
#include <stdio.h>

#define D_FORM (-1)
#define X_OPCODE 31

static const struct form {
    unsigned opcode;
    int extended;
    bool store;
    char bank;
} ppc64_forms[] = {
    {32, D_FORM, false, 'r'},    /* lwz */
    {36, D_FORM, true, 'r'},     /* stw */
    {50, D_FORM, false, 'f'},    /* lfd */
    {54, D_FORM, true, 'f'},     /* stfd */
    {X_OPCODE, 21, false, 'r'},  /* ldx */
    {X_OPCODE, 53, false, 'r'},  /* ldux */
    {X_OPCODE, 149, true, 'r'},  /* stdx */
    {X_OPCODE, 181, true, 'r'},  /* stdux */
    {X_OPCODE, 599, false, 'f'}, /* lfdx */
    {X_OPCODE, 727, true, 'f'},  /* stfdx */
    {X_OPCODE, 103, false, 'v'}, /* lvx */
    {X_OPCODE, 231, true, 'v'},  /* stvx */
};

static void decode_ppc64(const struct form *form, uint32_t word, struct access *out)
{
    int moved = (int)field(word, 25, 21), base = (int)field(word, 20, 16);
    bool indexed = form->extended != D_FORM;
    *out = (struct access){.store = form->store,
                           .base = base ? base : NO_REGISTER,
                           .index = indexed ? (int)field(word, 15, 11) : NO_REGISTER,
                           .offset = indexed ? 0 : signed_field(word, 15, 0),
                           .moved = form->bank == 'r' ? moved : NO_REGISTER};
    if ((form->bank == 'f' && moved >= 14) || (form->bank == 'v' && moved >= 20))
        (void)snprintf(out->name, sizeof(out->name), "%c%d", form->bank, moved);
}

bool arch_other_access(const struct arch *arch, const uint8_t *bytes,
                       const struct instruction *instruction, struct access *out)
{
    if (arch->elf_machine != EM_PPC64 || instruction->size != 4 || instruction->transfer.count)
        return false;
    uint32_t word = arch_integer(arch, bytes, 4);
    for (int i = 0; i < COUNT_OF(ppc64_forms); i++) {
        const struct form *form = &ppc64_forms[i];
        if (form->opcode == field(word, 31, 26) &&
            (form->extended == D_FORM || form->extended == (int)field(word, 10, 1))) {
            decode_ppc64(form, word, out);
            return true;
        }
    }
    return false;
}
