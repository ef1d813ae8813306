/* DWARF expressions, against the meanings that the standard gives their operations. */
#include "tests/unit/suite.h"
#include "unwind/cfi.h"

#include <dwarf.h>

#define MOST_OPERATIONS 12
#define SP_VALUE 0x1000
#define BIAS 0x50000
#define FAILS UINT64_C(0xfa11)

#define OP(name)             \
    {                        \
        .atom = DW_OP_##name \
    }
#define WITH(name, operand)                                 \
    {                                                       \
        .atom = DW_OP_##name, .number = (uint64_t)(operand) \
    }
#define N(value) WITH(consts, value)
/* Here every operation takes 3 bytes, so a branch can count operations. */
#define BRANCH(name, operations) WITH(name, 3 * (operations))

/* clang-format off */
static const struct example {
    const char *arch;
    uint64_t value;
    Dwarf_Op operations[MOST_OPERATIONS];
} examples[] = {
    {"arm64", 31, {OP(lit31)}},
    {"arm64", BIAS + 8, {WITH(addr, 8)}},
    {"arm64", SP_VALUE + 32 + 5, {OP(call_frame_cfa), WITH(plus_uconst, 5)}},
    {"arm64", 4, {N(7), N(3), OP(minus)}},
    {"arm64", -3, {N(-7), N(2), OP(div)}},
    {"arm64", INT64_MIN, {N(INT64_MIN), N(-1), OP(div)}},
    {"arm64", 1, {N(7), N(3), OP(mod)}},
    {"arm64", 42, {N(6), N(7), OP(mul)}},
    {"arm64", 13, {N(12), N(10), OP(and), N(1), OP(or), N(4), OP(xor)}},
    {"arm64", 40, {N(5), N(3), OP(shl)}},
    {"arm64", 0, {N(5), N(64), OP(shl)}},
    {"arm64", 15, {N(-1), N(60), OP(shr)}},
    {"arm64", -1, {N(-8), N(200), OP(shra)}},
    {"arm64", 1, {N(-1), N(0), OP(lt)}},
    {"arm64", 0, {N(-1), N(0), OP(ge)}},
    {"arm64", 2, {N(3), N(3), OP(le), N(3), N(3), OP(gt), OP(plus), N(2), N(3), OP(ne), OP(plus)}},
    {"arm64", 5, {N(-5), OP(abs), OP(not), OP(neg), N(1), OP(minus)}},
    {"arm64", 1, {N(1), N(2), OP(swap)}},
    {"arm64", 1, {N(1), N(2), OP(over)}},
    {"arm64", 1, {N(1), N(2), N(3), WITH(pick, 2)}},
    {"arm64", 2, {N(1), N(2), N(3), OP(rot)}},
    {"arm64", 3, {N(1), N(2), N(3), OP(rot), OP(drop), OP(drop)}},
    {"arm64", 0x0807060504030201, {N(SP_VALUE), OP(deref)}},
    {"arm64", 0x0302, {N(SP_VALUE + 1), WITH(deref_size, 2)}},
    {"ppc64", 0x010203, {N(SP_VALUE), WITH(deref_size, 3)}},
    {"arm64", 1, {N(1), N(9), BRANCH(bra, 1), N(2), OP(nop)}},
    {"arm64", 2, {N(1), N(0), BRANCH(bra, 1), N(2), OP(nop)}},
    {"arm64", 1, {N(1), BRANCH(skip, 1), N(2)}},
    {"arm64", 8, {N(1), OP(dup), OP(plus), OP(dup), N(8), OP(ne), BRANCH(bra, -6)}},

    {"csky", 0xffffffff, {N(1), N(2), OP(minus)}},
    {"csky", 0xfffffffe, {N(-8), N(2), OP(shra)}},
    {"csky", 1, {N(0x80000000), N(0), OP(lt)}},
    {"csky", 0x04030201, {N(SP_VALUE), OP(deref)}},

    {"arm64", FAILS, {OP(nop)}},
    {"arm64", FAILS, {N(1), OP(plus)}},
    {"arm64", FAILS, {N(1), N(0), OP(div)}},
    {"arm64", FAILS, {N(1), N(0), OP(mod)}},
    {"arm64", FAILS, {N(1), WITH(pick, 1)}},
    {"arm64", FAILS, {N(0), OP(deref)}},
    {"arm64", FAILS, {N(SP_VALUE), WITH(deref_size, 9)}},
    {"arm64", FAILS, {WITH(bregx, 3)}},
    {"arm64", FAILS, {N(1), N(1), OP(push_object_address)}},
    {"arm64", FAILS, {N(1), BRANCH(skip, -1)}},
    {"arm64", FAILS, {N(1), BRANCH(skip, -2)}},
};
/* clang-format on */

static bool read_memory(const void *arch, uint64_t address, size_t size, uint64_t *value)
{
    static const uint8_t bytes[] = {1, 2, 3, 4, 5, 6, 7, 8};
    if (address - SP_VALUE >= sizeof(bytes) || size > SP_VALUE + sizeof(bytes) - address)
        return false;
    *value = arch_integer(arch, bytes + (address - SP_VALUE), size);
    return true;
}

/* A frame that has only sp, and a row whose CFA is 32 above that. */
static struct frame frame;
static struct cfi_row row;
static Dwarf_Op cfa;

static struct cfi_context context_for(const struct arch *arch)
{
    frame = (struct frame){.valid = REGISTER_BIT(arch->sp)};
    frame.registers[arch->sp] = SP_VALUE;
    cfa = (Dwarf_Op){.atom = DW_OP_bregx, .number = arch->sp, .number2 = 32};
    row = (struct cfi_row){.return_column = arch->link,
                           .cfa = {.kind = RULE_VALUE, .count = 1, .operations = &cfa}};
    return (struct cfi_context){arch, &frame, BIAS, read_memory, arch};
}

static uint64_t evaluate(struct example example)
{
    struct cfi_context context = context_for(arch_by_name(example.arch));
    struct rule rule = {.kind = RULE_VALUE, .operations = example.operations};
    for (; rule.count < MOST_OPERATIONS && example.operations[rule.count].atom; rule.count++)
        example.operations[rule.count].offset = 3 * rule.count;
    uint64_t value;
    return cfi_evaluate(&row, &rule, &context, &value) ? value : FAILS;
}

START_TEST(an_expression_has_its_value)
{
    ck_assert_uint_eq(evaluate(examples[_i]), examples[_i].value);
}

START_TEST(a_cfa_that_needs_itself_fails)
{
    struct cfi_context context = context_for(arch_by_name("arm64"));
    uint64_t value;
    cfa.atom = DW_OP_call_frame_cfa;
    ck_assert(!cfi_cfa(&row, &context, &value));
}

START_TEST(rules_recover_registers)
{
    const struct arch *arch = arch_by_name("arm64");
    struct cfi_context context = context_for(arch);
    Dwarf_Op slot[] = {OP(call_frame_cfa), WITH(plus_uconst, -32)};
    uint64_t value;
    row.rules[19] = (struct rule){.kind = RULE_SAVED_AT, .count = 2, .operations = slot};
    row.rules[20] = (struct rule){.kind = RULE_VALUE, .count = 2, .operations = slot};
    row.rules[arch->pc].kind = RULE_SAME;
    ck_assert(cfi_recover(&row, 19, &context, &value) && value == 0x0807060504030201);
    ck_assert(cfi_recover(&row, 20, &context, &value) && value == SP_VALUE);
    ck_assert(!cfi_recover(&row, 21, &context, &value));
    ck_assert(!cfi_recover(&row, arch->pc, &context, &value));

    frame.valid |= REGISTER_BIT(arch->link) | REGISTER_BIT(arch->pac_mask);
    frame.registers[arch->link] = 0x002a000000401000;
    frame.registers[arch->pac_mask] = 0x00ff000000000000;
    ck_assert(cfi_recover(&row, arch->pc, &context, &value) && value == 0x401000);
}

/* The sanitizers see to the rest. */
START_TEST(random_expressions_end_with_a_value_of_the_targets_width)
{
    static const int64_t operands[] = {0, 1, -1, -3, -9, 3, 31, 64, SP_VALUE, INT64_MIN, INT32_MIN};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned succeeded = 0;
    for (int round = 0; round < 100000; round++) {
        struct example example = {.arch = round % 2 ? "csky" : "ppc64"};
        for (int i = 0, count = g_rand_int_range(random, 4, 9); i < count; i++) {
            int atom = i < 3 ? DW_OP_consts : g_rand_int_range(random, DW_OP_addr, DW_OP_lit1);
            example.operations[i] = (Dwarf_Op){
                .atom = atom, .number = operands[g_rand_int(random) % G_N_ELEMENTS(operands)]};
        }
        uint64_t value = evaluate(example);
        g_assert_cmphex(value, ==, arch_wrap(arch_by_name(example.arch), value));
        succeeded += value != FAILS;
    }
    ck_assert_uint_gt(succeeded, 10000);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("cfi-expression");
    TCase *tests = tcase_create("expressions");
    tcase_add_loop_test(tests, an_expression_has_its_value, 0, G_N_ELEMENTS(examples));
    tcase_add_test(tests, a_cfa_that_needs_itself_fails);
    tcase_add_test(tests, rules_recover_registers);
    tcase_add_test(tests, random_expressions_end_with_a_value_of_the_targets_width);
    suite_add_tcase(suite, tests);
    return suite;
}
