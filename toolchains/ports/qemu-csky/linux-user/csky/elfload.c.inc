/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C-SKY part of the ELF loader and of core dumps
 */

#define EM_CSKY 252
#define EM_CSKY_OLD 39

#define EF_CSKY_ABIMASK 0xf0000000
#define EF_CSKY_ABIV2 0x20000000
#define EF_CSKY_FLOAT 0x00002000

#define ELF_ARCH EM_CSKY
#define ELF_CLASS ELFCLASS32
#define ELF_EXEC_PAGESIZE 4096
#define EXSTACK_DEFAULT true
#define VDSO_HEADER "csky-vdso.c.inc"

#define elf_check_arch(x) ((x) == EM_CSKY || (x) == EM_CSKY_OLD)

static bool csky_check_elf_flags(uint32_t flags, Error **errp)
{
    /* Tools from before ABIv2 leave the field empty. */
    if ((flags & EF_CSKY_ABIMASK) != EF_CSKY_ABIV2) {
        error_setg(errp, "C-SKY ABIv1 programs are not supported, only ABIv2");
        return false;
    }
    if (flags & EF_CSKY_FLOAT) {
        error_setg(errp, "C-SKY hard-float programs are not supported; "
                         "build with -mfloat-abi=soft");
        return false;
    }
    return true;
}

static inline void init_thread(struct target_pt_regs *regs,
                               struct image_info *infop)
{
    regs->pc = infop->entry;
    regs->usp = infop->start_stack;
}

#define USE_ELF_CORE_DUMP
#define ELF_NREG 36
typedef target_elf_greg_t target_elf_gregset_t[ELF_NREG];

/*
 * The order is that of ELF_CORE_COPY_REGS in Linux's abiv2/inc/abi/elf.h, not
 * of pt_regs.  Linux too leaves the last two words unused.
 */
static void elf_core_copy_regs(target_elf_gregset_t *regs,
                               const CPUCSKYState *env)
{
    (*regs)[0] = tswapreg(env->pc);
    (*regs)[1] = tswapreg(env->regs[1]);
    (*regs)[2] = tswapreg(env->regs[0]);
    (*regs)[3] = tswapreg(csky_get_psr(env));
    for (int i = 2; i < CSKY_NUM_REGS; i++) {
        (*regs)[i + 2] = tswapreg(env->regs[i]);
    }
}
