/*
 * What a test holds a walk to: the true chain, and the one flaw in question.
 *
 * A walk may have other flaws, such as a register that the tables lose further out. A test of all
 * that the judge checks would then still fail once the library's own fault was fixed.
 */
#include "harness/export/test_parts.h"
#include "harness/judge/flaws.h"
#include "harness/names/functions.h"

bool expects_ending(const struct test *test)
{
    return test->attempt->wrong && test->attempt->verdict.kind >= KIND_OUTER_FRAMES;
}

size_t expected_depth(const struct test *test)
{
    const struct replay *replay = &test->position->replay;
    if (!test->attempt->judged)
        return 0;
    return expects_ending(test) ? replay_depth(replay) : replay_judged_depth(replay);
}

char *true_place(const struct replay *replay, size_t level)
{
    uint64_t pc = replay_frame(replay, level)->registers[replay->snapshot.arch->pc];
    struct place place = place_of(replay->snapshot.modules, replay_place(replay, level));
    struct named_function function = function_in(place.module, replay_place(replay, level));
    if (!function.name)
        return g_strdup_printf("(%s)", place_module_name(place));
    return g_strdup_printf("%s+0x%" PRIx64 " (%s)", function.name,
                           pc - place.module->bias - function.start, place_module_name(place));
}

static uint64_t registers_of_kind(const struct arch *arch, enum mismatch_kind kind)
{
    return kind == KIND_WRONG_SP         ? REGISTER_BIT(arch->sp)
           : kind == KIND_WRONG_REGISTER ? arch->callee_saved
           : kind == KIND_WRONG_FLOAT    ? arch->saved_floats
                                         : 0;
}

static uint64_t registers_in_question(const struct test *test)
{
    const struct replay *replay = &test->position->replay;
    const struct verdict *flaw = &test->attempt->verdict;
    uint64_t registers = registers_of_kind(replay->snapshot.arch, flaw->kind);
    if (!test->attempt->wrong || !registers)
        return 0;
    registers &= unsound_registers(replay, &test->attempt->walk, flaw->shown) &
                 ~replay_unkept(replay, flaw->shown);
    /* `needed` names another register if blame has followed the fault to an earlier step. */
    return registers & flaw->needed ? registers & flaw->needed : registers;
}

static void append_true_frames(GString *source, const struct test *test)
{
    const struct replay *replay = &test->position->replay;
    g_string_append(source, "static const struct true_frame true_frames[] = {\n");
    for (size_t level = 0; level < expected_depth(test); level++) {
        g_autofree char *place = true_place(replay, level);
        g_string_append_printf(source, "    {0x%" PRIx64 ", ",
                               replay_frame(replay, level)->registers[replay->snapshot.arch->pc]);
        append_c_string(source, place);
        g_string_append(source, "},\n");
    }
    g_string_append(source, "    {0},\n};\n\n");
}

static void append_flaw(GString *source, const struct test *test)
{
    const struct replay *replay = &test->position->replay;
    size_t level = test->attempt->verdict.shown;
    uint64_t registers = registers_in_question(test);
    if (registers) {
        g_string_append_printf(
            source, "    .level = %zu,\n    .checked = 0x%" PRIx64 ",\n    .registers = ", level,
            registers);
        append_registers(source, replay->snapshot.arch, replay_frame(replay, level)->registers,
                         registers);
        g_string_append(source, ",\n");
    } else if (test->attempt->verdict.kind == KIND_WRONG_MARK) {
        bool interrupted = replay_frame(replay, level)->kind == FRAME_INTERRUPTED;
        g_string_append_printf(source,
                               "    .level = %zu,\n    .marked = true,\n    .kinds = %s | %s,\n",
                               level, interrupted ? "SW_FRAME_INTERRUPTED" : "0",
                               replay_is_trampoline(replay, level) ? "SW_FRAME_TRAMPOLINE" : "0");
    }
}

size_t test_culprit(const struct test *test)
{
    const struct verdict *fault = &test->attempt->verdict;
    if (!test->attempt->wrong)
        return 0;
    return fault->kind == KIND_WRONG_MARK ? fault->shown : fault->culprit;
}

void append_expectation(GString *source, const struct test *test)
{
    append_true_frames(source, test);
    g_string_append_printf(source,
                           "const struct expectation expected = {\n"
                           "    .frames = true_frames,\n    .depth = %zu,\n    .ends = %s,\n",
                           expected_depth(test), expects_ending(test) ? "true" : "false");
    if (test->attempt->wrong)
        append_flaw(source, test);
    g_string_append_printf(source, "};\n\nconst size_t culprit = %zu;\n", test_culprit(test));
}
