#include "unwind/assist/library.h"

/* A module's table is shown this far from it, on the side that is clear of the stack. */
#define TABLE_DISTANCE INT64_C(0x50000000)
#define TABLE_CLEARANCE UINT64_C(0x08000000)

struct library {
    struct sw_walk walk; /* first, so that the library's pointer leads here */
    const struct sw_unwinder *unwinder;
    const struct sw_target *target;
    struct program *program;
    void *state;
    struct sw_module *modules; /* as the library sees them */
    GBytes **tables;           /* for each module, made when the library first looks */
    int64_t distance;

    /* The step in progress. */
    size_t module;
    unsigned reported;
    struct frame *caller;
};

static bool has_own_table(const struct library *library, size_t module)
{
    return library->modules[module].eh_frame_hdr != library->program->modules[module].eh_frame_hdr;
}

static const uint8_t *table_bytes(struct library *library, uint64_t address, size_t size)
{
    const struct sw_module *module = &library->modules[library->module];
    uint64_t offset = address - module->eh_frame_hdr;
    if (offset >= TABLE_CLEARANCE || !has_own_table(library, library->module))
        return NULL;
    GBytes **table = &library->tables[library->module];
    if (!*table)
        *table = tables_build(library->program->files[library->module], module->bias,
                              module->eh_frame_hdr);
    return g_bytes_get_region(*table, size, offset, 1);
}

static bool read_bytes(const struct sw_walk *walk, uint64_t address, void *buffer, size_t size)
{
    struct library *library = (struct library *)walk;
    const struct sw_walk *outer = library->program->walk;
    const uint8_t *bytes = size ? table_bytes(library, address, size) : NULL;
    if (bytes)
        memcpy(buffer, bytes, size);
    return bytes || outer->read(outer, address, buffer, size);
}

static bool read_word(const struct sw_walk *walk, uint64_t address, uint64_t *value)
{
    struct library *library = (struct library *)walk;
    const struct program *program = library->program;
    const uint8_t *bytes = table_bytes(library, address, program->arch->word_size);
    if (bytes)
        *value = arch_integer(program->arch, bytes, program->arch->word_size);
    return bytes || program->walk->read_word(program->walk, address, value);
}

static bool on_frame(const struct sw_walk *walk, const uint64_t *registers, uint64_t valid)
{
    struct library *library = (struct library *)walk;
    if (++library->reported == 2) {
        library->caller->valid = valid & (REGISTER_BIT(library->target->register_count) - 1);
        FOR_EACH_REGISTER (index, library->caller->valid)
            library->caller->registers[index] = registers[index];
    }
    return library->reported < 2;
}

static void start(struct library *library)
{
    struct program *program = library->program;
    for (size_t i = 0; i < program->module_count; i++) {
        struct elf_file *file = program_file(program, &program->modules[i]);
        struct sw_module *module = &library->modules[i];
        *module = program->modules[i];
        if (file && tables_are_needed(file))
            module->eh_frame_hdr = arch_wrap(program->arch, module->start + library->distance);
    }
    library->state =
        library->unwinder->create(library->target, library->modules, program->module_count);
}

static void stop(struct library *library)
{
    if (library->state)
        library->unwinder->destroy(library->state);
    for (size_t i = 0; i < library->program->module_count; i++)
        g_clear_pointer(&library->tables[i], g_bytes_unref);
}

struct library *library_new(const struct sw_unwinder *unwinder, const struct sw_target *target,
                            struct program *program)
{
    struct library *library = g_new(struct library, 1);
    *library = (struct library){
        .walk = {.read = read_bytes,
                 .read_word = read_word,
                 .report = on_frame,
                 .ignored = target->saved_floats},
        .unwinder = unwinder,
        .target = target,
        .program = program,
        .modules = g_new(struct sw_module, program->module_count),
        .tables = g_new0(GBytes *, program->module_count),
        .distance = TABLE_DISTANCE,
    };
    start(library);
    if (!library->state)
        g_clear_pointer(&library, library_free);
    return library;
}

void library_free(struct library *library)
{
    stop(library);
    g_free(library->tables);
    g_free(library->modules);
    g_free(library);
}

static void keep_table_off_stack(struct library *library, uint64_t sp)
{
    uint64_t table = library->modules[library->module].eh_frame_hdr;
    if (!has_own_table(library, library->module) ||
        arch_wrap(library->program->arch, sp - table + TABLE_CLEARANCE) >= 2 * TABLE_CLEARANCE)
        return;
    stop(library);
    library->distance = -library->distance;
    start(library);
}

bool library_step(struct library *library, const struct frame *frame, struct frame *caller)
{
    const struct arch *arch = library->program->arch;
    struct frame first = *frame;
    first.registers[arch->pc] = frame_place(frame->kind, frame->registers[arch->pc]);
    const struct sw_module *module = program_module(library->program, first.registers[arch->pc]);
    if (!module)
        return false;
    library->module = module - library->program->modules;
    keep_table_off_stack(library, frame->registers[arch->sp]);

    /* libunwind reads some registers before it starts, whether or not the step needs them. */
    library->walk.valid = first.valid | arch->callee_saved | REGISTER_BIT(arch->link);
    library->walk.registers = first.registers;
    library->reported = 0;
    library->caller = caller;
    if (library->state)
        library->unwinder->walk(library->state, &library->walk);
    return library->reported >= 2 && frame_has(caller, arch->pc) && frame_has(caller, arch->sp);
}
