/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C-SKY loads and stores
 */

/*
 * Linux runs a ck810 with PSR.MM set, so only the atomic accesses have to be
 * aligned.
 */
#define MO_ATOMIC_WORD (MO_LEUL | MO_ALIGN)

typedef void GenAccess(TCGv data, TCGv addr, MemOp op);

static void gen_load(TCGv data, TCGv addr, MemOp op)
{
    tcg_gen_qemu_ld_tl(data, addr, MMU_USER_IDX, op);
}

static void gen_store(TCGv data, TCGv addr, MemOp op)
{
    tcg_gen_qemu_st_tl(data, addr, MMU_USER_IDX, op);
}

static TCGv gen_address(TCGv base, int offset)
{
    TCGv addr = tcg_temp_new();

    tcg_gen_addi_tl(addr, base, offset);
    return addr;
}

static bool do_offset(DisasContext *ctx, arg_zxi *a, GenAccess *gen, MemOp op)
{
    gen(cpu_regs[a->rz], gen_address(cpu_regs[a->rx], a->imm), op);
    return true;
}

TRANS(ld_b, do_offset, gen_load, MO_UB)
TRANS(ld_bs, do_offset, gen_load, MO_SB)
TRANS(ld_h, do_offset, gen_load, MO_LEUW)
TRANS(ld_hs, do_offset, gen_load, MO_LESW)
TRANS(ld_w, do_offset, gen_load, MO_LEUL)
TRANS(st_b, do_offset, gen_store, MO_UB)
TRANS(st_h, do_offset, gen_store, MO_LEUW)
TRANS(st_w, do_offset, gen_store, MO_LEUL)

static bool do_indexed(DisasContext *ctx, arg_indexed *a, GenAccess *gen,
                       MemOp op)
{
    TCGv addr;

    if (!is_power_of_2(a->scale)) {
        return false;
    }
    addr = tcg_temp_new();
    gen_index(addr, cpu_regs[a->rx], cpu_regs[a->ry], ctz32(a->scale));
    gen(cpu_regs[a->rz], addr, op);
    return true;
}

TRANS(ldr_b, do_indexed, gen_load, MO_UB)
TRANS(ldr_bs, do_indexed, gen_load, MO_SB)
TRANS(ldr_h, do_indexed, gen_load, MO_LEUW)
TRANS(ldr_hs, do_indexed, gen_load, MO_LESW)
TRANS(ldr_w, do_indexed, gen_load, MO_LEUL)
TRANS(str_b, do_indexed, gen_store, MO_UB)
TRANS(str_h, do_indexed, gen_store, MO_LEUW)
TRANS(str_w, do_indexed, gen_store, MO_LEUL)

static TCGv gen_literal(DisasContext *ctx, int offset)
{
    TCGv value = tcg_temp_new();

    gen_load(value, tcg_constant_tl((ctx->pc + offset) & ~3), MO_LEUL);
    return value;
}

static bool trans_lrw(DisasContext *ctx, arg_lrw *a)
{
    tcg_gen_mov_tl(cpu_regs[a->rz], gen_literal(ctx, a->imm));
    return true;
}

static bool trans_pld(DisasContext *ctx, arg_pld *a)
{
    return true;
}

/* The registers in the mask are in ascending order from addr. */
typedef void GenBlock(uint32_t mask, TCGv addr);

/* No register changes until all is read, so that a fault can be resumed. */
static void gen_load_block(uint32_t mask, TCGv addr)
{
    TCGv values[CSKY_NUM_REGS];
    int n = 0;

    for (uint32_t left = mask; left; left &= left - 1, n++) {
        values[n] = tcg_temp_new();
        gen_load(values[n], gen_address(addr, 4 * n), MO_LEUL);
    }
    for (n = 0; mask; mask &= mask - 1, n++) {
        tcg_gen_mov_tl(cpu_regs[ctz32(mask)], values[n]);
    }
}

static void gen_store_block(uint32_t mask, TCGv addr)
{
    for (int n = 0; mask; mask &= mask - 1, n++) {
        gen_store(cpu_regs[ctz32(mask)], gen_address(addr, 4 * n), MO_LEUL);
    }
}

static bool do_pair(DisasContext *ctx, arg_zxi *a, GenBlock *gen)
{
    if (a->rz + 2 > CSKY_NUM_REGS) {
        return false;
    }
    gen(3u << a->rz, gen_address(cpu_regs[a->rx], a->imm));
    return true;
}

static bool do_multiple(DisasContext *ctx, arg_multiple *a, GenBlock *gen)
{
    if (a->first + a->count > CSKY_NUM_REGS) {
        return false;
    }
    gen(MAKE_64BIT_MASK(a->first, a->count), cpu_regs[a->rx]);
    return true;
}

TRANS(ld_d, do_pair, gen_load_block)
TRANS(st_d, do_pair, gen_store_block)
TRANS(ldm, do_multiple, gen_load_block)
TRANS(stm, do_multiple, gen_store_block)

/* A list can hold r4 to r11, r15, r16, r17 and r28. */
static bool list_to_mask(arg_list *a, uint32_t *mask)
{
    *mask = (BIT(a->r4_count) - 1) << 4 | a->r15 << CSKY_REG_LR |
            (BIT(a->r16_count) - 1) << 16 | a->r28 << CSKY_REG_GB;
    return a->r4_count <= 8 && a->r16_count <= 2;
}

static bool trans_push(DisasContext *ctx, arg_push *a)
{
    TCGv sp = cpu_regs[CSKY_REG_SP];
    TCGv new_sp;
    uint32_t mask;

    if (!list_to_mask(a, &mask)) {
        return false;
    }
    new_sp = gen_address(sp, -4 * ctpop32(mask));
    gen_store_block(mask, new_sp);
    tcg_gen_mov_tl(sp, new_sp);
    return true;
}

/* pop also returns, whether or not its list has r15. */
static bool trans_pop(DisasContext *ctx, arg_pop *a)
{
    TCGv sp = cpu_regs[CSKY_REG_SP];
    uint32_t mask;

    if (!list_to_mask(a, &mask)) {
        return false;
    }
    gen_load_block(mask, sp);
    tcg_gen_addi_tl(sp, sp, 4 * ctpop32(mask));
    gen_jump(ctx, cpu_regs[CSKY_REG_LR]);
    return true;
}

static bool trans_ldex_w(DisasContext *ctx, arg_ldex_w *a)
{
    TCGv addr = gen_address(cpu_regs[a->rx], a->imm);

    gen_load(cpu_excl_val, addr, MO_ATOMIC_WORD);
    tcg_gen_mov_tl(cpu_excl_addr, addr);
    tcg_gen_mov_tl(cpu_regs[a->rz], cpu_excl_val);
    return true;
}

/* Leaves 1 in rz if it stored, and 0 if not. */
static bool trans_stex_w(DisasContext *ctx, arg_stex_w *a)
{
    TCGv addr = gen_address(cpu_regs[a->rx], a->imm);
    TCGv old = tcg_temp_new();
    TCGv stored = tcg_temp_new();
    TCGLabel *done = gen_new_label();

    tcg_gen_movi_tl(stored, 0);
    tcg_gen_brcond_tl(TCG_COND_NE, addr, cpu_excl_addr, done);
    tcg_gen_atomic_cmpxchg_tl(old, addr, cpu_excl_val, cpu_regs[a->rz],
                              MMU_USER_IDX, MO_ATOMIC_WORD);
    tcg_gen_setcond_tl(TCG_COND_EQ, stored, old, cpu_excl_val);
    gen_set_label(done);
    tcg_gen_mov_tl(cpu_regs[a->rz], stored);
    tcg_gen_movi_tl(cpu_excl_addr, CSKY_NO_RESERVATION);
    return true;
}

static bool trans_sync(DisasContext *ctx, arg_sync *a)
{
    tcg_gen_mb(TCG_MO_ALL | TCG_BAR_SC);
    return true;
}
