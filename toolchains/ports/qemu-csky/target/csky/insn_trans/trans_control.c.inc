/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C-SKY branches, calls and traps
 */

static void gen_branch(DisasContext *ctx, TCGCond cond, TCGv value, int offset)
{
    TCGLabel *taken = gen_new_label();

    tcg_gen_brcondi_tl(cond, value, 0, taken);
    gen_goto_tb(ctx, 1, ctx->base.pc_next);
    gen_set_label(taken);
    gen_goto_tb(ctx, 0, ctx->pc + offset);
}

static bool do_branch_c(DisasContext *ctx, arg_i *a, TCGCond cond)
{
    gen_branch(ctx, cond, cpu_c, a->imm);
    return true;
}

static bool do_branch_zero(DisasContext *ctx, arg_xi *a, TCGCond cond)
{
    gen_branch(ctx, cond, cpu_regs[a->rx], a->imm);
    return true;
}

TRANS(bt, do_branch_c, TCG_COND_NE)
TRANS(bf, do_branch_c, TCG_COND_EQ)
TRANS(bez, do_branch_zero, TCG_COND_EQ)
TRANS(bnez, do_branch_zero, TCG_COND_NE)
TRANS(bhz, do_branch_zero, TCG_COND_GT)
TRANS(blsz, do_branch_zero, TCG_COND_LE)
TRANS(blz, do_branch_zero, TCG_COND_LT)
TRANS(bhsz, do_branch_zero, TCG_COND_GE)

static void gen_link(DisasContext *ctx)
{
    tcg_gen_movi_tl(cpu_regs[CSKY_REG_LR], ctx->base.pc_next);
}

static bool trans_br(DisasContext *ctx, arg_br *a)
{
    gen_goto_tb(ctx, 0, ctx->pc + a->imm);
    return true;
}

static bool trans_bsr(DisasContext *ctx, arg_bsr *a)
{
    gen_link(ctx);
    return trans_br(ctx, a);
}

static bool trans_jmp(DisasContext *ctx, arg_jmp *a)
{
    gen_jump(ctx, cpu_regs[a->rx]);
    return true;
}

static bool trans_jsr(DisasContext *ctx, arg_jsr *a)
{
    TCGv dest = tcg_temp_new();

    tcg_gen_mov_tl(dest, cpu_regs[a->rx]);
    gen_link(ctx);
    gen_jump(ctx, dest);
    return true;
}

static bool trans_jmpi(DisasContext *ctx, arg_jmpi *a)
{
    gen_jump(ctx, gen_literal(ctx, a->imm));
    return true;
}

static bool trans_jsri(DisasContext *ctx, arg_jsri *a)
{
    TCGv dest = gen_literal(ctx, a->imm);

    gen_link(ctx);
    gen_jump(ctx, dest);
    return true;
}

static bool trans_bkpt(DisasContext *ctx, arg_bkpt *a)
{
    gen_exception(ctx, EXCP_BREAKPOINT);
    return true;
}

/*
 * Linux's csky_cmpxchg: if the word at r2 is r0 it becomes r1, and r0 becomes
 * 0; if not, r0 becomes 1.  The kernel's way out leaves sp in r3.
 */
static void gen_kernel_cmpxchg(void)
{
    TCGv old = tcg_temp_new();

    tcg_gen_atomic_cmpxchg_tl(old, cpu_regs[2], cpu_regs[0], cpu_regs[1],
                              MMU_USER_IDX, MO_ATOMIC_WORD);
    tcg_gen_setcond_tl(TCG_COND_NE, cpu_regs[0], old, cpu_regs[0]);
    tcg_gen_mov_tl(cpu_regs[3], cpu_regs[CSKY_REG_SP]);
}

/* The vectors are as Linux's trap_init() sets them. */
static bool trans_trap(DisasContext *ctx, arg_trap *a)
{
    switch (a->imm) {
    case 0:
        gen_exception(ctx, EXCP_SYSCALL);
        break;
    case 1:
        gen_exception(ctx, EXCP_BREAKPOINT);
        break;
    case 2:
        gen_kernel_cmpxchg();
        break;
    case 3:
        tcg_gen_ld_tl(cpu_regs[0], tcg_env, ENV_OFFSET(tp_value));
        break;
    default:
        g_assert_not_reached();
    }
    return true;
}
