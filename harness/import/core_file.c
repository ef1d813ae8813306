#include "harness/import/core_file.h"

#define COMM_SIZE 16
#define COMMAND_LINE_SIZE 80
/* In prpsinfo the pid, its parent, group and session come just before the names, which end it. */
#define PROCESS_TAIL_SIZE (16 + COMM_SIZE + COMMAND_LINE_SIZE)
#define STATUS_SIGNAL 12

#define ELF_FIELD(word_size, type, field) \
    ((word_size) == 8 ? offsetof(Elf64_##type, field) : offsetof(Elf32_##type, field))

bool starts_as_core(struct cursor file)
{
    const uint8_t *identity = cursor_bytes(&file, EI_NIDENT);
    file.big_endian = identity && identity[EI_DATA] == ELFDATA2MSB;
    return identity && memcmp(identity, ELFMAG, SELFMAG) == 0 &&
           cursor_integer(&file, 2) == ET_CORE;
}

uint64_t find_program_headers(struct cursor *image, unsigned word)
{
    uint64_t count = integer_at(*image, ELF_FIELD(word, Ehdr, e_phnum), 2);
    uint64_t sections = integer_at(*image, ELF_FIELD(word, Ehdr, e_shoff), word);
    if (count == PN_XNUM)
        count = integer_at(*image, sections + ELF_FIELD(word, Shdr, sh_info), 4);
    *image = cursor_at(*image, integer_at(*image, ELF_FIELD(word, Ehdr, e_phoff), word));
    return count;
}

bool read_program_header(struct cursor *cursor, unsigned word, Elf64_Phdr *header)
{
    struct cursor raw = cursor_take(cursor, word == 8 ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr));
    *header = (Elf64_Phdr){
        .p_type = integer_at(raw, ELF_FIELD(word, Phdr, p_type), 4),
        .p_flags = integer_at(raw, ELF_FIELD(word, Phdr, p_flags), 4),
        .p_offset = integer_at(raw, ELF_FIELD(word, Phdr, p_offset), word),
        .p_vaddr = integer_at(raw, ELF_FIELD(word, Phdr, p_vaddr), word),
        .p_filesz = integer_at(raw, ELF_FIELD(word, Phdr, p_filesz), word),
        .p_memsz = integer_at(raw, ELF_FIELD(word, Phdr, p_memsz), word),
    };
    return !raw.failed;
}

bool read_elf_note(struct cursor *cursor, struct elf_note *note)
{
    uint64_t owner_size = cursor_integer(cursor, 4), size = cursor_integer(cursor, 4);
    note->type = cursor_integer(cursor, 4);
    struct cursor owner = cursor_take(cursor, (owner_size + 3) & ~UINT64_C(3));
    note->owner = cursor_string(&owner);
    note->content = cursor_take(cursor, size);
    cursor_bytes(cursor, MIN(-size % 4, cursor->size - cursor->offset));
    return !cursor->failed;
}

/* prstatus has two words of signals, then four ids, then four times of two words each. */
static bool read_thread(struct core_file *core, struct cursor status)
{
    const struct arch *arch = core->arch;
    size_t word = arch->word_size, ids = 16 + 2 * word, registers = ids + 16 + 8 * word;
    struct core_thread thread = {
        integer_at(status, ids, 4), (int)integer_at(status, STATUS_SIGNAL, 2), {0}};
    for (int i = 0; i < arch->register_count; i++) {
        int slot = arch_core_slot(arch, i);
        if (slot < 0 || registers + (slot + 1) * word > status.size)
            continue;
        thread.frame.registers[i] = integer_at(status, registers + slot * word, word);
        thread.frame.valid |= REGISTER_BIT(i);
    }
    if (!frame_has(&thread.frame, arch->pc) || !frame_has(&thread.frame, arch->sp))
        return false;
    g_array_append_val(core->threads, thread);
    return true;
}

static bool read_process(struct core_file *core, struct cursor info)
{
    info = cursor_at(info, info.size - PROCESS_TAIL_SIZE);
    core->pid = cursor_integer(&info, 4);
    cursor_bytes(&info, 12);
    core->comm = g_strndup((const char *)cursor_bytes(&info, COMM_SIZE), COMM_SIZE);
    core->command_line =
        g_strndup((const char *)cursor_bytes(&info, COMMAND_LINE_SIZE), COMMAND_LINE_SIZE);
    return !info.failed;
}

static void read_extra(struct core_file *core, const struct core_note *extra, struct cursor content)
{
    struct frame *frame =
        &g_array_index(core->threads, struct core_thread, core->threads->len - 1).frame;
    if (extra->offset + extra->size > content.size)
        return;
    frame->registers[extra->index] =
        integer_at(content, extra->offset, extra->size) >> extra->shift;
    frame->valid |= REGISTER_BIT(extra->index);
}

static bool files_are_whole(struct cursor files, unsigned word)
{
    uint64_t count = cursor_integer(&files, word);
    cursor_bytes(&files, word);
    cursor_take_array(&files, count, 3 * word);
    while (!files.failed && count--)
        cursor_string(&files);
    return !files.failed;
}

static bool use_note(struct core_file *core, const struct elf_note *note)
{
    const struct core_layout *layout = &core->arch->core;
    if (g_str_equal(note->owner, "LINUX") && core->threads->len)
        for (int i = 0; i < layout->note_count; i++)
            if (layout->notes[i].type == note->type)
                read_extra(core, &layout->notes[i], note->content);
    if (!g_str_equal(note->owner, "CORE"))
        return true;
    if (note->type == NT_PRSTATUS)
        return read_thread(core, note->content);
    if (note->type == NT_PRPSINFO && !core->comm)
        return read_process(core, note->content);
    if (note->type == NT_FILE && !files_are_whole(note->content, core->arch->word_size))
        return false;
    if (note->type == NT_FILE)
        core->mapped_files = note->content;
    if (note->type == NT_AUXV)
        core->auxiliary_vector = note->content;
    return true;
}

static void read_notes(struct core_file *core, struct cursor notes, uint64_t offset)
{
    while (cursor_more(&notes)) {
        uint64_t start = offset + notes.offset;
        struct elf_note note;
        bool whole = read_elf_note(&notes, &note);
        if (!whole || !use_note(core, &note))
            damaged_at(&core->damage, start,
                       whole && note.type == NT_PRSTATUS
                           ? "a thread's note is too short to hold its pc and sp"
                           : "a note is malformed");
    }
}

static void read_segments(struct core_file *core, struct cursor file)
{
    unsigned word = core->arch->word_size;
    struct cursor headers = file;
    size_t notes_room = file.size;
    for (uint64_t count = find_program_headers(&headers, word); count; count--) {
        Elf64_Phdr header;
        bool readable = read_program_header(&headers, word, &header);
        struct cursor bytes = cursor_at(file, MIN(header.p_offset, file.size));
        bytes = cursor_take(&bytes, MIN(header.p_filesz, bytes.size - bytes.offset));
        if (!readable || bytes.size < header.p_filesz)
            damaged_at(&core->damage, file.size, "the file is cut short");
        if (!readable)
            return;
        struct core_segment segment = {header.p_vaddr, header.p_vaddr + header.p_memsz, bytes,
                                       header.p_flags & PF_X};
        segment.bytes.size = MIN(bytes.size, header.p_memsz);
        if (header.p_type == PT_LOAD && segment.start < segment.end)
            g_array_append_val(core->segments, segment);
        if (header.p_type == PT_NOTE && bytes.size <= notes_room) {
            notes_room -= bytes.size;
            read_notes(core, bytes, header.p_offset);
        }
    }
}

static bool read_architecture(struct core_file *core, struct cursor file, GError **error)
{
    unsigned word = file.bytes[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    if (file.size < (word == 8 ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr)))
        return damaged_at(error, file.size, "the file is cut short");
    unsigned machine = integer_at(file, ELF_FIELD(word, Ehdr, e_machine), 2);
    core->arch = arch_by_elf(machine, word, file.big_endian);
    return core->arch || fail(error, STATUS_BAD_INPUT,
                              "a core of an architecture that stepwind doesn't unwind "
                              "(ELF machine %u, %u-bit, %s-endian)",
                              machine, 8 * word, file.big_endian ? "big" : "little");
}

DEFINE_ORDER(lower_first, struct core_segment, item->end)

struct core_file *core_file_open(struct cursor content, GError **error)
{
    g_autoptr(core_file) core = g_new0(struct core_file, 1);
    core->segments = g_array_new(false, false, sizeof(struct core_segment));
    core->threads = g_array_new(false, false, sizeof(struct core_thread));
    content.big_endian = content.bytes[EI_DATA] == ELFDATA2MSB;
    if (!read_architecture(core, content, error))
        return NULL;
    read_segments(core, content);
    g_array_sort(core->segments, lower_first);
    if (core->threads->len)
        return g_steal_pointer(&core);
    return fail_null(error, STATUS_BAD_INPUT, "%s",
                     core->damage ? core->damage->message : "it has no threads");
}

void core_file_free(struct core_file *core)
{
    g_array_unref(core->segments);
    g_array_unref(core->threads);
    g_clear_error(&core->damage);
    g_free(core->comm);
    g_free(core->command_line);
    g_free(core);
}

const struct core_segment *core_segment_from(const struct core_file *core, uint64_t address)
{
    const struct core_segment *segments = (const struct core_segment *)core->segments->data;
    unsigned low = first_ending_after(core->segments, sizeof(*segments), address);
    return low < core->segments->len ? &segments[low] : NULL;
}

const struct core_segment *core_segment_at(const struct core_file *core, uint64_t address)
{
    const struct core_segment *segment = core_segment_from(core, address);
    return segment && segment->start <= address ? segment : NULL;
}

struct cursor core_bytes(const struct core_file *core, uint64_t address)
{
    const struct core_segment *segment = core_segment_at(core, address);
    if (!segment || address - segment->start >= segment->bytes.size)
        return (struct cursor){.failed = true};
    struct cursor cursor = cursor_at(segment->bytes, address - segment->start);
    return cursor_rest(&cursor);
}

uint64_t core_word(const struct core_file *core, uint64_t address)
{
    return integer_at(core_bytes(core, address), 0, core->arch->word_size);
}

uint64_t core_auxiliary(const struct core_file *core, uint64_t type)
{
    unsigned word = core->arch->word_size;
    for (struct cursor vector = core->auxiliary_vector; cursor_more(&vector);) {
        uint64_t key = cursor_integer(&vector, word), value = cursor_integer(&vector, word);
        if (key == type)
            return value;
    }
    return 0;
}
