/* Each kernel's walk, on stacks made by hand. No offset here comes from a descriptor. */
#include "tests/unit/suite.h"
#include "unwind/walk.h"

#include <inttypes.h>

#define STACK_START 0x1000
#define STACK_SIZE 0x1000
#define MOST_FRAMES 6

/* The pc is 0xc, the link register 0xe, and the frame register and sp are `pointer`. */
struct example {
    const char *arch, *chain;
    uint64_t pointer;
    struct {
        uint64_t address, value;
    } words[12];
    uint64_t stack_size;
};

/* clang-format off */
static const struct example examples[] = {
    {"arm64", "c a1 a2", 0x1100, {{0x1100, 0x1200}, {0x1108, 0xa1}, {0x1208, 0xa2}}, 0},
    /* A signature is cleared. */
    {"arm64", "c a1", 0x1100, {{0x1108, 0x002a0000000000a1}}, 0},
    /* A record that leads downward is reported, and ends the walk. */
    {"arm64", "c a1", 0x1200, {{0x1200, 0x1100}, {0x1208, 0xa1}, {0x1108, 0xa2}}, 0},
    {"arm64", "c", 0x1104, {{0x110c, 0xa1}}, 0},
    /* perf's copy ends in the middle of the second record. */
    {"arm64", "c a1", 0x1100, {{0x1100, 0x1200}, {0x1108, 0xa1}, {0x1208, 0xa2}}, 0x108},

    /* The live link register stands in for the first record's address. */
    {"riscv64", "c e a2", 0x1100, {{0x10f0, 0x1200}, {0x10f8, 0xa1}, {0x11f8, 0xa2}}, 0},
    {"riscv64", "c e", 0x1100, {{0x10f0, 0x1200}, {0x11f0, 0x1300}, {0x12f8, 0xa3}}, 0},
    /* Nothing but the limit on depth ends a circle. */
    {"riscv64", "c e a1 a1 a1 a1", 0x1100, {{0x10f0, 0x1100}, {0x10f8, 0xa1}}, 0},

    /* A record that leads nowhere isn't reported. */
    {"loongarch64", "c a1", 0x1100, {{0x10f0, 0x1200}, {0x10f8, 0xa1}, {0x11f8, 0xa2}}, 0},
    {"loongarch64", "c", 0x1108, {{0x10f8, 0x1200}, {0x1100, 0xa1}}, 0},

    {"csky", "c e a2", 0x1100, {{0x1100, 0x1204}, {0x1104, 0xa1}, {0x1208, 0xa2}}, 0},

    /* The link register is always there, and the first frame's own slot never. */
    {"ppc64", "c e a1 a2", 0x1100,
     {{0x1100, 0x1200}, {0x1110, 0xbad}, {0x1200, 0x1300}, {0x1210, 0xa1}, {0x1310, 0xa2}}, 0},
    {"ppc64le", "c e a1", 0x1100, {{0x1100, 0x1200}, {0x1210, 0xa1}}, 0},
    /* A signal frame at 0x1200, and `li r0,172; sc` at 0x1f00. It is crossed if it points at itself. */
    {"ppc64", "c e b1 b2 a1", 0x1100,
     {{0x1100, 0x1200}, {0x1200, 0x1c00}, {0x1210, 0x1f00}, {0x1f00, 0x380000ac44000002},
      {0x1200 + 1864, 0x1200 + 1880}, {0x1200 + 1872, 0x1200 + 128}, {0x1200 + 360 + 8, 0x1c00},
      {0x1200 + 360 + 8 * 32, 0xb1}, {0x1200 + 360 + 8 * 36, 0xb2}, {0x1c00, 0x1d00}, {0x1d10, 0xa1}},
     0},
    {"ppc64", "c e 1f00 0 a1", 0x1100,
     {{0x1100, 0x1200}, {0x1200, 0x1c00}, {0x1210, 0x1f00}, {0x1f00, 0x380000ac44000002},
      {0x1c00, 0x1d00}, {0x1d10, 0xa1}}, 0},
};
/* clang-format on */

struct collected {
    struct snapshot_walk walk;
    GString *chain;
    unsigned depth;
};

static bool collect(const struct sw_walk *walk, const uint64_t *registers, uint64_t valid)
{
    struct collected *collected = (struct collected *)walk;
    int pc = collected->walk.snapshot->arch->pc;
    g_assert_cmphex(valid, ==, REGISTER_BIT(pc));
    g_assert_cmpuint(collected->depth, <, MOST_FRAMES);
    g_string_append_printf(collected->chain, "%s%" PRIx64, collected->depth ? " " : "",
                           registers[pc]);
    return ++collected->depth < MOST_FRAMES;
}

static void put_word(const struct snapshot *snapshot, uint64_t address, uint64_t value)
{
    unsigned size = snapshot->arch->word_size;
    uint8_t bytes[sizeof(value)];
    for (unsigned i = 0; i < size; i++)
        bytes[snapshot->arch->big_endian ? size - 1 - i : i] = value >> 8 * i;
    areas_write(snapshot->areas, address, bytes, size);
}

static char *walk_example(const struct example *example)
{
    const struct arch *arch = arch_by_name(example->arch);
    g_autoptr(GArray) areas = areas_new();
    g_autoptr(GArray) modules = g_array_new(false, false, sizeof(struct module));
    struct snapshot snapshot = {
        arch, {.valid = ALL_REGISTERS}, areas, modules, example->stack_size};
    uint64_t *registers = snapshot.frame.registers;
    registers[arch->pc] = 0xc;
    registers[arch->link] = 0xe;
    registers[arch->sp] = registers[arch->frame_record.pointer] = example->pointer;
    if (arch->pac_mask != NO_REGISTER)
        registers[arch->pac_mask] = 0x00ff000000000000;
    /* All of such an area can be read, wherever sp is. */
    memset(areas_add(areas, AREA_CROSSED_STACK, STACK_START, STACK_SIZE), 0, STACK_SIZE);
    for (size_t i = 0; i < G_N_ELEMENTS(example->words); i++)
        put_word(&snapshot, example->words[i].address, example->words[i].value);

    struct collected collected = {.walk.public.report = collect, .chain = g_string_new(NULL)};
    struct walker *walker = walker_new(&frame_pointer_unwinder, arch, modules);
    snapshot_walk_start(&collected.walk, &snapshot);
    walker->unwinder->walk(walker->state, &collected.walk.public);
    walker_free(walker);
    return g_string_free(collected.chain, false);
}

START_TEST(the_walk_is_the_kernels)
{
    g_autofree char *chain = walk_example(&examples[_i]);
    ck_assert_str_eq(chain, examples[_i].chain);
}

START_TEST(a_damaged_stack_neither_crashes_nor_holds_the_walk)
{
    static const uint64_t values[] = {0,      1,      0xff8,  0x1000, 0x1100,    0x1200,
                                      0x1ff8, 0x1fff, 0x2000, -8,     INT64_MIN, UINT32_MAX};
    g_autoptr(GRand) random = g_rand_new_with_seed(_i);
    for (int round = 0; round < 1000; round++) {
        struct example example = examples[_i];
        for (int i = 0; i < 2; i++) {
            unsigned place = g_rand_int(random) % (G_N_ELEMENTS(example.words) + 1);
            *(place ? &example.words[place - 1].value : &example.pointer) =
                values[g_rand_int(random) % G_N_ELEMENTS(values)];
        }
        g_autofree char *chain = walk_example(&example);
        g_assert_true(chain[0] == 'c');
    }
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("frame-pointer");
    TCase *tests = tcase_create("walks");
    tcase_add_loop_test(tests, the_walk_is_the_kernels, 0, G_N_ELEMENTS(examples));
    tcase_add_loop_test(tests, a_damaged_stack_neither_crashes_nor_holds_the_walk, 0,
                        G_N_ELEMENTS(examples));
    suite_add_tcase(suite, tests);
    return suite;
}
