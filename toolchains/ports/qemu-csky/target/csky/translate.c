/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C-SKY ABIv2 translation
 */

#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/helper-proto.h"
#include "exec/helper-gen.h"
#include "exec/translation-block.h"
#include "exec/translator.h"
#include "tcg/tcg-op.h"

#define HELPER_H "helper.h"
#include "exec/helper-info.c.inc"
#undef HELPER_H

/* Only env->sce, and so the next block's flags, is not known. */
#define DISAS_LOOKUP DISAS_TARGET_0

typedef struct DisasContext {
    DisasContextBase base;
    /* The current instruction; base.pc_next is already past it. */
    uint32_t pc;
} DisasContext;

static TCGv cpu_regs[CSKY_NUM_REGS];
static TCGv cpu_pc, cpu_c, cpu_hi, cpu_lo, cpu_excl_addr, cpu_excl_val;

#define ENV_OFFSET(field) offsetof(CPUCSKYState, field)

void csky_translate_init(void)
{
    static char names[CSKY_NUM_REGS][4];

    for (int i = 0; i < CSKY_NUM_REGS; i++) {
        snprintf(names[i], sizeof(names[i]), "r%d", i);
        cpu_regs[i] =
            tcg_global_mem_new(tcg_env, ENV_OFFSET(regs[i]), names[i]);
    }
    cpu_pc = tcg_global_mem_new(tcg_env, ENV_OFFSET(pc), "pc");
    cpu_c = tcg_global_mem_new(tcg_env, ENV_OFFSET(c), "c");
    cpu_hi = tcg_global_mem_new(tcg_env, ENV_OFFSET(hi), "hi");
    cpu_lo = tcg_global_mem_new(tcg_env, ENV_OFFSET(lo), "lo");
    cpu_excl_addr =
        tcg_global_mem_new(tcg_env, ENV_OFFSET(excl_addr), "excl_addr");
    cpu_excl_val =
        tcg_global_mem_new(tcg_env, ENV_OFFSET(excl_val), "excl_val");
}

static void gen_exception(DisasContext *ctx, int excp)
{
    tcg_gen_movi_tl(cpu_pc, ctx->pc);
    gen_helper_raise_exception(tcg_env, tcg_constant_i32(excp));
    ctx->base.is_jmp = DISAS_NORETURN;
}

static void gen_goto_tb(DisasContext *ctx, int slot, uint32_t dest)
{
    if (translator_use_goto_tb(&ctx->base, dest)) {
        tcg_gen_goto_tb(slot);
        tcg_gen_movi_tl(cpu_pc, dest);
        tcg_gen_exit_tb(ctx->base.tb, slot);
    } else {
        tcg_gen_movi_tl(cpu_pc, dest);
        tcg_gen_lookup_and_goto_ptr();
    }
    ctx->base.is_jmp = DISAS_NORETURN;
}

static void gen_jump(DisasContext *ctx, TCGv dest)
{
    tcg_gen_andi_tl(cpu_pc, dest, ~1);
    tcg_gen_lookup_and_goto_ptr();
    ctx->base.is_jmp = DISAS_NORETURN;
}

static int plus_1(DisasContext *ctx, int x)
{
    return x + 1;
}

static int times_2(DisasContext *ctx, int x)
{
    return x * 2;
}

static int times_4(DisasContext *ctx, int x)
{
    return x * 4;
}

/* The second short lrw counts words down from 255. */
static int far_literal(DisasContext *ctx, int x)
{
    return (0xff - x) * 4;
}

#include "decode-insn32.c.inc"
#include "decode-insn16.c.inc"

#define TRANS(NAME, FUNC, ...)                                 \
    static bool trans_##NAME(DisasContext *ctx, arg_##NAME *a) \
    {                                                          \
        return FUNC(ctx, a, __VA_ARGS__);                      \
    }

static bool do_zx(DisasContext *ctx, arg_zx *a, void (*gen)(TCGv, TCGv))
{
    gen(cpu_regs[a->rz], cpu_regs[a->rx]);
    return true;
}

static bool do_zxy(DisasContext *ctx, arg_zxy *a, void (*gen)(TCGv, TCGv, TCGv))
{
    gen(cpu_regs[a->rz], cpu_regs[a->rx], cpu_regs[a->ry]);
    return true;
}

static bool do_zxi(DisasContext *ctx, arg_zxi *a,
                   void (*gen)(TCGv, TCGv, int32_t))
{
    gen(cpu_regs[a->rz], cpu_regs[a->rx], a->imm);
    return true;
}

#include "insn_trans/trans_arith.c.inc"
#include "insn_trans/trans_bit.c.inc"
#include "insn_trans/trans_cond.c.inc"
#include "insn_trans/trans_memory.c.inc"
#include "insn_trans/trans_control.c.inc"

static void csky_tr_init_disas_context(DisasContextBase *db, CPUState *cs)
{
    if (db->tb->flags) {
        db->max_insns = 1;
    }
}

static void csky_tr_tb_start(DisasContextBase *db, CPUState *cs)
{
}

static void csky_tr_insn_start(DisasContextBase *db, CPUState *cs)
{
    /* A plugin may read any register before any instruction. */
    if (db->plugin_enabled) {
        tcg_gen_movi_tl(cpu_pc, db->pc_next);
    }
    tcg_gen_insn_start(db->pc_next);
}

/* Takes this instruction's bit from env->sce; true means skip it. */
static bool gen_advance_sce(DisasContext *ctx)
{
    uint32_t sce = ctx->base.tb->flags;
    uint32_t rest = sce >> 1;

    if (sce) {
        tcg_gen_st_tl(tcg_constant_tl(rest > 1 ? rest : 0), tcg_env,
                      ENV_OFFSET(sce));
    }
    return sce & 1;
}

static void csky_tr_translate_insn(DisasContextBase *db, CPUState *cs)
{
    DisasContext *ctx = container_of(db, DisasContext, base);
    uint32_t insn = translator_lduw(cpu_env(cs), db, db->pc_next);
    int len = csky_insn_len(insn);

    if (len == 4) {
        insn = insn << 16 | translator_lduw(cpu_env(cs), db, db->pc_next + 2);
    }
    ctx->pc = db->pc_next;
    db->pc_next += len;

    if (!gen_advance_sce(ctx) &&
        !(len == 4 ? decode_insn32(ctx, insn) : decode_insn16(ctx, insn))) {
        tcg_gen_st_tl(tcg_constant_tl(insn), tcg_env, ENV_OFFSET(bad_insn));
        gen_exception(ctx, EXCP_UNSUPPORTED);
    }

    /* Only a block's first instruction may fault on being fetched. */
    if (db->is_jmp == DISAS_NEXT &&
        !translator_is_same_page(db, db->pc_next + 2)) {
        db->is_jmp = DISAS_TOO_MANY;
    }
}

static void csky_tr_tb_stop(DisasContextBase *db, CPUState *cs)
{
    DisasContext *ctx = container_of(db, DisasContext, base);

    switch (db->is_jmp) {
    case DISAS_TOO_MANY:
        gen_goto_tb(ctx, 0, db->pc_next);
        break;
    case DISAS_LOOKUP:
        gen_jump(ctx, tcg_constant_tl(db->pc_next));
        break;
    case DISAS_NORETURN:
        break;
    default:
        g_assert_not_reached();
    }
}

static const TranslatorOps csky_tr_ops = {
    .init_disas_context = csky_tr_init_disas_context,
    .tb_start = csky_tr_tb_start,
    .insn_start = csky_tr_insn_start,
    .translate_insn = csky_tr_translate_insn,
    .tb_stop = csky_tr_tb_stop,
};

void csky_translate_code(CPUState *cs, TranslationBlock *tb, int *max_insns,
                         vaddr pc, void *host_pc)
{
    DisasContext ctx;

    translator_loop(cs, tb, max_insns, pc, host_pc, &csky_tr_ops, &ctx.base);
}
