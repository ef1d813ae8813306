#include "unwind/code/program.h"

bool program_init(struct program *program, const struct sw_target *target,
                  const struct sw_module *modules, size_t count)
{
    *program = (struct program){arch_by_name(target->name), modules, .module_count = count};
    if (program->arch)
        program->files = g_new0(struct elf_file *, count);
    return program->arch;
}

void program_clear(struct program *program)
{
    for (size_t i = 0; program->files && i < program->module_count; i++)
        g_clear_pointer(&program->files[i], elf_file_unref);
    g_clear_pointer(&program->files, g_free);
    g_clear_pointer(&program->proofs, g_hash_table_unref);
    g_clear_pointer(&program->dead_ends, g_hash_table_unref);
}

const struct sw_module *program_module(const struct program *program, uint64_t address)
{
    for (size_t i = 0; i < program->module_count; i++)
        if (address >= program->modules[i].start && address < program->modules[i].end)
            return &program->modules[i];
    return NULL;
}

struct elf_file *program_file(struct program *program, const struct sw_module *module)
{
    if (!module)
        return NULL;
    struct elf_file **file = &program->files[module - program->modules];
    if (!*file) {
        g_autoptr(GBytes) image = g_bytes_new_static(module->image, module->image_size);
        *file = elf_file_new(module->name, image, NULL);
        if (*file && module->debug_image)
            (*file)->debug_image =
                g_bytes_new_static(module->debug_image, module->debug_image_size);
    }
    return *file && (*file)->arch == program->arch ? *file : NULL;
}

const struct cfi_row *program_row(struct program *program, uint64_t address)
{
    const struct sw_module *module = program_module(program, address);
    struct elf_file *file = program_file(program, module);
    return file ? cfi_row_at(file, address - module->bias) : NULL;
}

struct function program_function(struct program *program, uint64_t address)
{
    const struct sw_module *module = program_module(program, address);
    struct elf_file *file = program_file(program, module);
    const struct symbol *symbol = file ? symbol_at(file, address - module->bias) : NULL;
    if (!symbol)
        return (struct function){0};
    return (struct function){symbol->start + module->bias, symbol->end + module->bias, symbol->stub,
                             strstr(symbol->name, ".cold")};
}

static bool find_span(struct program *program, uint64_t address)
{
    const struct sw_module *module = program_module(program, address);
    const struct elf_file *file = program_file(program, module);
    const struct segment *segment = file ? elf_file_segment(file, address - module->bias) : NULL;
    if (!segment || !segment->executable)
        return false;
    uint64_t start = MAX(segment->address + module->bias, module->start);
    size_t size;
    const uint8_t *bytes = elf_file_bytes(file, start - module->bias, &size);
    if (!bytes || address - start >= size)
        return false;
    program->last_span =
        (struct code_span){start, MIN(size, module->end - start), bytes, file->extended};
    return true;
}

/* The code that a file has at an address and how many bytes follow, or NULL. */
static inline const uint8_t *code_in_file(struct program *program, uint64_t address, size_t *size)
{
    const struct code_span *span = &program->last_span;
    if (address & (program->arch->instruction_alignment - 1) ||
        (address - span->start >= span->size && !find_span(program, address)))
        return NULL;
    *size = span->start + span->size - address;
    return span->bytes + (address - span->start);
}

size_t program_code(struct program *program, uint64_t address, uint8_t *code, size_t size)
{
    const struct arch *arch = program->arch;
    size_t available;
    const uint8_t *bytes = code_in_file(program, address, &available);
    if (bytes) {
        memcpy(code, bytes, MIN(size, available));
        return MIN(size, available);
    }
    if (!program->walk || address & (arch->instruction_alignment - 1))
        return 0;
    while (size && !program->walk->read(program->walk, address, code, size))
        size -= arch->instruction_alignment;
    return size;
}

bool program_decode(struct program *program, uint64_t address, struct instruction *out)
{
    size_t size;
    const uint8_t *bytes = code_in_file(program, address, &size);
    if (bytes)
        return arch_decode_as(program->arch, program->last_span.extended, address, bytes, size,
                              out);
    uint8_t code[MAX_INSTRUCTION_SIZE];
    size = program_code(program, address, code, sizeof(code));
    const struct elf_file *file = program_file(program, program_module(program, address));
    return arch_decode_as(program->arch, file && file->extended, address, code, size, out);
}

bool program_call_before(struct program *program, uint64_t address, struct instruction *call)
{
    const unsigned longest_call = 4;
    for (unsigned size = longest_call; size; size -= program->arch->instruction_alignment)
        if (program_decode(program, address - size, call) && call->size == size &&
            call->class == INSTRUCTION_CALL)
            return true;
    return false;
}

static bool read_integer(const void *memory, uint64_t address, size_t size, uint64_t *value)
{
    const struct program *program = memory;
    uint8_t bytes[sizeof(*value)];
    if (!program->walk->read(program->walk, address, bytes, size))
        return false;
    *value = arch_integer(program->arch, bytes, size);
    return true;
}

struct cfi_context program_context(const struct program *program, const struct frame *frame)
{
    const struct sw_module *module =
        program_module(program, frame_place(frame->kind, frame->registers[program->arch->pc]));
    return (struct cfi_context){program->arch, frame, module ? module->bias : 0, read_integer,
                                program};
}
