/*
 * @purpose Each DW_OP that CFI may use decides the step through a function that is named after it.
 * @tags assembly cfi dwarf
 * @script own-tables.ld
 * @cflags -g0 -static -no-pie -nostdlib -Wl,--traditional-format,--no-relax,--build-id=none
 * @profiles O2
 * @since 2
 */
#include "own-tables.h"

/* clang-format off */
/*
 * The operations start with the CFA on the stack, and must leave it there. IS(value) takes the top
 * entry off, and adds a multiple of its error to the one below, so that any wrong entry ends as a
 * wrong address for the return address.
 */
#define PUSH(value) OP(consts) SLEB(value)
#define IS(value) PUSH(value) OP(minus) LITERAL(17) OP(mul) OP(plus)
#define LITERAL(value) OP_WITH(lit0, value)
#define CHECK_AFTER(name, code, operations)                                                     \
    FUNCTION(name, MAKE_FRAME code SAVE_LINK                                                    \
                   ROW(CFA(expression) ULEB(LINK_COLUMN)                                        \
                       BLOCK(operations PUSH(LINK_SLOT - FRAME_SIZE) OP(plus)))                 \
                   CALL(callee) TAKE_LINK DROP_FRAME)
#define CHECK(name, operations) CHECK_AFTER(name, "", operations)

#define UNARY(name, value, result) PUSH(value) OP(name) IS(result)
#define BINARY(name, left, right, result) PUSH(left) PUSH(right) OP(name) IS(result)
#define COMPARISON(name, less, equal, greater)                                                  \
    CHECK(op_##name, BINARY(name, -3, 2, less) BINARY(name, 2, 2, equal)                        \
                     BINARY(name, 2, -3, greater) BINARY(name, 2, 5, less))
#define BRANCH(name, label) OP(name) BYTES_2(label - . - 2)

/* Known bytes to read, in the tables' own section but after their end. */
#define AT_BYTES OP(addr) WORD(IN_TABLES(.Lbytes))
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define BY_ORDER(big, little) big
#else
#define BY_ORDER(big, little) little
#endif
#define READ(size, big, little) AT_BYTES OP(deref_size) BYTE(size) IS(BY_ORDER(big, little))

#if __SIZEOF_POINTER__ == 8
#define WIDE(narrow, wide) wide
#else
#define WIDE(narrow, wide) narrow
#endif

__asm__(PROGRAM(
    CHECK(op_lit, LITERAL(0) IS(0) LITERAL(1) IS(1) LITERAL(16) IS(16) LITERAL(31) IS(31))
    CHECK(op_const1u, OP(const1u) BYTE(0x93) IS(0x93))
    CHECK(op_const1s, OP(const1s) BYTE(-109) IS(-109) OP(const1s) BYTE(0x7f) IS(0x7f))
    CHECK(op_const2u, OP(const2u) BYTES_2(0x9321) IS(0x9321))
    CHECK(op_const2s, OP(const2s) BYTES_2(-0x6321) IS(-0x6321) OP(const2s) BYTES_2(0x7fff) IS(0x7fff))
    CHECK(op_const4u, OP(const4u) BYTES_4(0x93214567) IS(0x93214567))
    CHECK(op_const4s, OP(const4s) BYTES_4(-0x63214567) IS(-0x63214567)
                      OP(const4s) BYTES_4(0x7fffffff) IS(0x7fffffff))
    CHECK(op_const8u, OP(const8u) BYTES_8(WIDE(0x12345678, 0x123456789abcdef))
                      IS(WIDE(0x12345678, 0x123456789abcdef)))
    CHECK(op_const8s, OP(const8s) BYTES_8(WIDE(-0x12345678, -0x123456789abcdef))
                      IS(WIDE(-0x12345678, -0x123456789abcdef)))
    CHECK(op_constu, OP(constu) ULEB(0x1fffc0) IS(0x1fffc0))
    CHECK(op_consts, OP(consts) SLEB(-100000) OP(const4u) BYTES_4(100003) OP(plus) IS(3))
    CHECK(op_addr, OP(addr) WORD(CODE_ADDRESS) IS(CODE_ADDRESS))
    CHECK(op_GNU_encoded_addr, OP(GNU_encoded_addr) ENCODING(pcrel, sdata4)
                               POINTER(pcrel, sdata4, CODE_ADDRESS) IS(CODE_ADDRESS))

    /* Each register is held against the CFA. */
    CHECK(op_breg, OP_WITH(breg0, SP_COLUMN) SLEB(-200) OP(over) OP(minus) IS(-200 - FRAME_SIZE)
                   OP_WITH(breg0, SAVED_COLUMN) SLEB(7) OP(over) OP(minus) IS(7 - SAVED_BELOW_CFA))
    CHECK(op_bregx, OP(bregx) ULEB(SP_COLUMN) SLEB(-200) OP(over) OP(minus) IS(-200 - FRAME_SIZE)
                    OP(bregx) ULEB(SAVED_COLUMN) SLEB(7) OP(over) OP(minus) IS(7 - SAVED_BELOW_CFA))

    CHECK(op_dup, PUSH(5) PUSH(9) OP(dup) IS(9) IS(9) IS(5))
    CHECK(op_drop, PUSH(5) PUSH(9) OP(drop) IS(5))
    CHECK(op_over, PUSH(5) PUSH(9) OP(over) IS(5) IS(9) IS(5))
    CHECK(op_swap, PUSH(5) PUSH(9) OP(swap) IS(5) IS(9))
    CHECK(op_rot, PUSH(5) PUSH(9) PUSH(14) OP(rot) IS(9) IS(5) IS(14))
    CHECK(op_pick, PUSH(5) PUSH(9) PUSH(14) OP(pick) BYTE(2) IS(5) OP(pick) BYTE(0) IS(14)
                   IS(14) IS(9) IS(5))
    /* libgcc has room for 64 entries. */
    CHECK(op_deep_stack, ".rept 48\n" LITERAL(3) ".endr\n .rept 47\n" OP(plus) ".endr\n" IS(144))

    CHECK_AFTER(op_deref, SET(SCRATCH, 0x1234) STORE(SCRATCH, SP, SPARE_SLOT),
                OP_WITH(breg0, SP_COLUMN) SLEB(SPARE_SLOT) OP(deref) IS(0x1234))
    CHECK(op_deref_size_1, READ(1, 0x81, 0x81))
    CHECK(op_deref_size_2, READ(2, 0x8192, 0x9281))
    CHECK(op_deref_size_3, READ(3, 0x8192a3, 0xa39281))
    CHECK(op_deref_size_4, READ(4, 0x8192a3b4, 0xb4a39281))
#if __SIZEOF_POINTER__ == 8
    CHECK(op_deref_size_5, READ(5, 0x8192a3b4c5, 0xc5b4a39281))
    CHECK(op_deref_size_8, READ(8, -0x7e6d5c4b3a291808, -0x0718293a4b5c6d7f))
#endif

    CHECK(op_abs, UNARY(abs, -7, 7) UNARY(abs, 9, 9) UNARY(abs, 0x40000001, 0x40000001))
    CHECK(op_neg, UNARY(neg, -7, 7) UNARY(neg, 9, -9))
    CHECK(op_not, UNARY(not, 0x5a, -0x5b))
    CHECK(op_and, BINARY(and, 0x6c, 0x5a, 0x48) BINARY(and, -3, -16, -16))
    CHECK(op_or, BINARY(or, 0x6c, 0x5a, 0x7e))
    CHECK(op_xor, BINARY(xor, 0x6c, 0x5a, 0x36))
    CHECK(op_plus, BINARY(plus, 0x6c, -0x5a, 0x12))
    CHECK(op_plus_uconst, PUSH(-5) OP(plus_uconst) ULEB(0x3fc1) IS(0x3fbc))
    CHECK(op_minus, BINARY(minus, 5, 12, -7))
    CHECK(op_mul, BINARY(mul, -6, 7, -42) BINARY(mul, 6, 0, 0) BINARY(mul, 6, 1, 6))
    CHECK(op_div, BINARY(div, 45, 7, 6) BINARY(div, -45, 7, -6) BINARY(div, 45, -7, -6)
                  BINARY(div, 45, 1, 45))
    CHECK(op_mod, BINARY(mod, 45, 7, 3) BINARY(mod, 45, 1, 0))
    CHECK(op_shl, BINARY(shl, 0x35, 9, 0x6a00))
    CHECK(op_shr, BINARY(shr, 0x6a80, 9, 0x35))
    CHECK(op_shr_of_negative, BINARY(shr, -1, 8 * __SIZEOF_POINTER__ - 4, 15))
    CHECK(op_shra, BINARY(shra, 0x6a80, 9, 0x35) BINARY(shra, -256, 4, -16))

    COMPARISON(eq, 0, 1, 0)
    COMPARISON(ne, 1, 0, 1)
    COMPARISON(lt, 1, 0, 0)
    COMPARISON(le, 1, 1, 0)
    COMPARISON(gt, 0, 0, 1)
    COMPARISON(ge, 0, 1, 1)

    CHECK(op_skip, PUSH(5) BRANCH(skip, 10f) OP(neg) "10:" OP(not) IS(-6))
    CHECK(op_bra, PUSH(5) PUSH(0x100) BRANCH(bra, 10f) OP(neg) "10:" OP(not) IS(-6)
                  PUSH(5) PUSH(0) BRANCH(bra, 10f) OP(neg) "10:" OP(not) IS(4))
    /* It counts 3 down, and adds 10 each time. */
    CHECK(op_bra_backwards, PUSH(0) PUSH(3)
                            "10:" OP(swap) OP(plus_uconst) ULEB(10) OP(swap) LITERAL(1) OP(minus)
                            OP(dup) BRANCH(bra, 10b) IS(0) IS(30))
    CHECK(op_nop, PUSH(5) OP(nop) IS(5)))

    TABLES(".Lbytes: .byte 0x81, 0x92, 0xa3, 0xb4, 0xc5, 0xd6, 0xe7, 0xf8\n"));
/* clang-format on */
