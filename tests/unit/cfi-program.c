/* The reader of CFI, on an .eh_frame of one FDE that each test writes, for every architecture. */
#include "tests/unit/suite.h"
#include "unwind/cfi.h"

#include <dwarf.h>

#define BYTES(...) (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})
#define ADVANCE(distance) (DW_CFA_advance_loc | (distance) / CODE_ALIGNMENT)

enum {
    ARCH_COUNT = 6,
    HEADER = 0x40,
    CODE = 0x1000,
    CODE_SIZE = 0x100,
    CODE_ALIGNMENT = 2,
    RETURN_COLUMN = 70,
    SIGN_STATE = 34,
    USUAL = DW_EH_PE_pcrel | DW_EH_PE_sdata4,
};

static const struct arch *arch;
static struct elf_file *file;
static GByteArray *image;

static void put(uint64_t value, unsigned size)
{
    g_byte_array_set_size(image, image->len + size);
    arch_put_integer(arch, image->data + image->len - size, size, value);
}

static void put_bytes(const uint8_t *bytes, size_t size)
{
    g_byte_array_append(image, bytes, size);
}

static void close_entry(size_t start)
{
    arch_put_integer(arch, image->data + start, 4, image->len - start - 4);
}

/* The CFA is sp, offsets count in units of -4, and the return column stands for no register. */
static void put_cie(uint8_t encoding)
{
    size_t start = image->len;
    put(0, 8);
    put_bytes(BYTES(1, 'z', 'R', 0, CODE_ALIGNMENT, 0x7c, RETURN_COLUMN, 1, encoding,
                    DW_CFA_def_cfa, arch->registers[arch->sp].dwarf, 0));
    close_entry(start);
}

static void put_field(uint8_t encoding, uint64_t value)
{
    unsigned format = encoding & (DW_EH_PE_signed - 1);
    if (format == DW_EH_PE_uleb128)
        put_bytes(BYTES(value | 0x80, value >> 7 | 0x80, value >> 14 & 0x7f));
    else
        put(value, format == DW_EH_PE_absptr ? arch->word_size : 1U << (format - 1));
}

static void forge_encoded(uint8_t encoding, const uint8_t *instructions, size_t size)
{
    g_clear_pointer(&file, elf_file_unref);
    image = g_byte_array_new_take(g_malloc0(HEADER), HEADER);
    image->data[EI_CLASS] = arch->word_size == 8 ? ELFCLASS64 : ELFCLASS32;
    image->data[EI_DATA] = arch->big_endian ? ELFDATA2MSB : ELFDATA2LSB;
    put_bytes(BYTES(1, USUAL, DW_EH_PE_omit, DW_EH_PE_omit));
    put(4, 4);
    size_t cie = image->len;
    put_cie(encoding);
    size_t fde = image->len;
    put(0, 4);
    put(image->len - cie, 4);
    put_field(encoding, CODE - (encoding & DW_EH_PE_pcrel ? image->len : 0));
    put_field(encoding, CODE_SIZE);
    put(0, 1);
    put_bytes(instructions, size);
    close_entry(fde);
    put(0, 4);

    file = g_atomic_rc_box_new0(struct elf_file);
    *file = (struct elf_file){.name = g_strdup("forged"), .arch = arch, .eh_frame_hdr = HEADER};
    file->segments = g_array_new(false, false, sizeof(struct segment));
    g_array_append_vals(file->segments, &(struct segment){.file_size = image->len}, 1);
    file->image = g_byte_array_free_to_bytes(image);
}

static void forge(const uint8_t *instructions, size_t size)
{
    forge_encoded(USUAL, instructions, size);
}

static void clear(void)
{
    g_clear_pointer(&file, elf_file_unref);
}

/* Every word of memory holds 1. */
static bool read_one(const void *memory, uint64_t address, size_t size, uint64_t *value)
{
    (void)memory, (void)address, (void)size;
    *value = 1;
    return true;
}

static const struct cfi_context *context(void)
{
    static struct frame frame;
    static struct cfi_context made;
    frame.valid = REGISTER_BIT(arch->sp);
    frame.registers[arch->sp] = 0x8000;
    made = (struct cfi_context){arch, &frame, .read = read_one};
    return &made;
}

static const struct cfi_row *row_at(uint64_t offset)
{
    const struct cfi_row *row = cfi_row_at(file, CODE + offset);
    ck_assert_ptr_nonnull(row);
    return row;
}

/* The value of a rule's expression, from sp. */
static int64_t from_sp(uint64_t offset, int index)
{
    const struct cfi_row *row = row_at(offset);
    uint64_t value;
    ck_assert(cfi_evaluate(row, &row->rules[index], context(), &value));
    return (int64_t)value - 0x8000;
}

START_TEST(each_way_to_advance_and_to_give_the_cfa)
{
    arch = architectures[_i];
    uint8_t low = arch->big_endian ? 0 : 2, high = 2 - low;
    forge(BYTES(ADVANCE(4), DW_CFA_def_cfa_offset, 16, DW_CFA_advance_loc1, 2,
                DW_CFA_def_cfa_offset_sf, 0x78, DW_CFA_remember_state, DW_CFA_advance_loc2, low,
                high, DW_CFA_def_cfa_sf, arch->registers[arch->sp].dwarf, 0x74, DW_CFA_advance_loc4,
                low, 0, 0, high, DW_CFA_GNU_args_size, 0x80, 1, DW_CFA_restore_state));
    const int64_t sizes[] = {0, 16, 32, 48, 32};
    for (uint64_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        ck_assert_int_eq(from_sp(4 * i + 3, arch->sp), sizes[i]);
        ck_assert_uint_eq(row_at(4 * i)->start, CODE + 4 * i);
        ck_assert_uint_eq(row_at(4 * i)->end, CODE + (i == 4 ? CODE_SIZE : 4 * i + 4));
    }
    ck_assert_uint_eq(row_at(4)->rare_opcodes, 0);
    ck_assert_uint_eq(row_at(8)->rare_opcodes, 1 << DW_CFA_def_cfa_offset_sf);
    ck_assert_ptr_null(cfi_row_at(file, CODE + CODE_SIZE));
}

START_TEST(each_way_to_give_a_rule)
{
    static const struct {
        uint8_t bytes[6];
        enum rule_kind kind;
        int64_t offset;
    } rules[] = {
        {{DW_CFA_offset_extended, RETURN_COLUMN, 2}, RULE_SAVED_AT, -8},
        {{DW_CFA_offset_extended_sf, RETURN_COLUMN, 0x7e}, RULE_SAVED_AT, 8},
        {{DW_CFA_GNU_negative_offset_extended, RETURN_COLUMN, 3}, RULE_SAVED_AT, 12},
        {{DW_CFA_val_offset, RETURN_COLUMN, 4}, RULE_VALUE, -16},
        {{DW_CFA_val_offset_sf, RETURN_COLUMN, 0x7c}, RULE_VALUE, 16},
        {{DW_CFA_expression, RETURN_COLUMN, 2, DW_OP_lit5, DW_OP_minus}, RULE_SAVED_AT, -5},
        {{DW_CFA_val_expression, RETURN_COLUMN, 3, DW_OP_const1s, 0xfd, DW_OP_plus},
         RULE_VALUE,
         -3},
    };
    arch = architectures[_i];
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        forge(rules[i].bytes, sizeof(rules[i].bytes));
        ck_assert_int_eq(row_at(0)->rules[arch->pc].kind, rules[i].kind);
        ck_assert_int_eq(from_sp(0, arch->pc), rules[i].offset);
        ck_assert_int_eq(row_at(0)->rules[arch->fp].kind, RULE_SAME);
    }
}

START_TEST(each_form_of_address)
{
    arch = architectures[_i];
    for (unsigned encoding = 0; encoding < 2 * DW_EH_PE_pcrel; encoding++) {
        if ((encoding & (DW_EH_PE_signed - 1)) > DW_EH_PE_udata8)
            continue;
        forge_encoded(encoding, BYTES(DW_CFA_def_cfa_offset, 16));
        ck_assert_uint_eq(row_at(0)->start, CODE);
        ck_assert_uint_eq(row_at(0)->end, CODE + CODE_SIZE);
        ck_assert_uint_eq(row_at(0)->rare_forms, encoding == USUAL ? 0 : FORM_ENCODING);
    }
}

static enum cfi_status status_at(uint64_t offset, uint8_t expected_opcode)
{
    uint8_t opcode;
    enum cfi_status status = cfi_status_at(file, CODE + offset, &opcode);
    ck_assert_uint_eq(opcode, expected_opcode);
    ck_assert((cfi_row_at(file, CODE + offset) != NULL) == (status == CFI_FOUND));
    return status;
}

START_TEST(an_entry_that_cannot_be_read_is_not_a_missing_one)
{
    arch = architectures[_i];
    forge(BYTES(ADVANCE(4), DW_CFA_high_user));
    ck_assert_int_eq(status_at(0, DW_CFA_advance_loc), CFI_FOUND);
    ck_assert_int_eq(status_at(4, DW_CFA_high_user), CFI_UNKNOWN_OPCODE);
    ck_assert_int_eq(status_at(CODE_SIZE, 0), CFI_ABSENT);
    forge(BYTES(DW_CFA_restore_state));
    ck_assert_int_eq(status_at(0, DW_CFA_restore_state), CFI_MALFORMED);
    forge(BYTES(DW_CFA_def_cfa_expression, 9, DW_OP_lit0));
    ck_assert_int_eq(status_at(0, DW_CFA_def_cfa_expression), CFI_MALFORMED);
    forge(BYTES(CFA_NEGATE_RA_STATE));
    ck_assert_int_eq(status_at(0, CFA_NEGATE_RA_STATE),
                     arch->cfi.signing_column ? CFI_FOUND : CFI_UNKNOWN_OPCODE);
    forge(BYTES(DW_CFA_expression, RETURN_COLUMN, 2, DW_OP_fbreg, 0));
    ck_assert(row_at(0)->rules[arch->pc].malformed);
}

/* Each says that the address is signed from the second instruction, and not from the third. */
static const uint8_t signings[][12] = {
    {CFA_NEGATE_RA_STATE, ADVANCE(4), CFA_NEGATE_RA_STATE},
    {CFA_NEGATE_RA_STATE_WITH_PC, ADVANCE(4), CFA_NEGATE_RA_STATE_WITH_PC},
    {CFA_SET_RA_STATE, 1, 0, ADVANCE(4), CFA_SET_RA_STATE, 0, 0},
    {CFA_SET_RA_STATE, 2, 0x7f, ADVANCE(4), CFA_NEGATE_RA_STATE_WITH_PC},
    {CFA_NEGATE_RA_STATE, ADVANCE(4), DW_CFA_restore | SIGN_STATE},
    {CFA_NEGATE_RA_STATE, ADVANCE(4), DW_CFA_restore_extended, SIGN_STATE},
    {DW_CFA_remember_state, CFA_NEGATE_RA_STATE, ADVANCE(4), DW_CFA_restore_state},
    {DW_CFA_val_expression, SIGN_STATE, 1, DW_OP_lit1, ADVANCE(4), DW_CFA_val_expression,
     SIGN_STATE, 1, DW_OP_lit0},
    {DW_CFA_offset | SIGN_STATE, 2, ADVANCE(4), DW_CFA_undefined, SIGN_STATE},
};

START_TEST(each_way_to_state_signing)
{
    uint8_t instructions[1 + sizeof(*signings)] = {ADVANCE(4)};
    memcpy(instructions + 1, signings[_i], sizeof(*signings));
    arch = arch_by_name("arm64");
    forge(instructions, sizeof(instructions));
    for (uint64_t offset = 0; offset <= 8; offset += 4)
        ck_assert_int_eq(cfi_says_signed(row_at(offset), context()), offset == 4);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("CFI programs");
    TCase *tests = tcase_create("rows");
    tcase_add_checked_fixture(tests, NULL, clear);
    tcase_add_loop_test(tests, each_way_to_advance_and_to_give_the_cfa, 0, ARCH_COUNT);
    tcase_add_loop_test(tests, each_way_to_give_a_rule, 0, ARCH_COUNT);
    tcase_add_loop_test(tests, each_form_of_address, 0, ARCH_COUNT);
    tcase_add_loop_test(tests, an_entry_that_cannot_be_read_is_not_a_missing_one, 0, ARCH_COUNT);
    tcase_add_loop_test(tests, each_way_to_state_signing, 0, G_N_ELEMENTS(signings));
    suite_add_tcase(suite, tests);
    return suite;
}
