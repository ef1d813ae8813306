/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C-SKY arithmetic
 */

static void gen_addc(TCGv z, TCGv x, TCGv y)
{
    TCGv zero = tcg_constant_tl(0);
    TCGv sum = tcg_temp_new();
    TCGv carry = tcg_temp_new();

    tcg_gen_add2_tl(sum, carry, x, zero, cpu_c, zero);
    tcg_gen_add2_tl(sum, cpu_c, sum, carry, y, zero);
    tcg_gen_mov_tl(z, sum);
}

/* C is set when there is no borrow, going in and coming out. */
static void gen_subc(TCGv z, TCGv x, TCGv y)
{
    TCGv not_y = tcg_temp_new();

    tcg_gen_not_tl(not_y, y);
    gen_addc(z, x, not_y);
}

static void gen_divs(TCGv z, TCGv x, TCGv y)
{
    gen_helper_divs(z, tcg_env, x, y);
}

static void gen_divu(TCGv z, TCGv x, TCGv y)
{
    gen_helper_divu(z, tcg_env, x, y);
}

static void gen_mulsh(TCGv z, TCGv x, TCGv y)
{
    TCGv low_x = tcg_temp_new();

    tcg_gen_ext16s_tl(low_x, x);
    tcg_gen_ext16s_tl(z, y);
    tcg_gen_mul_tl(z, z, low_x);
}

TRANS(addu, do_zxy, tcg_gen_add_tl)
TRANS(addc, do_zxy, gen_addc)
TRANS(subu, do_zxy, tcg_gen_sub_tl)
TRANS(subc, do_zxy, gen_subc)
TRANS(divs, do_zxy, gen_divs)
TRANS(divu, do_zxy, gen_divu)
TRANS(mult, do_zxy, tcg_gen_mul_tl)
TRANS(mulsh, do_zxy, gen_mulsh)
TRANS(addi, do_zxi, tcg_gen_addi_tl)
TRANS(subi, do_zxi, tcg_gen_subi_tl)
TRANS(abs, do_zx, tcg_gen_abs_tl)

static void gen_index(TCGv z, TCGv x, TCGv y, int shift)
{
    TCGv offset = tcg_temp_new();

    tcg_gen_shli_tl(offset, y, shift);
    tcg_gen_add_tl(z, x, offset);
}

static bool do_index(DisasContext *ctx, arg_zxy *a, int shift)
{
    gen_index(cpu_regs[a->rz], cpu_regs[a->rx], cpu_regs[a->ry], shift);
    return true;
}

TRANS(ixh, do_index, 1)
TRANS(ixw, do_index, 2)
TRANS(ixd, do_index, 3)

static bool do_constant(DisasContext *ctx, arg_zi *a, uint32_t value)
{
    tcg_gen_movi_tl(cpu_regs[a->rz], value);
    return true;
}

TRANS(movi, do_constant, a->imm)
TRANS(movih, do_constant, (uint32_t)a->imm << 16)
TRANS(bmaski, do_constant, MAKE_64BIT_MASK(0, a->imm))
TRANS(grs, do_constant, ctx->pc + a->imm)

typedef void GenWideMul(TCGv, TCGv, TCGv, TCGv);
typedef void GenWideAdd(TCGv, TCGv, TCGv, TCGv, TCGv, TCGv);

static bool do_multiply(DisasContext *ctx, arg_xy *a, GenWideMul *mul)
{
    mul(cpu_lo, cpu_hi, cpu_regs[a->rx], cpu_regs[a->ry]);
    return true;
}

static bool do_accumulate(DisasContext *ctx, arg_xy *a, GenWideMul *mul,
                          GenWideAdd *add)
{
    TCGv lo = tcg_temp_new();
    TCGv hi = tcg_temp_new();

    mul(lo, hi, cpu_regs[a->rx], cpu_regs[a->ry]);
    add(cpu_lo, cpu_hi, cpu_lo, cpu_hi, lo, hi);
    return true;
}

TRANS(mulu, do_multiply, tcg_gen_mulu2_tl)
TRANS(muls, do_multiply, tcg_gen_muls2_tl)
TRANS(mulua, do_accumulate, tcg_gen_mulu2_tl, tcg_gen_add2_tl)
TRANS(mulus, do_accumulate, tcg_gen_mulu2_tl, tcg_gen_sub2_tl)
TRANS(mulsa, do_accumulate, tcg_gen_muls2_tl, tcg_gen_add2_tl)
TRANS(mulss, do_accumulate, tcg_gen_muls2_tl, tcg_gen_sub2_tl)

static bool do_move_from(DisasContext *ctx, arg_z *a, TCGv source)
{
    tcg_gen_mov_tl(cpu_regs[a->rz], source);
    return true;
}

static bool do_move_to(DisasContext *ctx, arg_x *a, TCGv dest)
{
    tcg_gen_mov_tl(dest, cpu_regs[a->rx]);
    return true;
}

TRANS(mfhi, do_move_from, cpu_hi)
TRANS(mflo, do_move_from, cpu_lo)
TRANS(mthi, do_move_to, cpu_hi)
TRANS(mtlo, do_move_to, cpu_lo)
