/*
 * A scene for each cause. All start from one healthy chain of four frames, each with a frame record
 * and a right row, and a walk that stops after the first frame. Each then changes only the evidence
 * for its cause. The rows and symbols are the test's own, in place of a file's.
 */
#include "harness/judge/flaws.h"
#include "tests/unit/suite.h"

#include <dwarf.h>

enum {
    DEPTH = 4,
    FUNCTION_SIZE = 0x1000,
    STACK = 0x800000,
    STACK_SIZE = 0x4000,
    FRAME_SIZE = 32,
};

#define SIGNATURE (UINT64_C(1) << 50)

static const struct arch *arch;
static struct replay scene;
static struct batch recorded;
static struct elf_file file;
static struct column column;
static uint64_t stack_size;

/* By level. */
static struct cfi_row rows[DEPTH];
static bool described[DEPTH];
static enum cfi_status statuses[DEPTH]; /* where there is no row */
static struct symbol symbols[DEPTH];

static struct walk walk;
static uint64_t words[DEPTH + 1][FRAME_REGISTERS + MAX_REGISTERS];

static size_t level_at(uint64_t address)
{
    return address / FUNCTION_SIZE - 1;
}

const struct cfi_row *cfi_row_at(struct elf_file *unused, uint64_t address)
{
    (void)unused;
    return described[level_at(address)] ? &rows[level_at(address)] : NULL;
}

enum cfi_status cfi_status_at(struct elf_file *unused, uint64_t address, uint8_t *opcode)
{
    (void)unused;
    *opcode = 0;
    return described[level_at(address)] ? CFI_FOUND : statuses[level_at(address)];
}

const struct symbol *symbol_at(struct elf_file *unused, uint64_t address)
{
    (void)unused;
    return &symbols[level_at(address)];
}

static struct frame *frame(size_t level)
{
    return (struct frame *)replay_frame(&scene, level);
}

static struct amendment *amendment(size_t level)
{
    return (struct amendment *)replay_amendment(&scene, level);
}

static struct rule rule(enum rule_kind kind, int base, int64_t offset)
{
    static Dwarf_Op operations[64];
    static size_t used;
    Dwarf_Op *operation = &operations[used++ % G_N_ELEMENTS(operations)];
    *operation = (Dwarf_Op){DW_OP_bregx, base, .number2 = offset};
    return (struct rule){kind, REGISTER_BIT(base), true, .count = 1, operation};
}

static void put(uint64_t address, uint64_t value)
{
    areas_write(scene.snapshot.areas, address, (const uint8_t *)&value, sizeof(value));
}

/* The walk reports the first `depth` true frames. */
static void walk_to(size_t depth, enum walk_end end)
{
    walk = (struct walk){end, depth, words[0], .frame_words = G_N_ELEMENTS(words[0])};
    for (int i = 0; i < MAX_REGISTERS; i++)
        walk.positions[i] = FRAME_REGISTERS + i;
    for (size_t level = 0; level < depth; level++) {
        words[level][FRAME_VALID] = frame(level)->valid;
        memcpy(&words[level][FRAME_REGISTERS], frame(level)->registers,
               sizeof(frame(0)->registers));
    }
}

static uint64_t *reported(size_t level, int index)
{
    return &words[level][FRAME_REGISTERS + index];
}

static void describe(size_t level)
{
    const struct frame_record *record = &arch->frame_record;
    int record_at = FRAME_SIZE / 2;
    rows[level] =
        (struct cfi_row){(level + 1) * FUNCTION_SIZE, (level + 2) * FUNCTION_SIZE,
                         .return_column = arch->link, rule(RULE_VALUE, arch->sp, FRAME_SIZE)};
    rows[level].rules[arch->sp] = rows[level].cfa;
    rows[level].rules[arch->pc] = rule(RULE_SAVED_AT, arch->sp, record_at + record->return_address);
    rows[level].rules[arch->fp] = rule(RULE_SAVED_AT, arch->sp, record_at + record->previous);
    described[level] = true;
    statuses[level] = CFI_ABSENT;
}

/* Writes the frame's record, as its caller now is. */
static void save_caller(size_t level)
{
    uint64_t at = frame(level)->registers[arch->sp] + FRAME_SIZE / 2;
    put(at + arch->frame_record.previous, frame(level + 1)->registers[arch->fp]);
    put(at + arch->frame_record.return_address, frame(level + 1)->registers[arch->pc]);
}

static void clear_scene(void)
{
    replay_clear(&scene);
    g_array_unref(file.segments);
    g_bytes_unref(file.image);
}

static void set_scene(const char *name)
{
    /* At address 1, an .eh_frame_hdr whose search table has one entry. */
    static const uint8_t image[21] = {
        0, 1, DW_EH_PE_udata4, DW_EH_PE_udata4, DW_EH_PE_datarel | DW_EH_PE_sdata4, [9] = 1};
    if (scene.batch)
        clear_scene();
    arch = arch_by_name(name);
    column = *builtin_column("libdw");
    file = (struct elf_file){
        .start = FUNCTION_SIZE, .end = (DEPTH + 1) * FUNCTION_SIZE, .eh_frame_hdr = 1};
    file.arch = arch;
    file.image = g_bytes_new_static(image, sizeof(image));
    file.segments = g_array_new(false, true, sizeof(struct segment));
    g_array_append_vals(file.segments,
                        &(struct segment){.file_size = sizeof(image), .memory_size = file.end}, 1);
    scene = (struct replay){&recorded, .snapshot = {arch, .areas = areas_new()}};
    scene.snapshot.modules = g_array_new(false, false, sizeof(struct module));
    g_array_append_vals(scene.snapshot.modules, &(struct module){.file = &file}, 1);
    scene.truth.frames =
        g_array_set_size(g_array_new(false, true, sizeof(struct frame)), DEPTH - 1);
    scene.truth.amendments =
        g_array_set_size(g_array_new(false, true, sizeof(struct amendment)), DEPTH - 1);
    scene.recorded = g_array_new(false, false, 1);
    memset(areas_add(scene.snapshot.areas, AREA_STACK, STACK, STACK_SIZE), 0, STACK_SIZE);
    for (size_t level = 0; level < DEPTH; level++) {
        *frame(level) = (struct frame){level ? FRAME_CALLER : FRAME_INTERRUPTED,
                                       .valid = REGISTER_SPAN(0, arch->register_count - 1)};
        frame(level)->registers[arch->pc] = (level + 1) * FUNCTION_SIZE + 0x100;
        frame(level)->registers[arch->sp] = STACK + level * FRAME_SIZE;
        frame(level)->registers[arch->fp] = STACK + level * FRAME_SIZE + FRAME_SIZE / 2;
        describe(level);
    }
    for (size_t level = 0; level + 1 < DEPTH; level++)
        save_caller(level);
    walk_to(1, WALK_ERROR);
}

static int scratch_register(void)
{
    return __builtin_ctzll(~reported_registers(arch));
}

static void use_frame_pointers(void)
{
    column = *builtin_column("fp");
}

static void in_trampoline(void)
{
    frame(1)->kind = FRAME_INTERRUPTED;
}

static void misplace_return_address(void)
{
    rows[0].rules[arch->pc] = rule(RULE_SAVED_AT, arch->sp, 8);
}

/* The second frame's row needs the frame pointer, which the walk has wrong. */
static void lose_frame_pointer(void)
{
    rows[1].rules[arch->pc] = rule(RULE_SAVED_AT, arch->fp, arch->frame_record.return_address);
    walk_to(2, WALK_ERROR);
    *reported(1, arch->fp) += 8;
}

/* The first frame has saved its return address with a signature. */
static void sign_return_address(void)
{
    frame(0)->registers[arch->pac_mask] = SIGNATURE;
    put(frame(0)->registers[arch->fp] + arch->frame_record.return_address,
        frame(1)->registers[arch->pc] | SIGNATURE);
    walk_to(2, WALK_ERROR);
    *reported(1, arch->pc) |= SIGNATURE;
}

/* The second frame's row counts from a frame pointer that points to an old copy of the stack. */
static size_t leave_frame_pointer_behind(void)
{
    const uint64_t distance = (uint64_t)2 * STACK_SIZE;
    uint8_t *old =
        areas_add(scene.snapshot.areas, AREA_CROSSED_STACK, STACK + distance, STACK_SIZE);
    memcpy(old, g_array_index(scene.snapshot.areas, struct area, 0).bytes, STACK_SIZE);
    frame(1)->registers[arch->fp] += distance;
    rows[1].rules[arch->sp] = rows[1].cfa = rule(RULE_VALUE, arch->fp, FRAME_SIZE / 2);
    rows[1].rules[arch->pc] = rule(RULE_SAVED_AT, arch->fp, arch->frame_record.return_address);
    walk_to(3, WALK_ERROR);
    *reported(2, arch->sp) += distance;
    return 1;
}

/* Returns the culprit's level. */
static size_t arrange_tables(enum cause cause)
{
    switch (cause) {
    case CAUSE_PLT_STUB:
        symbols[0].stub = true;
        described[0] = false;
        break;
    case CAUSE_TRAMPOLINE_WITHOUT_CFI:
    case CAUSE_RESTORER_WITHOUT_CFI:
        file.vdso = cause == CAUSE_TRAMPOLINE_WITHOUT_CFI;
        in_trampoline();
        described[0] = false;
        break;
    case CAUSE_MALFORMED_CFI:
    case CAUSE_UNKNOWN_CFI_OPCODE:
        described[0] = false;
        statuses[0] = cause == CAUSE_MALFORMED_CFI ? CFI_MALFORMED : CFI_UNKNOWN_OPCODE;
        break;
    case CAUSE_WRONG_SIGNING_STATE:
        sign_return_address();
        break;
    case CAUSE_CODE_WITHOUT_MODULE:
        file.start += FUNCTION_SIZE;
        break;
    case CAUSE_NO_CFI:
        described[2] = false;
        walk_to(3, WALK_ERROR);
        return 2;
    case CAUSE_WRONG_CFA:
        rows[0].cfa = rows[0].rules[arch->sp] = rule(RULE_VALUE, arch->sp, FRAME_SIZE - 16);
        misplace_return_address();
        break;
    case CAUSE_WRONG_RETURN_ADDRESS_RULE:
        file.vdso = true; /* a kernel's, since the batch isn't emulated */
        misplace_return_address();
        break;
    case CAUSE_WRONG_REGISTER_RULE:
        lose_frame_pointer();
        rows[0].rules[arch->fp] = (struct rule){RULE_SAME, .reads = REGISTER_BIT(arch->fp)};
        break;
    case CAUSE_RETURN_ADDRESS_UNDEFINED:
        rows[0].rules[arch->pc] = (struct rule){.kind = RULE_UNDEFINED};
        break;
    case CAUSE_UNSTATED_RULE:
        rows[0].rules[arch->pc] = (struct rule){.kind = RULE_UNDEFINED};
        rows[0].return_column = scratch_register();
        frame(0)->registers[scratch_register()] = frame(1)->registers[arch->pc];
        break;
    case CAUSE_TRAMPOLINE_WITHOUT_RULES:
        file.vdso = true;
        in_trampoline();
        rows[0].rules[arch->pc] = (struct rule){.kind = RULE_SAME};
        break;
    case CAUSE_RETURN_ADDRESS_REPLACED:
        walk_to(2, WALK_ERROR);
        *reported(1, arch->pc) = amendment(1)->replacement = FUNCTION_SIZE + 8;
        break;
    case CAUSE_MOVED_STACK:
        return leave_frame_pointer_behind();
    case CAUSE_EMULATOR_VDSO_CFI:
        file.vdso = recorded.emulated = true;
        misplace_return_address();
        break;
    default:
        ck_abort_msg("%s has no scene", cause_names[cause]);
    }
    return 0;
}

static size_t arrange_method(enum cause cause)
{
    switch (cause) {
    case CAUSE_DEBUG_FRAME_ONLY:
        column = *builtin_column("libunwind");
        rows[0].debug_frame = true;
        break;
    case CAUSE_NO_EH_FRAME_HDR:
        column = *builtin_column("libunwind");
        file.eh_frame_hdr = 0;
        break;
    case CAUSE_OUTSIDE_STACK_COPY:
        stack_size = FRAME_SIZE;
        walk_to(2, WALK_ERROR);
        return 1;
    case CAUSE_NO_FRAME_RECORD:
        use_frame_pointers();
        frame(0)->registers[arch->fp] = frame(1)->registers[arch->fp];
        break;
    case CAUSE_NEXT_RECORD_BELOW:
        set_scene("loongarch64");
        use_frame_pointers();
        frame(1)->registers[arch->fp] = 0;
        save_caller(0);
        break;
    case CAUSE_STALE_LINK_REGISTER:
        set_scene("riscv64");
        use_frame_pointers();
        walk_to(2, WALK_OUTERMOST);
        *reported(1, arch->pc) = frame(0)->registers[arch->link] = FUNCTION_SIZE + 8;
        break;
    case CAUSE_SIGNAL_FRAME_RECORD:
        use_frame_pointers();
        in_trampoline();
        break;
    default:
        ck_abort_msg("%s has no scene", cause_names[cause]);
    }
    return 0;
}

static size_t arrange_signal(enum cause cause)
{
    in_trampoline();
    if (cause == CAUSE_TRAMPOLINE_SECOND_INSTRUCTION) {
        column = *builtin_column("libunwind");
        described[0] = false;
        scene.at_syscall = true;
    } else if (cause == CAUSE_ZERO_PC) {
        frame(1)->registers[arch->pc] = 0;
        save_caller(0);
    } else if (cause == CAUSE_INTERRUPTED_FRAME_STEP) {
        walk_to(2, WALK_ERROR);
        return 1;
    }
    return 0;
}

static size_t arrange_unwinder(enum cause cause)
{
    int last = arch->pac_mask;
    switch (cause) {
    case CAUSE_SIGNAL_FRAME_STEP:
    case CAUSE_TRAMPOLINE_SECOND_INSTRUCTION:
    case CAUSE_INTERRUPTED_FRAME_STEP:
    case CAUSE_ZERO_PC:
        return arrange_signal(cause);
    case CAUSE_ZERO_FRAME_POINTER:
        frame(1)->registers[arch->fp] = 0;
        walk.end = WALK_OUTERMOST;
        break;
    case CAUSE_REGISTER_RULE:
        rows[0].rules[arch->pc] = rule(RULE_VALUE, scratch_register(), 0);
        frame(0)->registers[scratch_register()] = frame(1)->registers[arch->pc];
        break;
    case CAUSE_RETURN_ADDRESS_LOOKUP:
        rows[1].end = frame(1)->registers[arch->pc] = 3 * FUNCTION_SIZE;
        save_caller(0);
        described[2] = false;
        walk_to(2, WALK_ERROR);
        return 1;
    case CAUSE_VECTOR_LENGTH:
        ck_assert_int_lt(arch_signal_slot(arch, last), 0);
        rows[0].cfa.reads |= REGISTER_BIT(last);
        break;
    case CAUSE_RETURN_COLUMN:
        rows[0].return_column = scratch_register();
        break;
    case CAUSE_CFI_EXPRESSION:
        rows[0].cfa.simple = false;
        break;
    case CAUSE_SIGNED_RETURN_ADDRESS:
        sign_return_address();
        frame(0)->registers[scratch_register()] = 1;
        rows[0].signing = rule(RULE_VALUE, scratch_register(), 0);
        break;
    case CAUSE_RARE_CFI_OPCODE:
        rows[0].rare_opcodes = 1 << DW_CFA_def_cfa_sf;
        break;
    case CAUSE_RARE_CFI_FORM:
        rows[0].rare_forms = FORM_64_BIT;
        break;
    case CAUSE_WRONG_RECORD_STEP:
        use_frame_pointers();
        break;
    case CAUSE_WRONG_STEP: /* the damage shows a frame later than the step that did it */
        lose_frame_pointer();
        break;
    case CAUSE_OMITTED_FRAME:
    case CAUSE_CRASH_WITHOUT_CFI:
        column = *builtin_column("llvm-libunwind");
        described[DEPTH - 1] = false;
        walk_to(DEPTH - 1, cause == CAUSE_OMITTED_FRAME ? WALK_OUTERMOST : WALK_CRASH);
        return DEPTH - 1;
    case CAUSE_FAST_PATH:
    case CAUSE_FAST_PATH_SIGNATURE:
        column = *builtin_column("libunwind-local");
        walk_to(2, WALK_OUTERMOST);
        walk.fast_path = true;
        *reported(1, arch->pc) ^= UINT64_C(1) << (cause == CAUSE_FAST_PATH ? 8 : 50);
        break;
    case CAUSE_NO_FIRST_FRAME:
        walk_to(0, WALK_ERROR);
        break;
    case CAUSE_CRASH:
    case CAUSE_HANG:
        walk_to(2, cause == CAUSE_CRASH ? WALK_CRASH : WALK_HANG);
        return 1;
    default:
        ck_abort_msg("%s has no scene", cause_names[cause]);
    }
    return 0;
}

/* A walk that is right in every way, of a chain whose last row says that it is the last. */
static void walk_whole(void)
{
    scene.truth.whole = true;
    rows[DEPTH - 1].rules[arch->pc] = (struct rule){RULE_UNDEFINED};
    walk_to(DEPTH, WALK_OUTERMOST);
}

/* Returns the culprit's level, or DEPTH if the cause is no flaw's own. */
static size_t arrange_flaw(enum cause cause)
{
    switch (cause) {
    case CAUSE_WRONG_RESTORE:
        walk_whole();
        *reported(2, arch->fp) += 8;
        return 1;
    case CAUSE_WRONG_SIGNAL_FLAG:
    case CAUSE_SIGNAL_MARK:
        walk_whole();
        rows[1].signal_frame = cause == CAUSE_WRONG_SIGNAL_FLAG;
        words[1][FRAME_VALID] |= frame_mark(SW_FRAME_TRAMPOLINE, true);
        return 1;
    case CAUSE_ENDLESS_WALK:
        walk_to(DEPTH, WALK_ENDLESS);
        return DEPTH - 1;
    case CAUSE_RECORD_PAST_END:
    case CAUSE_UNMARKED_END:
    case CAUSE_END_OF_STACK:
        walk_whole();
        walk.end = WALK_ERROR;
        if (cause == CAUSE_RECORD_PAST_END)
            use_frame_pointers();
        if (cause == CAUSE_UNMARKED_END)
            rows[DEPTH - 1].rules[arch->pc] = rule(RULE_VALUE, arch->sp, 0);
        return DEPTH - 1;
    default:
        return DEPTH;
    }
}

static GArray *faults(void)
{
    struct verdict verdict;
    GArray *found = g_array_new(false, false, sizeof(struct verdict));
    bool exact = verdict_compare(&verdict, &scene, &walk);
    faults_find(found, &verdict, exact, &scene, &walk, &column, stack_size);
    return found;
}

static unsigned fault_count(void)
{
    g_autoptr(GArray) found = faults();
    return found->len;
}

static struct verdict judge(void)
{
    g_autoptr(GArray) found = faults();
    ck_assert_uint_eq(found->len, 1);
    return g_array_index(found, struct verdict, 0);
}

START_TEST(each_cause_follows_from_its_evidence)
{
    /* This one takes a second walk, so cold-caches.c has its scene. */
    enum cause cause = _i + (_i >= CAUSE_STALE_CACHE);
    /* These take a real perf, so tests/e2e/perf.bats has theirs. */
    if (g_str_has_prefix(cause_names[cause], "perf-"))
        return;
    enum blame blame = cause_blame(cause);
    size_t culprit = arrange_flaw(cause);
    if (culprit == DEPTH)
        culprit = blame == BLAME_UNWINDER ? arrange_unwinder(cause)
                  : blame == BLAME_METHOD ? arrange_method(cause)
                                          : arrange_tables(cause);
    struct verdict verdict = judge();
    ck_assert_str_eq(cause_names[verdict.cause], cause_names[cause]);
    ck_assert_uint_eq(verdict.culprit, culprit);

    g_autoptr(GKeyFile) catalogue = g_key_file_new();
    ck_assert(g_key_file_load_from_file(catalogue, "results/causes.ini", 0, NULL));
    g_autofree char *documented =
        g_key_file_get_string(catalogue, cause_names[cause], "blame", NULL);
    ck_assert_pstr_eq(blame_names[verdict.blame], documented);
}

START_TEST(a_column_is_not_excused_by_limits_that_it_does_not_declare)
{
    rows[0].debug_frame = true;
    file.eh_frame_hdr = 0;
    ck_assert_int_eq(judge().cause, CAUSE_WRONG_STEP);
    column.description.stack_size = 8;
    ck_assert_int_eq(judge().cause, CAUSE_OUTSIDE_STACK_COPY);
}

START_TEST(a_replaced_return_address_excuses_only_a_walk_that_meets_it)
{
    amendment(1)->replacement = FUNCTION_SIZE + 8;
    ck_assert_int_eq(judge().cause, CAUSE_WRONG_STEP);
    amendment(1)->flags = REDIRECTED;
    ck_assert_int_eq(judge().cause, CAUSE_RETURN_ADDRESS_REPLACED);
}

START_TEST(a_row_that_finds_a_replaced_return_address_is_not_blamed)
{
    amendment(2)->replacement = FUNCTION_SIZE + 8;
    put(frame(1)->registers[arch->fp] + arch->frame_record.return_address, FUNCTION_SIZE + 8);
    walk_to(2, WALK_ERROR);
    ck_assert_int_eq(judge().cause, CAUSE_RETURN_ADDRESS_REPLACED);
    lose_frame_pointer();
    ck_assert_int_eq(judge().cause, CAUSE_WRONG_STEP);
    ck_assert_uint_eq(judge().culprit, 0);
}

START_TEST(a_call_that_a_handler_injected_is_no_trampoline)
{
    in_trampoline();
    described[0] = false;
    amendment(1)->flags = INJECTED;
    ck_assert_int_eq(judge().cause, CAUSE_NO_CFI);
}

START_TEST(a_wrong_register_is_a_flaw_only_where_it_first_goes_wrong)
{
    int saved = __builtin_ctzll(arch->callee_saved);
    walk_whole();
    ck_assert_uint_eq(fault_count(), 0);
    for (size_t level = 0; level < DEPTH; level++)
        rows[level].rules[saved] = (struct rule){RULE_SAME, REGISTER_BIT(saved), .simple = true};
    for (size_t level = 2; level < DEPTH; level++)
        *reported(level, saved) = 1;
    ck_assert_int_eq(judge().kind, KIND_WRONG_REGISTER);
    ck_assert_uint_eq(judge().culprit, 1);
    ck_assert_int_eq(judge().blame, BLAME_UNWINDER);
}

START_TEST(no_row_is_blamed_for_a_register_that_the_callee_does_not_keep)
{
    walk_whole();
    *reported(2, arch->fp) += 8;
    amendment(2)->unkept = REGISTER_BIT(arch->fp);
    ck_assert_int_eq(judge().blame, BLAME_UNWINDER);
    put(frame(1)->registers[arch->fp] + arch->frame_record.previous, *reported(2, arch->fp));
    ck_assert_uint_eq(fault_count(), 0);
    amendment(2)->unkept = 0;
    ck_assert_int_eq(judge().blame, BLAME_TABLES);
}

START_TEST(silence_about_a_register_counts_only_against_a_column_that_keeps_them)
{
    walk_whole();
    words[DEPTH - 1][FRAME_VALID] &= ~REGISTER_BIT(arch->fp);
    ck_assert_int_eq(judge().kind, KIND_WRONG_REGISTER);
    column = *builtin_column("cached");
    ck_assert_uint_eq(fault_count(), 0);
}

START_TEST(a_wrong_value_is_a_flaw_in_the_first_frame_and_after_a_frame_that_lacks_it)
{
    walk_whole();
    for (size_t level = 0; level < DEPTH; level++)
        *reported(level, arch->sp) += 8;
    ck_assert_int_eq(judge().cause, CAUSE_NO_FIRST_FRAME);
    column = *builtin_column("cached");
    words[0][FRAME_VALID] = REGISTER_BIT(arch->pc);
    ck_assert_int_eq(judge().kind, KIND_WRONG_SP);
    ck_assert_int_eq(judge().cause, CAUSE_WRONG_RESTORE);
}

START_TEST(a_float_is_lost_only_where_a_row_says_where_it_is)
{
    int first = __builtin_ctzll(arch->saved_floats);
    walk_whole();
    words[DEPTH - 1][FRAME_VALID] &= ~REGISTER_BIT(first);
    ck_assert_uint_eq(fault_count(), 0);
    rows[DEPTH - 2].rules[first] = rule(RULE_SAVED_AT, arch->sp, 0);
    ck_assert_int_eq(judge().kind, KIND_WRONG_FLOAT);
}

START_TEST(the_ending_is_judged_only_where_the_chain_is_whole)
{
    walk_whole();
    scene.truth.outside = 2;
    walk_to(DEPTH - 1, WALK_OUTERMOST);
    ck_assert_int_eq(judge().kind, KIND_OUTER_FRAMES);
    ck_assert_uint_eq(judge().culprit, DEPTH - 2);
    scene.truth.whole = false;
    ck_assert_uint_eq(fault_count(), 0);
}

START_TEST(a_call_at_the_end_of_its_row_is_no_cause_if_the_next_row_would_do)
{
    arrange_unwinder(CAUSE_RETURN_ADDRESS_LOOKUP);
    described[2] = true;
    ck_assert_int_eq(judge().cause, CAUSE_WRONG_STEP);
    rows[2].rules[arch->pc] = rule(RULE_SAVED_AT, arch->sp, 0);
    ck_assert_int_eq(judge().cause, CAUSE_RETURN_ADDRESS_LOOKUP);
    /* This walk has an address that neither row gives. */
    walk_to(3, WALK_ERROR);
    *reported(2, arch->pc) += 4;
    ck_assert_int_eq(judge().cause, CAUSE_WRONG_STEP);
}

START_TEST(a_pc_of_zero_is_no_cause_if_the_walk_goes_on)
{
    arrange_unwinder(CAUSE_ZERO_PC);
    walk_to(2, WALK_ERROR);
    *reported(1, arch->pc) = FUNCTION_SIZE;
    ck_assert_int_eq(judge().cause, CAUSE_SIGNAL_FRAME_STEP);
}

START_TEST(an_expression_for_any_register_makes_a_row_not_plain)
{
    rows[0].rules[scratch_register()] = rule(RULE_VALUE, scratch_register(), -8);
    ck_assert_int_eq(judge().cause, CAUSE_WRONG_STEP);
    rows[0].rules[scratch_register()].is_expression = true;
    ck_assert_int_eq(judge().cause, CAUSE_CFI_EXPRESSION);
}

START_TEST(a_malformed_expression_does_not_say_that_there_is_no_caller)
{
    rows[0].rules[arch->pc] = (struct rule){.kind = RULE_UNDEFINED, .malformed = true};
    ck_assert_int_eq(judge().cause, CAUSE_MALFORMED_CFI);
}

START_TEST(the_row_of_the_function_before_a_restorer_is_not_blamed)
{
    in_trampoline();
    misplace_return_address();
    ck_assert_int_eq(judge().cause, CAUSE_RESTORER_WITHOUT_CFI);
    rows[0].signal_frame = true;
    ck_assert_int_eq(judge().cause, CAUSE_WRONG_RETURN_ADDRESS_RULE);
}

START_TEST(a_crash_in_the_process_is_blamed_by_the_step_that_it_came_in)
{
    column = *builtin_column("libgcc");
    walk_to(2, WALK_CRASH);
    ck_assert_int_eq(judge().cause, CAUSE_CRASH);
    rows[1].rules[arch->pc] = rule(RULE_SAVED_AT, arch->sp, 0);
    ck_assert_int_eq(judge().kind, KIND_CRASH);
    ck_assert_int_eq(judge().blame, BLAME_TABLES);
    ck_assert_uint_eq(judge().culprit, 1);
}

START_TEST(a_frame_that_is_left_out_for_want_of_cfi_is_the_culprit)
{
    column = *builtin_column("llvm-libunwind");
    described[1] = false;
    walk_to(1, WALK_OUTERMOST);
    ck_assert_int_eq(judge().cause, CAUSE_NO_CFI);
    ck_assert_uint_eq(judge().culprit, 1);
}

START_TEST(a_record_beyond_the_copy_is_not_a_missing_one)
{
    use_frame_pointers();
    stack_size = FRAME_SIZE;
    walk_to(2, WALK_ERROR);
    ck_assert_int_eq(judge().cause, CAUSE_OUTSIDE_STACK_COPY);
    ck_assert_uint_eq(judge().culprit, 1);
}

static const struct {
    size_t levels[3]; /* of the true frames that the walk reports after the first; 0 for another */
    size_t depth;
    enum mismatch_kind kind;
} walks[] = {
    {{1}, 2, KIND_TRUNCATED},
    {{2, 3}, 3, KIND_MISSING_FRAME},
    {{0, 1, 2}, 4, KIND_EXTRA_FRAME},
    {{0, 2, 3}, 4, KIND_WRONG_FRAME},
};

START_TEST(the_kind_is_told_at_the_first_frame_that_differs)
{
    walk_to(walks[_i].depth, WALK_OUTERMOST);
    for (size_t i = 1; i < walks[_i].depth; i++)
        *reported(i, arch->pc) = frame(walks[_i].levels[i - 1])->registers[arch->pc];
    ck_assert_str_eq(kind_names[judge().kind], kind_names[walks[_i].kind]);
}

static void set_usual_scene(void)
{
    set_scene("arm64");
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("blame");
    TCase *tests = tcase_create("scenes");
    tcase_add_checked_fixture(tests, set_usual_scene, clear_scene);
    tcase_add_loop_test(tests, each_cause_follows_from_its_evidence, 0, CAUSE_DISAGREEMENT - 1);
    tcase_add_test(tests, a_column_is_not_excused_by_limits_that_it_does_not_declare);
    tcase_add_test(tests, a_replaced_return_address_excuses_only_a_walk_that_meets_it);
    tcase_add_test(tests, a_row_that_finds_a_replaced_return_address_is_not_blamed);
    tcase_add_test(tests, a_call_that_a_handler_injected_is_no_trampoline);
    tcase_add_test(tests, a_call_at_the_end_of_its_row_is_no_cause_if_the_next_row_would_do);
    tcase_add_test(tests, a_pc_of_zero_is_no_cause_if_the_walk_goes_on);
    tcase_add_test(tests, an_expression_for_any_register_makes_a_row_not_plain);
    tcase_add_test(tests, a_malformed_expression_does_not_say_that_there_is_no_caller);
    tcase_add_test(tests, the_row_of_the_function_before_a_restorer_is_not_blamed);
    tcase_add_test(tests, a_crash_in_the_process_is_blamed_by_the_step_that_it_came_in);
    tcase_add_test(tests, a_frame_that_is_left_out_for_want_of_cfi_is_the_culprit);
    tcase_add_test(tests, a_record_beyond_the_copy_is_not_a_missing_one);
    tcase_add_test(tests, a_wrong_register_is_a_flaw_only_where_it_first_goes_wrong);
    tcase_add_test(tests, no_row_is_blamed_for_a_register_that_the_callee_does_not_keep);
    tcase_add_test(tests, silence_about_a_register_counts_only_against_a_column_that_keeps_them);
    tcase_add_test(tests,
                   a_wrong_value_is_a_flaw_in_the_first_frame_and_after_a_frame_that_lacks_it);
    tcase_add_test(tests, a_float_is_lost_only_where_a_row_says_where_it_is);
    tcase_add_test(tests, the_ending_is_judged_only_where_the_chain_is_whole);
    tcase_add_loop_test(tests, the_kind_is_told_at_the_first_frame_that_differs, 0,
                        G_N_ELEMENTS(walks));
    suite_add_tcase(suite, tests);
    return suite;
}
