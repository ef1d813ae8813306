/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C-SKY logic, shifts and bit fields
 */

static void gen_andni(TCGv z, TCGv x, int32_t imm)
{
    tcg_gen_andi_tl(z, x, ~imm);
}

static void gen_bclri(TCGv z, TCGv x, int32_t bit)
{
    tcg_gen_andi_tl(z, x, ~(1u << bit));
}

static void gen_bseti(TCGv z, TCGv x, int32_t bit)
{
    tcg_gen_ori_tl(z, x, 1u << bit);
}

TRANS(and, do_zxy, tcg_gen_and_tl)
TRANS(andn, do_zxy, tcg_gen_andc_tl)
TRANS(or, do_zxy, tcg_gen_or_tl)
TRANS(xor, do_zxy, tcg_gen_xor_tl)
TRANS(nor, do_zxy, tcg_gen_nor_tl)
TRANS(andi, do_zxi, tcg_gen_andi_tl)
TRANS(andni, do_zxi, gen_andni)
TRANS(ori, do_zxi, tcg_gen_ori_tl)
TRANS(xori, do_zxi, tcg_gen_xori_tl)
TRANS(bclri, do_zxi, gen_bclri)
TRANS(bseti, do_zxi, gen_bseti)

/* A count in a register has six bits, so it can shift everything out. */
static void gen_shift(TCGv z, TCGv x, TCGv y,
                      void (*extend)(TCGv_i64, TCGv_i32),
                      void (*shift)(TCGv_i64, TCGv_i64, TCGv_i64))
{
    TCGv_i64 value = tcg_temp_new_i64();
    TCGv_i64 count = tcg_temp_new_i64();

    extend(value, x);
    tcg_gen_extu_i32_i64(count, y);
    tcg_gen_andi_i64(count, count, 63);
    shift(value, value, count);
    tcg_gen_extrl_i64_i32(z, value);
}

static void gen_lsl(TCGv z, TCGv x, TCGv y)
{
    gen_shift(z, x, y, tcg_gen_extu_i32_i64, tcg_gen_shl_i64);
}

static void gen_lsr(TCGv z, TCGv x, TCGv y)
{
    gen_shift(z, x, y, tcg_gen_extu_i32_i64, tcg_gen_shr_i64);
}

static void gen_asr(TCGv z, TCGv x, TCGv y)
{
    gen_shift(z, x, y, tcg_gen_ext_i32_i64, tcg_gen_sar_i64);
}

/* GCC rotates right by n with a rotl by 32 - n, so 32 must change nothing. */
static void gen_rotl(TCGv z, TCGv x, TCGv y)
{
    TCGv count = tcg_temp_new();

    tcg_gen_andi_tl(count, y, 31);
    tcg_gen_rotl_tl(z, x, count);
}

static void gen_bgenr(TCGv z, TCGv x)
{
    gen_lsl(z, tcg_constant_tl(1), x);
}

TRANS(lsl, do_zxy, gen_lsl)
TRANS(lsr, do_zxy, gen_lsr)
TRANS(asr, do_zxy, gen_asr)
TRANS(rotl, do_zxy, gen_rotl)
TRANS(bgenr, do_zx, gen_bgenr)
TRANS(lsli, do_zxi, tcg_gen_shli_tl)
TRANS(lsri, do_zxi, tcg_gen_shri_tl)
TRANS(asri, do_zxi, tcg_gen_sari_tl)
TRANS(rotli, do_zxi, tcg_gen_rotli_tl)

/* C gets the last bit out.  The count can be 32, hence the two steps. */
static bool do_shift_carry(DisasContext *ctx, arg_zxi *a, int edge,
                           void (*shift)(TCGv, TCGv, int32_t))
{
    TCGv z = cpu_regs[a->rz];

    shift(z, cpu_regs[a->rx], a->imm - 1);
    tcg_gen_extract_tl(cpu_c, z, edge, 1);
    shift(z, z, 1);
    return true;
}

TRANS(lslc, do_shift_carry, 31, tcg_gen_shli_tl)
TRANS(lsrc, do_shift_carry, 0, tcg_gen_shri_tl)
TRANS(asrc, do_shift_carry, 0, tcg_gen_sari_tl)

/* Rotates the 33 bits of C and x to the right. */
static void gen_xsr(TCGv z, TCGv x, int32_t count)
{
    TCGv above = tcg_temp_new();

    tcg_gen_deposit_tl(above, cpu_c, x, 1, 31);
    tcg_gen_extract_tl(cpu_c, x, count - 1, 1);
    tcg_gen_extract2_tl(z, x, above, count);
}

TRANS(xsr, do_zxi, gen_xsr)

static bool do_extract(DisasContext *ctx, arg_field *a,
                       void (*extract)(TCGv, TCGv, unsigned, unsigned))
{
    if (a->msb < a->lsb) {
        return false;
    }
    extract(cpu_regs[a->rz], cpu_regs[a->rx], a->lsb, a->msb - a->lsb + 1);
    return true;
}

TRANS(zext, do_extract, tcg_gen_extract_tl)
TRANS(sext, do_extract, tcg_gen_sextract_tl)

static bool trans_ins(DisasContext *ctx, arg_ins *a)
{
    if (a->lsb + a->len > 32) {
        return false;
    }
    tcg_gen_deposit_tl(cpu_regs[a->rz], cpu_regs[a->rz], cpu_regs[a->rx],
                       a->lsb, a->len);
    return true;
}

static bool do_extract_byte(DisasContext *ctx, arg_zx *a, int lsb)
{
    tcg_gen_extract_tl(cpu_regs[a->rz], cpu_regs[a->rx], lsb, 8);
    tcg_gen_setcondi_tl(TCG_COND_NE, cpu_c, cpu_regs[a->rz], 0);
    return true;
}

TRANS(xtrb0, do_extract_byte, 24)
TRANS(xtrb1, do_extract_byte, 16)
TRANS(xtrb2, do_extract_byte, 8)
TRANS(xtrb3, do_extract_byte, 0)

static void gen_revh(TCGv z, TCGv x)
{
    tcg_gen_bswap32_i32(z, x);
    tcg_gen_rotli_tl(z, z, 16);
}

static void gen_ff1(TCGv z, TCGv x)
{
    tcg_gen_clzi_tl(z, x, 32);
}

static void gen_ff0(TCGv z, TCGv x)
{
    tcg_gen_not_tl(z, x);
    gen_ff1(z, z);
}

TRANS(revb, do_zx, tcg_gen_bswap32_i32)
TRANS(revh, do_zx, gen_revh)
TRANS(brev, do_zx, gen_helper_brev)
TRANS(ff0, do_zx, gen_ff0)
TRANS(ff1, do_zx, gen_ff1)
