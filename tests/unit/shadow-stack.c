/* The shadow stack on a mock arm64 guest with no symbols, fed one instruction at a time. */
#include "harness/capture/shadow_stack.h"
#include "tests/unit/suite.h"
#include "unwind/snapshot.h"

#include <inttypes.h>

#define MAIN_STACK 0xf000
#define TRAMPOLINE 0x40

enum {
    X19 = 19,
    LINK = 30,
    SP,
    PC,
};

static uint8_t memory[0x10000];
static struct guest guest;
static struct coroutines coroutines;
static struct shadow_stack shadow;
static struct frame frame;
static uint64_t *const registers = frame.registers;

static bool read_memory(void *source, uint64_t address, void *buffer, size_t size)
{
    (void)source;
    return address < sizeof(memory) - size && memcpy(buffer, memory + address, size);
}

static void store(uint64_t address, uint64_t value)
{
    value = GUINT64_TO_LE(value);
    memcpy(memory + address, &value, sizeof(value));
    shadow_stack_note_write(&shadow, address, GUINT64_FROM_LE(value));
}

static void set_up(void)
{
    guest = (struct guest){.arch = arch_by_name("arm64"), .read_memory = read_memory};
    frame =
        (struct frame){FRAME_INTERRUPTED, REGISTER_SPAN(0, PC), {[SP] = MAIN_STACK, [PC] = 0x100}};
    coroutines_init(&coroutines, &guest);
    shadow_stack_init(&shadow, &guest, &coroutines,
                      g_array_new(false, false, sizeof(struct module)), &frame, false);
    store(TRAMPOLINE, 0xd4000001d2801168); /* mov x8, #139; svc #0 */
}

static void begin(uint32_t word)
{
    struct instruction instruction;
    word = GUINT32_TO_LE(word);
    arch_decode(guest.arch, registers[PC], (uint8_t *)&word, sizeof(word), &instruction);
    shadow_stack_expect(&shadow, &instruction, &frame);
    registers[PC] += sizeof(word);
}

static void finish(void)
{
    shadow_stack_advance(&shadow, &frame, shadow_stack_interrupted(&shadow, &frame));
}

/* Runs an instruction whose effect is to set one register. */
static void execute(uint32_t word, int index, uint64_t value)
{
    begin(word);
    registers[index] = value;
    finish();
}

static void begin_call(uint64_t target)
{
    begin(0x94000000 | ((target - registers[PC]) >> 2 & 0x3ffffff));
    registers[LINK] = registers[PC];
    registers[PC] = target;
}

/* A call, and the prologue of the callee. */
static void call(uint64_t target)
{
    begin_call(target);
    finish();
    execute(0xd10083ff, SP, registers[SP] - 32); /* sub sp, sp, #32 */
}

static void save_link(void)
{
    begin(0xf90003fe); /* str x30, [sp] */
    store(registers[SP], registers[LINK]);
    finish();
}

static void close_frame(void)
{
    execute(0x910083ff, SP, registers[SP] + 32); /* add sp, sp, #32 */
}

static void return_to(uint64_t target)
{
    close_frame();
    execute(0xd65f03c0, PC, target); /* ret */
}

static void jump(uint64_t target)
{
    execute(0xd61f0200, PC, target); /* br x16 */
}

/* As longjmp and swapcontext do. */
static void switch_context(uint64_t pc, uint64_t sp)
{
    for (int index = X19; index < LINK; index++)
        execute(0xf9400000 | index, index, 0); /* ldr xN, [x0] */
    execute(0x9100009f, SP, sp);               /* mov sp, x4 */
    jump(pc);
}

/* What the kernel does between two instructions. Returns where the signal frame is. */
static uint64_t deliver_signal(uint64_t handler)
{
    uint64_t sp = registers[SP] - 0x800;
    for (int index = 0; index <= PC; index++)
        memcpy(memory + sp + arch_signal_slot(guest.arch, index),
               &(uint64_t){GUINT64_TO_LE(registers[index])}, 8);
    registers[SP] = sp;
    registers[LINK] = TRAMPOLINE;
    registers[PC] = handler;
    return sp;
}

static void return_from_signal(void)
{
    execute(0xd65f03c0, PC, TRAMPOLINE);
    execute(0xd2801168, 8, 139);
    begin(0xd4000001);
    guest_signal_frame(&guest, registers[SP], &frame);
    finish();
}

/* The callers, outermost first. An interrupted pc has `!`, a trampoline `~`, a lost one `?`. */
static const char *chain(void)
{
    static const char *const marks[] = {"", "~", "!", "+"};
    static char text[256];
    size_t length = 0;
    text[0] = 0;
    for (size_t i = 0; i < shadow.chain->depth; i++) {
        const struct frame *caller = &shadow.chain->activations[i].caller;
        const struct activation *activation = &shadow.chain->activations[i];
        const char *mark = activation->gap == i + 1                ? "gap@"
                           : is_lost(activation->amendment.reason) ? "?"
                                                                   : marks[caller->kind];
        length += g_snprintf(text + length, sizeof(text) - length, "%s%s%" PRIx64, i ? " " : "",
                             mark, caller->registers[PC]);
    }
    return text;
}

START_TEST(a_call_keeps_the_callers_registers_until_it_returns)
{
    call(0x200);
    registers[X19] = 7;
    call(0x300);
    registers[X19] = 8;
    ck_assert_str_eq(chain(), "104 208");
    ck_assert_uint_eq(chain_top(shadow.chain)->caller.registers[X19], 7);
    ck_assert_uint_eq(chain_top(shadow.chain)->caller.registers[SP], MAIN_STACK - 32);
    return_to(0x208);
    ck_assert_str_eq(chain(), "104");
    ck_assert_uint_eq(shadow.switch_length, 0);
}

START_TEST(jumps_tail_calls_and_reads_of_the_pc_make_no_frame)
{
    call(0x200);
    jump(0x280);
    begin_call(0x284);
    finish();
    close_frame();
    jump(0x300);
    ck_assert_str_eq(chain(), "104");
    execute(0xd65f03c0, PC, 0x104);
    ck_assert_str_eq(chain(), "");
}

START_TEST(a_jump_to_a_return_address_in_a_recursive_function_is_no_return)
{
    call(0x200);
    call(0x200);
    jump(0x208);
    ck_assert_str_eq(chain(), "104 208");
}

START_TEST(longjmp_drops_frames_and_is_unjudged_from_its_first_load)
{
    call(0x200);
    call(0x900); /* setjmp */
    return_to(0x208);
    call(0x300);
    call(0x400);
    uint64_t first_load = shadow.now + 1;
    switch_context(0x208, MAIN_STACK - 32);
    ck_assert_str_eq(chain(), "104");
    ck_assert_uint_eq(shadow.switch_length, shadow.now - first_load);
    ck_assert(shadow.chain->depth >= shadow.chain->window_depth);
}

START_TEST(leaving_the_windows_function_by_any_way_is_noticed)
{
    call(0x200);
    shadow.chain->window_depth = shadow.chain->depth;
    call(0x300);
    switch_context(0x104, MAIN_STACK);
    ck_assert(shadow.chain->depth < shadow.chain->window_depth);
}

START_TEST(an_exception_amends_the_frame_that_it_rewrote)
{
    call(0x200);
    save_link();
    call(0x300);
    store(MAIN_STACK - 32, 0x180);
    shadow.chain->activations[0].amendment.id = 7;
    return_to(0x20c);
    close_frame();
    execute(0x8b2463ff, SP, registers[SP]); /* add sp, sp, x4 */
    execute(0xd65f03c0, PC, 0x180);
    ck_assert_str_eq(chain(), "");
    ck_assert_uint_eq(shadow.switch_length, 1);
    const struct amendment *late = (struct amendment *)shadow.amendments->data;
    ck_assert(late->id == 7 && late->flags == REWRITTEN);
}

START_TEST(a_signal_between_a_call_and_its_callee_loses_neither)
{
    begin_call(0x200);
    deliver_signal(0x500);
    finish();
    ck_assert_str_eq(chain(), "104 !200 ~40");
    return_from_signal();
    ck_assert_str_eq(chain(), "104");
    ck_assert_uint_eq(shadow.switch_length, 0);
}

START_TEST(signals_may_come_together_and_straight_after_another_returns)
{
    begin(0xd503201f); /* nop */
    deliver_signal(0x500);
    deliver_signal(0x600);
    finish();
    ck_assert_str_eq(chain(), "!104 ~40 !500 ~40");
    execute(0xd65f03c0, PC, TRAMPOLINE);
    execute(0xd2801168, 8, 139);
    begin(0xd4000001);
    guest_signal_frame(&guest, registers[SP], &frame);
    deliver_signal(0x700);
    finish();
    ck_assert_str_eq(chain(), "!104 ~40 !500 ~40");
    return_from_signal();
    return_from_signal();
    ck_assert_str_eq(chain(), "");
}

START_TEST(a_call_that_faults_has_made_no_frame)
{
    begin(0xd63f0200); /* blr x16 */
    registers[PC] = 0x100;
    uint64_t signal_frame = deliver_signal(0x500);
    finish();
    ck_assert_str_eq(chain(), "!100 ~40");
    store(signal_frame + arch_signal_slot(guest.arch, PC), 0x104);
    ck_assert_int_eq(shadow.chain->activations[0].amendment.reason, UNJUDGED_EDITED_SIGNAL_FRAME);
    return_from_signal();
    ck_assert_str_eq(chain(), "");
}

START_TEST(a_coroutine_has_a_chain_of_its_own)
{
    call(0x200);
    call(0x900);
    switch_context(0x600, 0x4000);
    ck_assert_str_eq(chain(), "");
    call(0x700);
    call(0x900);
    switch_context(0x208, MAIN_STACK - 32);
    ck_assert_str_eq(chain(), "104");
    call(0x900);
    switch_context(0x708, 0x4000 - 32);
    ck_assert_str_eq(chain(), "604");
}

static enum unjudged reason(void)
{
    return chain_top(shadow.chain)->amendment.reason;
}

START_TEST(a_return_that_no_frame_predicts_disproves_the_innermost_until_an_outer_one_returns)
{
    call(0x200);
    call(0x300);
    chain_top(shadow.chain)->amendment.id = 7;
    execute(0xd65f03c0, PC, 0x700);
    ck_assert_str_eq(chain(), "104 ?208 gap@304");
    ck_assert_int_eq(reason(), LOST_AT_LANDING);
    const struct amendment *late = (struct amendment *)shadow.amendments->data;
    ck_assert(late->id == 7 && late->reason == LOST_AT_LANDING && late->instruction == 0x304);
    close_frame();
    return_to(0x104);
    ck_assert_str_eq(chain(), "");
}

START_TEST(a_pc_or_an_sp_that_an_instruction_cannot_give_loses_the_truth)
{
    call(0x200);
    execute(0xd503201f, _i ? PC : SP, 0x700); /* nop */
    ck_assert_str_eq(chain(), _i ? "104 gap@204" : "?104 gap@204");
    ck_assert_int_eq(reason(), LOST_AT_STEP);
}

START_TEST(an_unknown_instruction_loses_the_truth_until_its_function_returns)
{
    call(0x200);
    execute(0x02000000, 0, 0);
    ck_assert_int_eq(reason(), LOST_AT_UNKNOWN_INSTRUCTION);
    call(0x300);
    return_to(0x20c);
    ck_assert_str_eq(chain(), "104 gap@204");
    return_to(0x104);
    ck_assert_str_eq(chain(), "");
}

START_TEST(a_signal_frame_of_another_layout_is_noticed)
{
    call(0x200);
    begin(0xd503201f); /* nop */
    deliver_signal(0x500);
    registers[SP] -= 16;
    finish();
    ck_assert_int_eq(reason(), LOST_AT_SIGNAL_FRAME);
}

START_TEST(a_signed_return_address_with_no_mask_is_noticed)
{
    frame.valid |= _i ? REGISTER_BIT(guest.arch->pac_mask) : 0;
    call(0x200);
    execute(0xd503233f, LINK, registers[LINK] | UINT64_C(0x55) << 48); /* paciasp */
    ck_assert_int_eq(reason(), _i ? JUDGED : LOST_WITHOUT_PAC_MASK);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("shadow-stack");
    TCase *tests = tcase_create("control flow");
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, a_call_keeps_the_callers_registers_until_it_returns);
    tcase_add_test(tests, jumps_tail_calls_and_reads_of_the_pc_make_no_frame);
    tcase_add_test(tests, a_jump_to_a_return_address_in_a_recursive_function_is_no_return);
    tcase_add_test(tests, longjmp_drops_frames_and_is_unjudged_from_its_first_load);
    tcase_add_test(tests, leaving_the_windows_function_by_any_way_is_noticed);
    tcase_add_test(tests, an_exception_amends_the_frame_that_it_rewrote);
    tcase_add_test(tests, a_signal_between_a_call_and_its_callee_loses_neither);
    tcase_add_test(tests, signals_may_come_together_and_straight_after_another_returns);
    tcase_add_test(tests, a_call_that_faults_has_made_no_frame);
    tcase_add_test(tests, a_coroutine_has_a_chain_of_its_own);
    tcase_add_test(
        tests, a_return_that_no_frame_predicts_disproves_the_innermost_until_an_outer_one_returns);
    tcase_add_loop_test(tests, a_pc_or_an_sp_that_an_instruction_cannot_give_loses_the_truth, 0, 2);
    tcase_add_test(tests, an_unknown_instruction_loses_the_truth_until_its_function_returns);
    tcase_add_test(tests, a_signal_frame_of_another_layout_is_noticed);
    tcase_add_loop_test(tests, a_signed_return_address_with_no_mask_is_noticed, 0, 2);
    suite_add_tcase(suite, tests);
    return suite;
}
