/* What holds for every descriptor, and how one is found. */
#include "arch/arch.h"
#include "tests/unit/suite.h"

#include <elf.h>

static const char *const spellings[][2] = {
    {"riscv64", "riscv64"},
    {"RV64GC", "riscv64"},
    {"riscv64-unknown-linux-gnu", "riscv64"},
    {"AArch64", "arm64"},
    {"aarch64-linux-gnu", "arm64"},
    {"powerpc64", "ppc64"},
    {"powerpc64-linux-gnu", "ppc64"},
    {"powerpc64le-linux-gnu", "ppc64le"},
    {"ppc64el", "ppc64le"},
    {"loong64", "loongarch64"},
    {"C-SKY", "csky"},
    {"csky-linux-gnuabiv2", "csky"},
    {"csky-abiv2-linux", "csky"},
};

START_TEST(usual_spellings_are_known)
{
    const struct arch *arch = arch_by_name(spellings[_i][0]);
    ck_assert_msg(arch, "%s is unknown", spellings[_i][0]);
    ck_assert_str_eq(arch->name, spellings[_i][1]);
}
END_TEST

static const char *const strangers[] = {
    "", "arm", "riscv32", "riscv64-", "ppc", "aarch64_be-linux-gnu", "x86_64", "arm64-apple-darwin",
};

START_TEST(other_names_are_refused)
{
    ck_assert_ptr_null(arch_by_name(strangers[_i]));
}
END_TEST

START_TEST(class_and_byte_order_select_the_descriptor)
{
    for (const struct arch *const *next = architectures; *next; next++) {
        const struct arch *arch = *next;
        ck_assert_ptr_eq(arch_by_elf(arch->elf_machine, arch->word_size, arch->big_endian), arch);
    }
    ck_assert_ptr_null(arch_by_elf(EM_RISCV, 4, false));
    ck_assert_ptr_null(arch_by_elf(EM_AARCH64, 8, true));
    ck_assert_ptr_null(arch_by_elf(EM_CSKY, 4, true));
    ck_assert_ptr_null(arch_by_elf(EM_X86_64, 8, false));
}
END_TEST

START_TEST(csky_refuses_other_abis_by_name)
{
    const struct arch *csky = arch_by_name("csky");
    ck_assert_ptr_null(csky->refuse_flags(0x21000008));
    ck_assert_ptr_nonnull(strstr(csky->refuse_flags(0x11000002), "ABIv1"));
    ck_assert_ptr_nonnull(strstr(csky->refuse_flags(0), "ABIv1"));
    ck_assert_ptr_nonnull(strstr(csky->refuse_flags(0x21002008), "hard float"));
}
END_TEST

static bool clash(int a, int b)
{
    return a == b && a >= 0;
}

static void check_distinct(const struct arch *arch, int i, int j)
{
    const struct arch_register *a = &arch->registers[i], *b = &arch->registers[j];
    ck_assert_msg(strcmp(a->name, b->name) != 0 && !clash(a->dwarf, b->dwarf) &&
                      !clash(a->libunwind, b->libunwind) &&
                      !clash(arch_signal_slot(arch, i), arch_signal_slot(arch, j)),
                  "%s: %s and %s share a name, a number or a slot", arch->name, a->name, b->name);
    ck_assert_msg(b->perf == NO_NUMBER || (a->perf != NO_NUMBER && a->perf < b->perf),
                  "%s: %s is out of perf's order", arch->name, b->name);
}

START_TEST(registers_are_distinct_and_in_perf_order)
{
    for (const struct arch *const *next = architectures; *next; next++) {
        const struct arch *arch = *next;
        ck_assert_int_le(arch->register_count, MAX_REGISTERS);
        for (int j = 0; j < arch->register_count; j++)
            for (int i = 0; i < j; i++)
                check_distinct(arch, i, j);
    }
}
END_TEST

START_TEST(every_unwinder_can_name_the_registers_of_a_walk)
{
    for (const struct arch *const *next = architectures; *next; next++) {
        const struct arch *arch = *next;
        ck_assert(arch->callee_saved & REGISTER_BIT(arch->fp));
        ck_assert_int_eq(arch_register_by_dwarf(arch, NO_NUMBER), NO_REGISTER);
        FOR_EACH_REGISTER (i,
                           arch->callee_saved | REGISTER_BIT(arch->sp) | REGISTER_BIT(arch->link)) {
            const struct arch_register *entry = &arch->registers[i];
            ck_assert(entry->gdb_name && entry->perf_name && entry->libunwind != NO_NUMBER);
            ck_assert_int_eq(arch_register_by_dwarf(arch, entry->dwarf), i);
            ck_assert_int_gt(arch_signal_slot(arch, i), arch->signal_frame.ucontext);
            ck_assert_int_lt(arch_signal_slot(arch, i), arch->signal_frame.minimum_size);
        }
    }
}
END_TEST

START_TEST(integers_follow_the_target)
{
    static const uint8_t bytes[] = {1, 2, 3, 4, 5, 6, 7, 8};
    const struct arch *big = arch_by_name("ppc64"), *little = arch_by_name("ppc64le");
    ck_assert_uint_eq(arch_integer(big, bytes, 2), 0x0102);
    ck_assert_uint_eq(arch_integer(big, bytes, 4), 0x01020304);
    ck_assert_uint_eq(arch_integer(big, bytes, 8), 0x0102030405060708);
    ck_assert_uint_eq(arch_integer(little, bytes, 2), 0x0201);
    ck_assert_uint_eq(arch_integer(little, bytes, 8), 0x0807060504030201);
    ck_assert_uint_eq(arch_wrap(arch_by_name("csky"), -4), 0xfffffffc);
    ck_assert_uint_eq(arch_wrap(big, -4), UINT64_MAX - 3);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("arch");
    TCase *tests = tcase_create("descriptors");
    tcase_add_loop_test(tests, usual_spellings_are_known, 0,
                        sizeof(spellings) / sizeof(*spellings));
    tcase_add_loop_test(tests, other_names_are_refused, 0, sizeof(strangers) / sizeof(*strangers));
    tcase_add_test(tests, class_and_byte_order_select_the_descriptor);
    tcase_add_test(tests, csky_refuses_other_abis_by_name);
    tcase_add_test(tests, registers_are_distinct_and_in_perf_order);
    tcase_add_test(tests, every_unwinder_can_name_the_registers_of_a_walk);
    tcase_add_test(tests, integers_follow_the_target);
    suite_add_tcase(suite, tests);
    return suite;
}
