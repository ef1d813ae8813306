/*
 * The kernel and gdb list the mapped files in a note, and dump the first page of each, which holds
 * its build id. qemu-user does neither, so there the program is found through the auxiliary vector
 * and its libraries through the dynamic linker's own list.
 */
#include "harness/import/core_file.h"

#define SMALLEST_PAGE 4096
#define MAX_VDSO_SIZE (1 << 20)
#define MAX_DYNAMIC_ENTRIES 4096
#define MAX_SEGMENTS_BEFORE_CODE 8

struct finder {
    const struct core_file *core;
    struct sink *sink;
    GArray *mappings;
};

static bool starts_as_elf(struct cursor image)
{
    return image.size >= SELFMAG && memcmp(image.bytes, ELFMAG, SELFMAG) == 0;
}

static char *build_id_at(const struct core_file *core, uint64_t address)
{
    struct cursor image = core_bytes(core, address);
    image.size = MIN(image.size, SMALLEST_PAGE);
    struct cursor headers = image;
    unsigned word = core->arch->word_size;
    uint64_t left = starts_as_elf(image) ? find_program_headers(&headers, word) : 0;
    Elf64_Phdr header;
    struct elf_note note;
    for (; left && read_program_header(&headers, word, &header); left--) {
        if (header.p_type != PT_NOTE)
            continue;
        struct cursor notes = cursor_at(image, header.p_offset);
        for (notes = cursor_take(&notes, header.p_filesz); read_elf_note(&notes, &note);)
            if (note.type == NT_GNU_BUILD_ID && g_str_equal(note.owner, "GNU"))
                return cursor_hex(note.content);
    }
    return g_strdup("");
}

static struct binary *binary_at(const struct finder *finder, const char *path, uint64_t start)
{
    g_autofree char *id = build_id_at(finder->core, start);
    return binaries_name(finder->sink->binaries, path, id);
}

/* gdb leaves unchanged code out altogether, so only a segment that is there can rule it out. */
static bool may_be_code(const struct core_file *core, uint64_t start)
{
    const struct core_segment *segment = core_segment_at(core, start);
    return !segment || segment->executable;
}

/* A run of mappings of one file is one module. */
static void add_listed_files(struct finder *finder)
{
    const struct core_file *core = finder->core;
    unsigned word = core->arch->word_size;
    struct cursor names = core->mapped_files;
    uint64_t count = cursor_integer(&names, word), page = cursor_integer(&names, word);
    struct cursor ranges = cursor_take_array(&names, count, 3 * word);
    struct mapped_code run = {0};
    bool has_code = false;
    for (const char *last = NULL; cursor_more(&ranges);) {
        uint64_t start = cursor_integer(&ranges, word), end = cursor_integer(&ranges, word);
        uint64_t offset = cursor_integer(&ranges, word) * page;
        const char *path = cursor_string(&names);
        if (g_strcmp0(path, last) != 0) {
            run = (struct mapped_code){start, end, offset, binary_at(finder, path, start), true, 0};
            has_code = false;
        }
        last = path;
        run.end = end;
        has_code |= may_be_code(core, start);
        if (has_code && run.binary)
            mappings_insert(finder->mappings, run);
    }
}

static const struct segment *first_segment(const struct elf_file *file)
{
    return &g_array_index(file->segments, struct segment, 0);
}

static void add_file(struct finder *finder, struct binary *binary, uint64_t bias)
{
    const struct segment *first = first_segment(binary->file);
    mappings_insert(finder->mappings,
                    (struct mapped_code){first->address + bias, binary->file->end + bias,
                                         first->offset, binary, true, false});
}

/* Without its file, a module is taken to be the first code from `start` up to `end`. */
static void add_missing(struct finder *finder, struct binary *binary, uint64_t start, uint64_t end)
{
    const struct core_segment *segment = core_segment_from(finder->core, start);
    for (int i = 0; segment && !segment->executable && i < MAX_SEGMENTS_BEFORE_CODE; i++)
        segment = core_segment_from(finder->core, segment->end);
    if (segment && segment->executable && segment->start < end)
        mappings_insert(finder->mappings,
                        (struct mapped_code){segment->start, segment->end, .binary = binary});
}

/* With no build id to go by, a file must at least have its parts where the process had them. */
#define ANOTHER_BUILD "the file of that name is another build"

/* A link_map starts with the bias, the name, the dynamic section and the next link_map. */
static void add_libraries(struct finder *finder, uint64_t link)
{
    const struct core_file *core = finder->core;
    uint64_t word = core->arch->word_size;
    for (unsigned i = 0; link && i < MAX_MODULES; i++, link = core_word(core, link + 3 * word)) {
        uint64_t bias = core_word(core, link), dynamic = core_word(core, link + 2 * word);
        struct cursor name = core_bytes(core, core_word(core, link + word));
        const char *path = cursor_string(&name);
        struct binary *binary = binary_at(finder, path, bias);
        const struct mapped_code *taken = mappings_find(finder->mappings, dynamic);
        if (!binary || (taken && taken->binary) || !strchr(path, '/'))
            continue;
        if (binaries_find(finder->sink->binaries, binary) &&
            binary->file->dynamic + bias != dynamic)
            binary_reject(binary, ANOTHER_BUILD);
        if (binary->file)
            add_file(finder, binary, bias);
        else
            add_missing(finder, binary, bias, dynamic);
    }
}

/* DT_DEBUG leads to r_debug, whose second word is the first link_map. */
static uint64_t first_link(const struct core_file *core, uint64_t dynamic)
{
    uint64_t word = core->arch->word_size;
    for (unsigned i = 0; i < MAX_DYNAMIC_ENTRIES && core_word(core, dynamic) != DT_NULL; i++) {
        if (core_word(core, dynamic) == DT_DEBUG)
            return core_word(core, core_word(core, dynamic + word) + word);
        dynamic += 2 * word;
    }
    return 0;
}

/* The dynamic linker's name is in the program's own text, which qemu-user doesn't dump. */
static void add_interpreter(struct finder *finder, const char *path)
{
    uint64_t base = core_auxiliary(finder->core, AT_BASE);
    struct binary *binary = path && base ? binary_at(finder, path, base) : NULL;
    if (binary && binaries_find(finder->sink->binaries, binary))
        add_file(finder, binary, base);
    else if (binary)
        add_missing(finder, binary, base, base + 1);
}

static char *program_path(const struct core_file *core)
{
    struct cursor name = core_bytes(core, core_auxiliary(core, AT_EXECFN));
    const char *path = cursor_string(&name);
    if (path[0] || !core->command_line)
        return g_strdup(path);
    return g_strndup(core->command_line, strcspn(core->command_line, " "));
}

/* Finds the bias, and says whether the file fits what the auxiliary vector says of it. */
static bool place_program(const struct core_file *core, const struct elf_file *file, uint64_t *bias)
{
    const struct segment *first = first_segment(file);
    *bias = core_auxiliary(core, AT_PHDR) - (first->address - first->offset + file->headers_offset);
    return file->header_count == core_auxiliary(core, AT_PHNUM) &&
           file->entry + *bias == core_auxiliary(core, AT_ENTRY);
}

/* The user's word holds whatever the file is called, but not against what the core shows. */
static bool take_given_program(const struct finder *finder, struct binary *program, GError **error)
{
    const char *path = finder->sink->options->program;
    uint64_t bias;
    if (!path)
        return true;
    if (!program)
        return fail(error, STATUS_BAD_INPUT, "it doesn't say where %s was loaded", path);
    if (!binaries_take(finder->sink->binaries, program, path))
        return fail(error, STATUS_BAD_INPUT, "it is a core of %s%s%s: %s", program->path,
                    program->build_id[0] ? ", with build id " : "", program->build_id,
                    program->complaint);
    return program->build_id[0] || place_program(finder->core, program->file, &bias) ||
           fail(error, STATUS_BAD_INPUT,
                "it is a core of %s: %s is another program, or another build", program->path, path);
}

static struct binary *listed_program(const struct finder *finder)
{
    const struct mapped_code *code =
        mappings_find(finder->mappings, core_auxiliary(finder->core, AT_PHDR));
    return code ? code->binary : NULL;
}

static struct binary *linked_program(const struct finder *finder)
{
    const char *given = finder->sink->options->program;
    g_autofree char *path = program_path(finder->core);
    return binary_at(finder, path[0] || !given ? path : given,
                     core_auxiliary(finder->core, AT_PHDR) & -SMALLEST_PAGE);
}

static void add_linked_files(struct finder *finder, struct binary *program)
{
    const struct core_file *core = finder->core;
    uint64_t headers = core_auxiliary(core, AT_PHDR), bias = 0;
    if (!program)
        return sink_warn(finder->sink, "it doesn't say what program it is of");
    if (binaries_find(finder->sink->binaries, program) &&
        !place_program(core, program->file, &bias))
        binary_reject(program, ANOTHER_BUILD);
    if (!program->file) {
        sink_name_missing(finder->sink, program);
        add_missing(finder, program, headers, core_auxiliary(core, AT_ENTRY) + 1);
        return;
    }
    add_file(finder, program, bias);
    add_interpreter(finder, program->file->interpreter);
    if (program->file->dynamic)
        add_libraries(finder, first_link(core, program->file->dynamic + bias));
}

static void add_vdso(struct finder *finder)
{
    const struct core_file *core = finder->core;
    uint64_t start = core_auxiliary(core, AT_SYSINFO_EHDR);
    const struct core_segment *segment = start ? core_segment_at(core, start) : NULL;
    if (!segment)
        return;
    struct binary *binary = binary_at(finder, VDSO_PATH, start);
    struct cursor memory = core_bytes(core, start);
    g_autoptr(GBytes) image = g_bytes_new(memory.bytes, MIN(memory.size, MAX_VDSO_SIZE));
    g_autoptr(elf_file) file = memory.size ? elf_file_new(VDSO_PATH, image, NULL) : NULL;
    if (file && file->arch == core->arch && !binary->searched) {
        binary->searched = file->vdso = true;
        binary->file = g_steal_pointer(&file);
    } else if (!memory.size && !binary->complaint) {
        binary->complaint = "it was not dumped; put a copy beside the core, as " VDSO_FILE;
    }
    mappings_insert(finder->mappings,
                    (struct mapped_code){start, segment->end, .binary = binary, .whole = true});
}

GArray *core_mappings(const struct core_file *core, struct sink *sink, GError **error)
{
    g_autoptr(GArray) mappings = mappings_new();
    struct finder finder = {core, sink, mappings};
    FOR_EACH (const struct core_segment, segment, core->segments)
        if (segment->executable)
            mappings_insert(finder.mappings,
                            (struct mapped_code){.start = segment->start, .end = segment->end});
    bool listed = core->mapped_files.size;
    if (listed)
        add_listed_files(&finder);
    struct binary *program = listed ? listed_program(&finder) : linked_program(&finder);
    if (!take_given_program(&finder, program, error))
        return NULL;
    if (!listed)
        add_linked_files(&finder, program);
    add_vdso(&finder);
    return g_steal_pointer(&mappings);
}
