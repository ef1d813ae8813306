/* The decoders on the encodings that are easy to get wrong, and on arbitrary bytes. */
#include "arch/arch.h"
#include "tests/unit/suite.h"

#include <glib.h>

#define ADDRESS 0x1000

/* The bytes are in memory order. A target of 0 means that there is none in the instruction. */
static const struct example {
    const char *arch, *text, *bytes;
    unsigned size;
    enum instruction_class class;
    uint64_t target;
    bool assigns_sp;
} examples[] = {
    {"riscv64", "jalr t1, t3", "\x67\x03\x0e\x00", 4, INSTRUCTION_JUMP, 0, false},
    {"riscv64", "jal t0, .+8", "\xef\x02\x80\x00", 4, INSTRUCTION_CALL, ADDRESS + 8, false},
    {"riscv64", "jr t0", "\x82\x82", 2, INSTRUCTION_RETURN, 0, false},
    {"riscv64", "ld sp, 104(a0)", "\x03\x31\x85\x06", 4, INSTRUCTION_PLAIN, 0, true},
    {"riscv64", "addi sp, sp, -16", "\x41\x11", 2, INSTRUCTION_PLAIN, 0, false},
    {"riscv64", "custom-0", "\x0b\x00\x00\x00", 4, INSTRUCTION_UNKNOWN, 0, false},
    {"riscv64", "jalr with funct3 1", "\x67\x90\x00\x00", 4, INSTRUCTION_UNKNOWN, 0, false},
    {"riscv64", "sret", "\x73\x00\x20\x10", 4, INSTRUCTION_UNKNOWN, 0, false},
    {"riscv64", "c.mop.1", "\x81\x60", 2, INSTRUCTION_PLAIN, 0, false},
    {"riscv64", "c.addi16sp sp, 0", "\x01\x61", 2, INSTRUCTION_UNKNOWN, 0, false},
    {"arm64", "eret", "\xe0\x03\x9f\xd6", 4, INSTRUCTION_UNKNOWN, 0, false},
    {"arm64", "a later kind of branch", "\x20\x00\x00\x74", 4, INSTRUCTION_UNKNOWN, 0, false},
    {"ppc64", "rfebb", "\x4c\x00\x09\x24", 4, INSTRUCTION_UNKNOWN, 0, false},
    {"loongarch64", "jiscr1", "\x00\x03\x00\x48", 4, INSTRUCTION_UNKNOWN, 0, false},
    {"csky", "rte", "\x00\xc0\x20\x40", 4, INSTRUCTION_UNKNOWN, 0, false},
    {"arm64", "retaa", "\xff\x0b\x5f\xd6", 4, INSTRUCTION_RETURN, 0, false},
    {"arm64", "blraa x1, x2", "\x22\x08\x3f\xd7", 4, INSTRUCTION_CALL, 0, false},
    {"arm64", "mov sp, x5", "\xbf\x00\x00\x91", 4, INSTRUCTION_PLAIN, 0, true},
    {"arm64", "sub sp, sp, x12", "\xff\x63\x2c\xcb", 4, INSTRUCTION_PLAIN, 0, false},
    {"ppc64", "bcl 20, 31, .+4", "\x42\x9f\x00\x05", 4, INSTRUCTION_BRANCH, ADDRESS + 4, false},
    {"ppc64", "ld r1, 0(r1)", "\xe8\x21\x00\x00", 4, INSTRUCTION_PLAIN, 0, true},
    {"ppc64le", "stdux r1, r1, r0", "\x6a\x01\x21\x7c", 4, INSTRUCTION_PLAIN, 0, false},
    {"ppc64le", "scv 0", "\x01\x00\x00\x44", 4, INSTRUCTION_SYSCALL, 0, false},
    {"ppc64le", "pli r3, 0", "\x00\x00\x00\x06\x00\x00\x60\x38", 8, INSTRUCTION_PLAIN, 0, false},
    {"loongarch64", "jirl t1, t3, 0", "\xed\x01\x00\x4c", 4, INSTRUCTION_JUMP, 0, false},
    {"loongarch64", "ret", "\x20\x00\x00\x4c", 4, INSTRUCTION_RETURN, 0, false},
    {"csky", "pop r4, r15", "\x91\x14", 2, INSTRUCTION_RETURN, 0, false},
    {"csky", "mov sp, r8", "\xa3\x6f", 2, INSTRUCTION_PLAIN, 0, true},
    {"csky", "trap 0", "\x00\xc0\x20\x20", 4, INSTRUCTION_SYSCALL, 0, false},
    {"csky", "trap 3", "\x00\xc0\x20\x2c", 4, INSTRUCTION_PLAIN, 0, false},
    {"csky", "bsr .-0x2000", "\xff\xe3\x00\xf0", 4, INSTRUCTION_CALL, 0xfffff000, false},
};

START_TEST(examples_mean_what_the_manuals_say)
{
    const struct example *example = &examples[_i];
    const struct arch *arch = arch_by_name(example->arch);
    const uint8_t *bytes = (const uint8_t *)example->bytes;
    struct instruction out;
    ck_assert(!arch_decode(arch, ADDRESS, bytes, example->size - 1, &out));
    ck_assert(arch_decode(arch, ADDRESS, bytes, example->size, &out));
    ck_assert_msg(out.size == example->size && out.class == example->class &&
                      (out.direct ? out.target : 0) == example->target &&
                      out.assigns_sp == example->assigns_sp,
                  "%s: %s", example->arch, example->text);
}
END_TEST

/* Each has 1 in the field of its destination, which is also the number of ra. */
static const struct {
    const char *text;
    uint32_t word;
    bool writes_link;
} loongarch_vectors[] = {
    {"vadd.d", 0x700b8461, false},      {"xvadd.d", 0x740b8461, false},
    {"vinsgr2vr.d", 0x72ebf081, false}, {"vldx", 0x38401481, false},
    {"fstx.d", 0x383c1481, false},      {"vldrepl.d", 0x30100081, false},
    {"fmadd.d", 0x08220c41, false},     {"fcmp.clt.d", 0x0c210801, false},
    {"fmov.d", 0x01149841, false},      {"movgr2fr.d", 0x0114a881, false},
    {"movfr2gr.s", 0x0114b401, true},   {"movfrh2gr.s", 0x0114bc01, true},
    {"movfcsr2gr", 0x0114c801, true},   {"movcf2gr", 0x0114dc01, true},
    {"vpickve2gr.b", 0x72efbc01, true}, {"xvpickve2gr.du", 0x76f3ec01, true},
};

START_TEST(a_vector_register_is_not_the_general_one_of_its_number)
{
    const struct arch *arch = arch_by_name("loongarch64");
    uint32_t word = GUINT32_TO_LE(loongarch_vectors[_i].word);
    struct instruction out;
    ck_assert(arch_decode(arch, ADDRESS, (uint8_t *)&word, sizeof(word), &out));
    ck_assert_msg(out.writes == (loongarch_vectors[_i].writes_link ? REGISTER_BIT(arch->link) : 0),
                  "%s", loongarch_vectors[_i].text);
}
END_TEST

/* Every register holds its index times 0x100, with bit 32 set. */
#define VALUE(index) (UINT64_C(1) << 32 | (index) << 8)
#define NO_STORE UINT64_MAX

static const struct {
    const char *arch, *text;
    uint32_t word; /* as arch_integer() reads it */
    uint64_t address;
} stores[] = {
    {"riscv64", "sb a1, -1(a0)", 0xfeb50fa3, VALUE(10) - 1},
    {"riscv64", "c.swsp a0, 252(sp)", 0xdfaa, VALUE(2) + 252},
    {"riscv64", "fld fs0, 8(sp)", 0x00813407, NO_STORE},
    {"arm64", "str q0, [x1, #32]", 0x3d800820, VALUE(1) + 32},
    {"arm64", "str w0, [x1, w2, sxtw #2]", 0xb822d820, VALUE(1) + 4 * 0x200},
    {"arm64", "cas x0, x1, [x2]", 0xc8a07c41, VALUE(2)},
    {"arm64", "ldrsb x0, [x1]", 0x39800020, NO_STORE},
    {"ppc64", "stwx r3, r4, r5", 0x7c64292e, VALUE(4) + VALUE(5)},
    {"ppc64le", "stxv vs52, -16(r1)", 0xf681fffd, VALUE(1) - 16},
    {"ppc64le", "add r3, r4, r5", 0x7c642a14, NO_STORE},
    {"loongarch64", "fst.d fs0, sp, 8", 0x2bc02078, VALUE(3) + 8},
    {"loongarch64", "vstx vr1, a0, a1", 0x38441481, VALUE(4) + VALUE(5)},
    {"csky", "st.h r0, (r1, 2)", 0xa901, 0x702},
};

START_TEST(a_store_says_where_it_writes)
{
    const struct arch *arch = arch_by_name(stores[_i].arch);
    uint8_t bytes[4];
    uint64_t registers[MAX_REGISTERS], address;
    struct instruction out;
    for (int i = 0; i < MAX_REGISTERS; i++)
        registers[i] = arch_wrap(arch, VALUE(i));
    arch_put_integer(arch, bytes, sizeof(bytes), stores[_i].word);
    ck_assert(arch_decode(arch, ADDRESS, bytes, sizeof(bytes), &out));
    uint64_t size = arch_stored_range(arch, &out, registers, &address);
    ck_assert_msg((size ? address : NO_STORE) == stores[_i].address, "%s", stores[_i].text);
}
END_TEST

static bool is_register_or_none(const struct arch *arch, int index)
{
    return index >= NO_REGISTER && index < arch->register_count && index != arch->pc;
}

static bool is_well_formed(const struct arch *arch, const struct instruction *out)
{
    bool sound = out->transfer.count <= MAX_TRANSFERRED && is_register_or_none(arch, out->link) &&
                 is_register_or_none(arch, out->sum.destination) &&
                 is_register_or_none(arch, out->sum.source) &&
                 is_register_or_none(arch, out->sum.index) &&
                 is_register_or_none(arch, out->transfer.base) &&
                 is_register_or_none(arch, out->transfer.index) &&
                 (out->class != INSTRUCTION_CALL || out->link != NO_REGISTER) &&
                 (out->class != INSTRUCTION_UNKNOWN || out->writes == ALL_REGISTERS) &&
                 (out->class != INSTRUCTION_BRANCH || out->direct) &&
                 (out->writes == ALL_REGISTERS || out->writes >> arch->register_count == 0) &&
                 (!out->assigns_sp || out->writes & REGISTER_BIT(arch->sp));
    for (int i = 0; i < out->transfer.count && sound; i++)
        sound = is_register_or_none(arch, out->transfer.registers[i]);
    return sound;
}

START_TEST(any_bytes_decode_to_something_well_formed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (const struct arch *const *arch = architectures; *arch; arch++) {
        for (int i = 0; i < 200000; i++) {
            uint32_t words[] = {g_rand_int(random), g_rand_int(random)};
            struct instruction out;
            if (!arch_decode(*arch, ADDRESS, (uint8_t *)words, sizeof(words), &out) ||
                !is_well_formed(*arch, &out))
                ck_abort_msg("%s: %08x %08x", (*arch)->name, words[0], words[1]);
        }
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("arch-decode");
    TCase *tests = tcase_create("decoders");
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, examples_mean_what_the_manuals_say, 0, G_N_ELEMENTS(examples));
    tcase_add_loop_test(tests, a_vector_register_is_not_the_general_one_of_its_number, 0,
                        G_N_ELEMENTS(loongarch_vectors));
    tcase_add_loop_test(tests, a_store_says_where_it_writes, 0, G_N_ELEMENTS(stores));
    tcase_add_test(tests, any_bytes_decode_to_something_well_formed);
    suite_add_tcase(suite, tests);
    return suite;
}
