/* The steps that the assist layer takes itself, on machine code that belongs to no file. */
#include "tests/unit/walking.h"
#include "unwind/cached/table.h"
#include "unwind/walk.h"

enum {
    CODE = 0x100000,
    STACK = 0x800000,
    STACK_SIZE = 0x2000,
    SP = STACK + 0x400,
    /* Each scene's code starts with a call and a trap, which is the caller. */
    RETURN_ADDRESS = CODE + 4,
    FUNCTION = CODE + 8,
    INTERRUPTED_PC = 0x12340,
    INTERRUPTED_SP = STACK + 0x1800,
};

#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / 4

static void put(struct snapshot *snapshot, uint64_t address, uint64_t value, unsigned size)
{
    uint8_t bytes[sizeof(value)];
    for (unsigned i = 0; i < size; i++)
        bytes[snapshot->arch->big_endian ? size - 1 - i : i] = value >> 8 * i;
    areas_write(snapshot->areas, address, bytes, size);
}

static struct snapshot scene(const char *name, uint64_t pc, const uint32_t *code, size_t count)
{
    const struct arch *arch = arch_by_name(name);
    struct snapshot snapshot = {arch,
                                {FRAME_INTERRUPTED, REGISTER_BIT(arch->register_count) - 1, {0}},
                                areas_new(),
                                g_array_new(false, false, sizeof(struct module)),
                                0};
    memset(areas_add(snapshot.areas, AREA_STACK, STACK, STACK_SIZE), 0, STACK_SIZE);
    areas_add(snapshot.areas, AREA_CODE, CODE, 4 * count);
    for (size_t i = 0; i < count; i++)
        put(&snapshot, CODE + 4 * i, code[i], 4);
    snapshot.frame.registers[arch->pc] = pc;
    snapshot.frame.registers[arch->sp] = SP;
    return snapshot;
}

/* Frees the scene. */
static struct kept_walk walk_scene(struct snapshot *snapshot)
{
    struct assist assist = assist_back_end(&cached_unwinder, true);
    struct walker *walker = walker_new(&assist.unwinder, snapshot->arch, snapshot->modules);
    struct kept_walk kept = walk_with(walker, snapshot, false);
    walker_free(walker);
    g_array_unref(snapshot->areas);
    g_array_unref(snapshot->modules);
    return kept;
}

static void expect_caller(struct snapshot *snapshot, uint64_t pc, uint64_t sp)
{
    struct kept_walk kept = walk_scene(snapshot);
    ck_assert_uint_eq(kept.depth, 2);
    ck_assert_uint_eq(kept.pcs[1], pc);
    ck_assert_uint_eq(kept.sps[1], sp);
    ck_assert_int_eq(kept.end, SW_END_ERROR); /* nothing says that the caller is the outermost */
}

static void expect_refusal(struct snapshot *snapshot)
{
    struct kept_walk kept = walk_scene(snapshot);
    ck_assert_uint_eq(kept.depth, 1);
    ck_assert_int_eq(kept.end, SW_END_ERROR);
}

/* Linux's own trampolines, as the words that its vDSOs hold. */
static const struct {
    const char *arch;
    const uint32_t *code;
    size_t count;
    int popped[4]; /* at each instruction */
} trampolines[] = {
    {"arm64", WORDS(0xd2801168, 0xd4000001), {0}},
    {"riscv64", WORDS(0x08b00893, 0x00000073), {0}},
    {"loongarch64", WORDS(0x03822c0b, 0x002b0000), {0}},
    {"csky", WORDS(0x008bea07, 0x2020c000), {0}},
    {"ppc64", WORDS(0x4e800421, 0x38210080, 0x380000ac, 0x44000002), {0, 0, 128, 128}},
    {"ppc64le", WORDS(0x4e800421, 0x38210080, 0x380000ac, 0x44000002), {0, 0, 128, 128}},
};

START_TEST(every_instruction_of_a_trampoline_leads_to_the_interrupted_frame)
{
    for (size_t at = 0; at < trampolines[_i].count; at++) {
        struct snapshot snapshot =
            scene(trampolines[_i].arch, CODE + 4 * at, trampolines[_i].code, trampolines[_i].count);
        const struct arch *arch = snapshot.arch;
        snapshot.frame.registers[arch->sp] += trampolines[_i].popped[at];
        put(&snapshot, SP + arch_signal_slot(arch, arch->pc), INTERRUPTED_PC, arch->word_size);
        put(&snapshot, SP + arch_signal_slot(arch, arch->sp), INTERRUPTED_SP, arch->word_size);
        expect_caller(&snapshot, INTERRUPTED_PC, INTERRUPTED_SP);
    }
}

START_TEST(a_signal_frame_outside_the_copy_is_an_error)
{
    struct snapshot snapshot =
        scene(trampolines[_i].arch, CODE, trampolines[_i].code, trampolines[_i].count);
    snapshot.stack_size = 64;
    expect_refusal(&snapshot);
}

/* arm64 */
#define CALL_NEXT 0x94000002                /* bl .+8 */
#define CALL_POINTER 0xd63f0020             /* blr x1 */
#define TRAP 0xd4200000                     /* brk #0 */
#define PUSH 0xa9be7bfd                     /* stp x29, x30, [sp, #-32]! */
#define POP 0xa8c27bfd                      /* ldp x29, x30, [sp], #32 */
#define RET 0xd65f03c0                      /* ret */
#define JUMP 0xd61f0220                     /* br x17 */
#define LOAD_TARGET 0xf9400211              /* ldr x17, [x16] */
#define SKIP_IF_ABOVE 0x54000068            /* b.hi .+12 */
#define SPIN 0x14000000                     /* b . */
#define PROBE 0xd10403ff                    /* sub sp, sp, #256 */
#define UNPROBE 0x910403ff                  /* add sp, sp, #256 */
#define LOOP_BACK 0x54ffffe1                /* b.ne .-4 */
#define SWITCH_STACK 0xf9400002, 0x9100005f /* ldr x2, [x0]; mov sp, x2 */

static struct snapshot called(unsigned at, const uint32_t *code, size_t count)
{
    struct snapshot snapshot = scene("arm64", FUNCTION + 4 * at, code, count);
    snapshot.frame.registers[snapshot.arch->link] = RETURN_ADDRESS;
    return snapshot;
}

START_TEST(a_prologue_that_has_not_run_is_not_read_from_the_stack)
{
    struct snapshot snapshot = called(0, WORDS(CALL_POINTER, TRAP, PUSH, CALL_POINTER, POP, RET));
    expect_caller(&snapshot, RETURN_ADDRESS, SP);
}

START_TEST(a_stale_link_register_is_not_the_caller)
{
    struct snapshot snapshot = called(2, WORDS(CALL_POINTER, TRAP, PUSH, CALL_POINTER, POP, RET));
    snapshot.frame.registers[snapshot.arch->link] = FUNCTION + 8;
    put(&snapshot, SP + 8, RETURN_ADDRESS, 8);
    expect_caller(&snapshot, RETURN_ADDRESS, SP + 32);
}

START_TEST(a_word_that_follows_no_call_is_no_return_address)
{
    struct snapshot snapshot = called(0, WORDS(CALL_POINTER, TRAP, POP, RET));
    put(&snapshot, SP + 8, FUNCTION, 8);
    expect_refusal(&snapshot);
}

START_TEST(a_function_after_a_call_that_never_returns_gives_no_caller)
{
    struct snapshot snapshot =
        called(0, WORDS(CALL_POINTER, TRAP, CALL_POINTER, UNPROBE, PUSH, POP, RET));
    snapshot.frame.registers[snapshot.arch->link] = 0;
    put(&snapshot, SP + 256 - 32 + 8, RETURN_ADDRESS, 8);
    expect_refusal(&snapshot);
}

START_TEST(a_stub_with_no_name_is_stepped_over)
{
    struct snapshot snapshot = called(_i, WORDS(CALL_POINTER, TRAP, LOAD_TARGET, JUMP));
    expect_caller(&snapshot, RETURN_ADDRESS, SP);
}

START_TEST(a_jump_table_is_not_a_tail_call)
{
    struct snapshot snapshot =
        called(2, WORDS(CALL_POINTER, TRAP, PUSH, SKIP_IF_ABOVE, LOAD_TARGET, JUMP, POP, RET));
    expect_refusal(&snapshot);
}

START_TEST(code_that_never_returns_is_traced_from_its_entry)
{
    struct snapshot snapshot = called(1, WORDS(CALL_NEXT, TRAP, PUSH, SPIN));
    put(&snapshot, SP + 8, RETURN_ADDRESS, 8);
    expect_caller(&snapshot, RETURN_ADDRESS, SP + 32);
}

START_TEST(a_loop_that_moves_sp_is_refused)
{
    struct snapshot snapshot = called(0, WORDS(CALL_POINTER, TRAP, PROBE, LOOP_BACK, RET));
    expect_refusal(&snapshot);
}

START_TEST(a_return_on_another_stack_is_not_to_the_caller)
{
    struct snapshot snapshot = called(0, WORDS(CALL_POINTER, TRAP, SWITCH_STACK, RET));
    snapshot.frame.registers[0] = SP + 64;
    put(&snapshot, SP + 64, INTERRUPTED_SP, 8);
    expect_refusal(&snapshot);
}

START_TEST(a_call_through_null_has_its_caller_in_the_link_register)
{
    struct snapshot snapshot = called(0, WORDS(CALL_POINTER, TRAP));
    snapshot.frame.registers[snapshot.arch->pc] = 0;
    expect_caller(&snapshot, RETURN_ADDRESS, SP);
}

START_TEST(the_table_of_rules_keeps_what_it_is_given_and_stays_bounded)
{
    struct rule_table table;
    rule_table_init(&table);
    for (int pc = 1; pc <= RULE_TABLE_LIMIT; pc++)
        rule_table_add(&table, pc, (struct compact_rule){.cfa = pc});
    int kept = 0;
    for (int pc = 1; pc <= RULE_TABLE_LIMIT; pc++)
        kept += rule_table_find(&table, pc)->rule.cfa == pc;
    ck_assert_int_eq(kept, RULE_TABLE_LIMIT);

    uint64_t largest = table.mask;
    rule_table_add(&table, RULE_TABLE_LIMIT + 1, (struct compact_rule){0});
    ck_assert_uint_eq(table.mask, largest);
    ck_assert_uint_eq(table.used, 1);
    ck_assert_uint_eq(rule_table_find(&table, 1)->pc, 0);
    rule_table_clear(&table);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("assist");
    TCase *tests = tcase_create("steps");
    tcase_add_loop_test(tests, every_instruction_of_a_trampoline_leads_to_the_interrupted_frame, 0,
                        G_N_ELEMENTS(trampolines));
    tcase_add_loop_test(tests, a_signal_frame_outside_the_copy_is_an_error, 0,
                        G_N_ELEMENTS(trampolines));
    tcase_add_test(tests, a_prologue_that_has_not_run_is_not_read_from_the_stack);
    tcase_add_test(tests, a_stale_link_register_is_not_the_caller);
    tcase_add_test(tests, a_word_that_follows_no_call_is_no_return_address);
    tcase_add_test(tests, a_function_after_a_call_that_never_returns_gives_no_caller);
    tcase_add_loop_test(tests, a_stub_with_no_name_is_stepped_over, 0, 2);
    tcase_add_test(tests, a_jump_table_is_not_a_tail_call);
    tcase_add_test(tests, code_that_never_returns_is_traced_from_its_entry);
    tcase_add_test(tests, a_loop_that_moves_sp_is_refused);
    tcase_add_test(tests, a_return_on_another_stack_is_not_to_the_caller);
    tcase_add_test(tests, a_call_through_null_has_its_caller_in_the_link_register);
    tcase_add_test(tests, the_table_of_rules_keeps_what_it_is_given_and_stays_bounded);
    suite_add_tcase(suite, tests);
    return suite;
}
