/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C-SKY instructions that set the condition bit or depend on it
 */

static bool do_compare(DisasContext *ctx, arg_xy *a, TCGCond cond)
{
    tcg_gen_setcond_tl(cond, cpu_c, cpu_regs[a->rx], cpu_regs[a->ry]);
    return true;
}

static bool do_compare_imm(DisasContext *ctx, arg_xi *a, TCGCond cond)
{
    tcg_gen_setcondi_tl(cond, cpu_c, cpu_regs[a->rx], a->imm);
    return true;
}

TRANS(cmphs, do_compare, TCG_COND_GEU)
TRANS(cmplt, do_compare, TCG_COND_LT)
TRANS(cmpne, do_compare, TCG_COND_NE)
TRANS(tst, do_compare, TCG_COND_TSTNE)
TRANS(cmphsi, do_compare_imm, TCG_COND_GEU)
TRANS(cmplti, do_compare_imm, TCG_COND_LT)
TRANS(cmpnei, do_compare_imm, TCG_COND_NE)

static bool trans_btsti(DisasContext *ctx, arg_btsti *a)
{
    tcg_gen_extract_tl(cpu_c, cpu_regs[a->rx], a->imm, 1);
    return true;
}

/* C is set if no byte is zero. */
static bool trans_tstnbz(DisasContext *ctx, arg_tstnbz *a)
{
    TCGv borrows = tcg_temp_new();

    tcg_gen_subi_tl(borrows, cpu_regs[a->rx], 0x01010101);
    tcg_gen_andc_tl(borrows, borrows, cpu_regs[a->rx]);
    tcg_gen_setcondi_tl(TCG_COND_TSTEQ, cpu_c, borrows, 0x80808080);
    return true;
}

static bool do_decrement(DisasContext *ctx, arg_zxi *a, TCGCond cond)
{
    tcg_gen_subi_tl(cpu_regs[a->rz], cpu_regs[a->rx], a->imm);
    tcg_gen_setcondi_tl(cond, cpu_c, cpu_regs[a->rz], 0);
    return true;
}

TRANS(decgt, do_decrement, TCG_COND_GT)
TRANS(declt, do_decrement, TCG_COND_LT)
TRANS(decne, do_decrement, TCG_COND_NE)

static bool do_read_c(DisasContext *ctx, arg_z *a, bool invert)
{
    tcg_gen_xori_tl(cpu_regs[a->rz], cpu_c, invert);
    return true;
}

TRANS(mvc, do_read_c, false)
TRANS(mvcv, do_read_c, true)

static void gen_move_if(bool c, TCGv z, TCGv value)
{
    tcg_gen_movcond_tl(TCG_COND_EQ, z, cpu_c, tcg_constant_tl(c), value, z);
}

static bool do_add_if(DisasContext *ctx, arg_zxi *a, bool c, int addend)
{
    TCGv sum = tcg_temp_new();

    tcg_gen_addi_tl(sum, cpu_regs[a->rx], addend);
    gen_move_if(c, cpu_regs[a->rz], sum);
    return true;
}

static bool do_clear_if(DisasContext *ctx, arg_z *a, bool c)
{
    gen_move_if(c, cpu_regs[a->rz], tcg_constant_tl(0));
    return true;
}

TRANS(incf, do_add_if, false, a->imm)
TRANS(inct, do_add_if, true, a->imm)
TRANS(decf, do_add_if, false, -a->imm)
TRANS(dect, do_add_if, true, -a->imm)
TRANS(clrf, do_clear_if, false)
TRANS(clrt, do_clear_if, true)

/* Each of the next four instructions runs if its bit of imm equals C. */
static bool trans_sce(DisasContext *ctx, arg_sce *a)
{
    TCGv sce = tcg_temp_new();

    tcg_gen_movi_tl(sce, 0x10 | a->imm);
    gen_move_if(true, sce, tcg_constant_tl(0x10 | (a->imm ^ 0xf)));
    tcg_gen_st_tl(sce, tcg_env, ENV_OFFSET(sce));
    ctx->base.is_jmp = DISAS_LOOKUP;
    return true;
}

/* A clear C says that no exception broke into the delayed instructions. */
static bool trans_idly(DisasContext *ctx, arg_idly *a)
{
    tcg_gen_movi_tl(cpu_c, 0);
    return true;
}
