/* One snapshot as an ELF core file, in the layout of Linux's fs/binfmt_elf.c. */
#include "harness/export/export.h"

#include "harness/export/core_memory.h"
#include "harness/export/elf_bytes.h"
#include "harness/recording/note.h"

#include <signal.h>

#define NAME_SIZE 16
#define ARGUMENTS_SIZE 80
/* With no alignment above 1, libdw takes each segment of a core to start on a page. */
#define SEGMENT_ALIGNMENT 2

struct core {
    const struct arch *arch;
    struct snapshot snapshot;
    const struct module *program; /* or NULL */
    struct export_target *target;
    uint32_t thread;
    GString *notes;
};

static void put_note(struct core *core, const char *owner, uint32_t type, const GString *content)
{
    put_target(core->notes, core->arch, strlen(owner) + 1, 4);
    put_target(core->notes, core->arch, content->len, 4);
    put_target(core->notes, core->arch, type, 4);
    put_bytes(core->notes, owner, strlen(owner) + 1);
    put_padding(core->notes, 4);
    put_bytes(core->notes, content->str, content->len);
    put_padding(core->notes, 4);
}

/* pid, ppid, pgrp and sid. */
static void put_identity(GString *out, const struct core *core)
{
    put_target(out, core->arch, core->thread, 4);
    put_zeros(out, 3 * sizeof(uint32_t));
}

/* The thread stands as a single step would leave it: stopped by SIGTRAP. */
static void add_status(struct core *core)
{
    const struct arch *arch = core->arch;
    const struct frame *frame = &core->snapshot.frame;
    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree uint64_t *words = g_new0(uint64_t, arch->core.words);
    size_t word = arch->word_size;
    put_target(out, arch, SIGTRAP, 4);
    put_zeros(out, 2 * sizeof(uint32_t));
    put_target(out, arch, SIGTRAP, 2);
    put_zeros(out, 2 + 2 * word); /* pending and held signals */
    put_identity(out, core);
    put_zeros(out, 8 * word); /* four times */
    FOR_EACH_REGISTER (index, frame->valid)
        if (arch_core_slot(arch, (int)index) >= 0)
            words[arch_core_slot(arch, (int)index)] = frame->registers[index];
    for (int i = 0; i < arch->core.words; i++)
        put_word(out, arch, words[i]);
    put_zeros(out, word); /* no floating-point registers */
    put_note(core, "CORE", NT_PRSTATUS, out);
}

static void put_text(GString *out, const char *text, size_t size)
{
    put_zeros(out, size);
    g_strlcpy(out->str + out->len - size, text, size);
}

static void add_process(struct core *core)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree char *name = harmless_name(core->target->draft.program);
    put_bytes(out, "\0R", 2);
    put_padding(out, core->arch->word_size);
    put_zeros(out, core->arch->word_size + 2 * sizeof(uint32_t)); /* flags, uid and gid */
    put_identity(out, core);
    put_text(out, name, NAME_SIZE);
    put_text(out, name, ARGUMENTS_SIZE);
    put_note(core, "CORE", NT_PRPSINFO, out);
}

static void put_pair(GString *out, const struct arch *arch, uint64_t type, uint64_t value)
{
    put_word(out, arch, type);
    put_word(out, arch, value);
}

static void add_auxiliary_vector(struct core *core, uint64_t hwcap)
{
    const struct arch *arch = core->arch;
    g_autoptr(GString) out = g_string_new(NULL);
    FOR_EACH (const struct module, module, core->snapshot.modules)
        if (module->file->vdso)
            put_pair(out, arch, AT_SYSINFO_EHDR, module_base(module));
    put_pair(out, arch, AT_HWCAP, hwcap);
    put_pair(out, arch, AT_PAGESZ, EXPORT_PAGE_SIZE);
    if (core->program) {
        const struct elf_file *file = core->program->file;
        put_pair(out, arch, AT_PHDR, module_base(core->program) + file->headers_offset);
        put_pair(out, arch, AT_PHENT, CLASS_SIZE(arch, Phdr));
        put_pair(out, arch, AT_PHNUM, file->header_count);
        put_pair(out, arch, AT_ENTRY, core->program->bias + file->entry);
    }
    put_pair(out, arch, AT_NULL, 0);
    put_note(core, "CORE", NT_AUXV, out);
}

DEFINE_ORDER(by_base, struct module, module_base(item))

/* In order of address, as the kernel lists them: libdw stops looking at the first beyond. */
static void add_mapped_files(struct core *core)
{
    const struct arch *arch = core->arch;
    g_autoptr(GArray) modules = g_array_copy(core->snapshot.modules);
    g_array_sort(modules, by_base);
    g_autoptr(GString) ranges = g_string_new(NULL), names = g_string_new(NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    uint64_t count = 0;
    FOR_EACH (const struct module, module, modules) {
        const char *path = g_hash_table_lookup(core->target->draft.paths, module->file);
        FOR_EACH (const struct segment, segment,
                  module->file->vdso ? NULL : module->file->segments) {
            struct mapped_range range = segment_mapping(module, segment);
            if (range.start == range.end)
                continue;
            put_pair(ranges, arch, range.start, range.end);
            put_word(ranges, arch, range.offset / EXPORT_PAGE_SIZE);
            put_bytes(names, path, strlen(path) + 1);
            count++;
        }
    }
    put_pair(out, arch, count, EXPORT_PAGE_SIZE);
    put_bytes(out, ranges->str, ranges->len);
    put_bytes(out, names->str, names->len);
    put_note(core, "CORE", NT_FILE, out);
}

/* The note for a register that NT_PRSTATUS lacks. It is empty if the snapshot needs none. */
static GString *extra_note(const struct core *core, const struct core_note *note)
{
    const struct frame *frame = &core->snapshot.frame;
    uint64_t value = frame_has(frame, note->index) ? frame->registers[note->index] : 0;
    uint64_t words[CORE_NOTE_WORDS] = {0};
    size_t size = value ? note->fill(value, words) : 0;
    GString *out = g_string_new(NULL);
    for (int i = 0; out->len < size; i++)
        put_word(out, core->arch, i < CORE_NOTE_WORDS ? words[i] : 0);
    return out;
}

static void add_notes(struct core *core)
{
    const struct core_layout *layout = &core->arch->core;
    uint64_t hwcap = 0;
    for (int i = 0; i < layout->note_count; i++) {
        g_autoptr(GString) out = extra_note(core, &layout->notes[i]);
        hwcap |= out->len ? layout->notes[i].hwcap : 0;
    }
    add_status(core);
    add_process(core);
    add_auxiliary_vector(core, hwcap);
    add_mapped_files(core);
    for (int i = 0; i < layout->note_count; i++) {
        g_autoptr(GString) out = extra_note(core, &layout->notes[i]);
        if (out->len)
            put_note(core, "LINUX", layout->notes[i].type, out);
    }
}

/* Ranges aren't rounded to pages, since that would invent the bytes around a stack. */
static void write_core(const struct core *core, const GArray *ranges, FILE *stream)
{
    const struct arch *arch = core->arch;
    g_autoptr(GString) out = g_string_new(NULL), content = g_string_new(NULL);
    uint64_t start = CLASS_SIZE(arch, Ehdr) + (ranges->len + 1) * CLASS_SIZE(arch, Phdr);
    put_elf_header(out, arch, ET_CORE, snapshot_flags(&core->snapshot), ranges->len + 1, 0);
    put_program_header(
        out, arch,
        &(Elf64_Phdr){PT_NOTE, .p_offset = start, .p_filesz = core->notes->len, .p_align = 4});
    put_bytes(content, core->notes->str, core->notes->len);
    FOR_EACH (const struct core_range, range, ranges) {
        size_t size = g_bytes_get_size(range->bytes);
        put_padding(content, arch->word_size);
        put_program_header(out, arch,
                           &(Elf64_Phdr){PT_LOAD, range->flags, start + content->len,
                                         range->address, 0, size, size, SEGMENT_ALIGNMENT});
        put_bytes(content, g_bytes_get_data(range->bytes, NULL), size);
    }
    (void)fwrite(out->str, 1, out->len, stream);
    (void)fwrite(content->str, 1, content->len, stream);
}

/* The one with the program's name, or else the first that isn't the vDSO. */
static const struct module *find_program(const GArray *modules, const char *name)
{
    const struct module *found = NULL;
    FOR_EACH (const struct module, module, modules) {
        if (g_str_equal(module->file->name, name))
            return module;
        if (!found && !module->file->vdso)
            found = module;
    }
    return found;
}

bool export_core(const struct position *position, uint64_t stack_size, const char *path,
                 char **program, GError **error)
{
    const GArray *modules = position->replay.snapshot.modules;
    const struct module *executable =
        find_program(modules, head_program(&position->reader->head, ""));
    g_autoptr(export_target) target =
        export_target_open(path, executable ? executable->file->name : "", error);
    if (!target)
        return false;
    FOR_EACH (const struct module, module, modules)
        if (!binary_root_add(&target->draft, module->file, error))
            return false;
    g_autoptr(GString) notes = g_string_new(NULL);
    struct core core = {position->reader->arch,
                        position->replay.snapshot,
                        executable,
                        target,
                        MAX(thread_of(&position->replay), 1),
                        notes};
    core.snapshot.stack_size = stack_size;
    g_autoptr(GArray) ranges = core_memory(&core.snapshot, executable, target);
    add_notes(&core);
    write_core(&core, ranges, target->output->stream);
    *program = executable
                   ? g_strconcat(target->root,
                                 g_hash_table_lookup(target->draft.paths, executable->file), NULL)
                   : NULL;
    return export_target_commit(target, error);
}
