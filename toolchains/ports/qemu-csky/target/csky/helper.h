/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C-SKY helper declarations
 */

DEF_HELPER_2(raise_exception, noreturn, env, i32)
DEF_HELPER_FLAGS_3(divs, TCG_CALL_NO_WG, i32, env, s32, s32)
DEF_HELPER_FLAGS_3(divu, TCG_CALL_NO_WG, i32, env, i32, i32)
DEF_HELPER_FLAGS_1(brev, TCG_CALL_NO_RWG_SE, i32, i32)
