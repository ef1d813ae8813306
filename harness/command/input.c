#include "harness/command/input.h"

#include "harness/command/guest_flags.h"
#include "harness/command/judging.h"
#include "harness/import/import.h"
#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/process.h"
#include "harness/support/terminal.h"
#include "harness/toolchain/build.h"
#include "harness/toolchain/objects.h"

#include <sys/stat.h>
#include <unistd.h>

void input_free(struct input *input)
{
    g_free(input->recording);
    g_free(input->name);
    g_free(input->profile);
    g_string_free(input->words, true);
    g_string_free(input->guest_words, true);
    g_free(input);
}

/* ARCH/CASE/PROFILE, and perhaps /UNWINDER. */
static GStrv split_cell(const char *operand)
{
    g_auto(GStrv) parts = g_strsplit(operand, "/", -1);
    unsigned count = g_strv_length(parts);
    bool is_cell = !g_file_test(operand, G_FILE_TEST_EXISTS) && (count == 3 || count == 4) &&
                   arch_by_name(parts[0]) && !is_source_name(operand);
    return is_cell ? g_steal_pointer(&parts) : NULL;
}

/* As from `perf record -o -`, or from a core's decompressor. */
static bool is_pipe(const char *operand)
{
    struct stat status;
    return g_str_equal(operand, "-") || (stat(operand, &status) == 0 && S_ISFIFO(status.st_mode));
}

static bool is_buildable(const char *operand)
{
    return is_source_name(operand) || is_object_file(operand);
}

static bool is_imported(const char *operand)
{
    return is_pipe(operand) || is_importable(operand);
}

/* A core may come with its program, before it as for gdb, or after it. Returns that, or NULL. */
static const char *program_of_core(char *const *operands)
{
    if (!operands[1] || operands[2] || is_imported(operands[0]) == is_imported(operands[1]))
        return NULL;
    return operands[is_imported(operands[0])];
}

static bool check_operands(char *const *operands, GError **error)
{
    if (!operands[0])
        return fail(error, STATUS_BAD_INPUT,
                    "name a source, a program, a recording, perf.data, a core or a cell, as "
                    "ARCH/CASE/PROFILE");
    bool together = operands[1] && !program_of_core(operands);
    for (char *const *operand = operands; *operand; operand++) {
        if (!together && is_pipe(*operand))
            continue;
        g_auto(GStrv) cell = split_cell(*operand);
        if (!cell && access(*operand, R_OK) != 0)
            return fail(error, STATUS_BAD_INPUT, "%s: %s", *operand, g_strerror(errno));
        if (!cell && !g_file_test(*operand, G_FILE_TEST_IS_REGULAR))
            return fail(error, STATUS_BAD_INPUT, "%s: not a regular file", *operand);
        if (together && !is_buildable(*operand))
            return fail(error, STATUS_BAD_INPUT,
                        "%s: only sources and objects can be given together, or a core and its "
                        "program; the guest's arguments follow --",
                        *operand);
    }
    return true;
}

/* Objects leave only their own architecture of those that were chosen. */
static bool narrow_to_objects(GPtrArray *chosen, char *const *operands, GError **error)
{
    const char *first = NULL;
    for (char *const *operand = operands; *operand; operand++) {
        g_auto(objects) objects = {0};
        if (!is_object_file(*operand))
            continue;
        if (!objects_open(&objects, *operand, error))
            return false;
        if (!objects.arch)
            return fail(error, STATUS_BAD_INPUT, "%s is not for any of stepwind's architectures",
                        *operand);
        if (first && objects.arch != chosen->pdata[0])
            return fail(error, STATUS_BAD_INPUT, "%s is for %s, but %s is for %s", *operand,
                        objects.arch->name, first, ((const struct arch *)chosen->pdata[0])->name);
        if (!check_architecture(*operand, objects.arch, error))
            return false;
        first = *operand;
        g_ptr_array_set_size(chosen, 1);
        chosen->pdata[0] = (void *)objects.arch;
    }
    return true;
}

GPtrArray *input_architectures(struct tools *tools, char *const *operands, GError **error)
{
    if (!check_operands(operands, error) || !check_guest_flags(error))
        return NULL;
    g_autoptr(GPtrArray) chosen = choose_architectures(guest_flags.architectures, error);
    if (!chosen)
        return NULL;
    if (program_of_core(operands) || !is_buildable(operands[0])) {
        g_ptr_array_set_size(chosen, 1);
        chosen->pdata[0] = NULL;
    } else if (!narrow_to_objects(chosen, operands, error)) {
        return NULL;
    } else if (!guest_flags.architectures && chosen->len > 1) {
        for (unsigned i = chosen->len; i-- > 0;)
            if (is_slow_to_set_up(tools, chosen->pdata[i]))
                g_ptr_array_remove_index(chosen, i);
    }
    return g_steal_pointer(&chosen);
}

static bool record_cell(struct input *input, char *const *parts, GError **error)
{
    g_autoptr(catalogue) catalogue = catalogue_load(guest_flags.profiles, error);
    struct job job = {.arch = input->arch = arch_by_name(parts[0])};
    if (!catalogue || !(job.test_case = catalogue_case(catalogue, parts[1], error)) ||
        !(job.profile = catalogue_profile(catalogue, parts[2], error)))
        return false;
    g_autofree char *reason = skip_reason(job.arch, job.test_case, job.profile);
    if (reason)
        return fail(error, STATUS_BAD_INPUT, "%s/%s/%s is skipped: %s", parts[0], parts[1],
                    parts[2], reason);
    if (job.profile->replayed &&
        !check_flags_apply(INPUT_RECORDING, "a replayed profile's case", NULL, error))
        return false;
    g_autoptr(GPtrArray) components = arguments_new();
    add_guest_components(components, job.arch, job.profile);
    g_autofree char *directory =
        tools_set_up(input->tools, components, error) ? scratch_directory(error) : NULL;
    struct guest_tools tools = chosen_guest_tools(input->tools);
    input->name = g_strdup(parts[1]);
    input->profile = g_strdup(parts[2]);
    input->column = g_intern_string(parts[3]);
    input->is_cell = true;
    input->live = !job.profile->replayed;
    input->recording =
        directory ? job_record(&job, &tools, guest_flags.timeout, directory, error) : NULL;
    return input->recording;
}

static bool open_recording(struct input *input, const char *path, GError **error)
{
    g_autoptr(reader) reader = reader_open(path, error);
    if (!reader)
        return false;
    input->recording = g_strdup(path);
    input->name = g_strdup(head_name(&reader->head, ""));
    input->profile = g_strdup(reader->head.profile ? reader->head.profile : "given");
    input->arch = reader->arch;
    input->live = false;
    input->lacks_truth = reader->head.lacks_truth;
    input->is_excerpt = reader->head.excerpt;
    return true;
}

/* A pipe goes through a file, since its content is read twice and can be larger than memory. */
static GBytes *map_content(const char *path, const char *directory, GError **error)
{
    g_autofree char *spool = is_pipe(path) ? g_build_filename(directory, "piped", NULL) : NULL;
    if (spool && !copy_file(g_str_equal(path, "-") ? "/dev/stdin" : path, spool, error))
        return NULL;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(spool ? spool : path, false, &cause);
    return mapped ? g_mapped_file_get_bytes(mapped)
                  : fail_null(error, STATUS_BAD_INPUT, "%s", cause->message);
}

static bool open_imported(struct input *input, const char *path, const char *program,
                          GError **error)
{
    g_autoptr(GPtrArray) asked = choose_architectures(guest_flags.architectures, error);
    g_autofree char *directory = asked ? scratch_directory(error) : NULL;
    g_autoptr(GBytes) content = directory ? map_content(path, directory, error) : NULL;
    if (!content)
        return false;
    g_autofree char *recording = g_build_filename(directory, "imported.swr", NULL);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    struct import_options options = {asked->len == 1 ? asked->pdata[0] : NULL, guest_flags.sysroot,
                                     guest_flags.debug_directory, warnings, program};
    bool imported = import_bytes(path, content, &options, recording, error);
    FOR_EACH (const char, text, warnings) {
        g_autofree char *warning = printable(text);
        say("%s: %s", path, warning);
    }
    return imported && open_recording(input, recording, error) &&
           check_architecture(path, input->arch, error);
}

static enum input_kind kind_of(const char *operand)
{
    g_auto(GStrv) cell = split_cell(operand);
    if (cell)
        return INPUT_CELL;
    if (is_imported(operand))
        return INPUT_IMPORTED;
    if (is_buildable(operand))
        return INPUT_SOURCE;
    return is_recording(operand) || g_str_has_suffix(operand, ".swr") ? INPUT_RECORDING
                                                                      : INPUT_PROGRAM;
}

static bool open_operands(struct input *input, char *const *operands, char *const *arguments,
                          GError **error)
{
    g_auto(GStrv) cell = split_cell(operands[0]);
    const char *program = program_of_core(operands), *subject = operands[program == operands[0]];
    enum input_kind kind = kind_of(subject);
    if (!check_flags_apply(kind, subject, arguments, error))
        return false;
    switch (kind) {
    case INPUT_CELL:
        return record_cell(input, cell, error);
    case INPUT_IMPORTED:
        return open_imported(input, subject, program, error);
    case INPUT_SOURCE:
        return record_sources(input, operands, arguments, error);
    case INPUT_RECORDING:
        return open_recording(input, operands[0], error) &&
               check_architecture(operands[0], input->arch, error);
    default:
        return record_program(input, operands[0], arguments, error);
    }
}

bool check_architecture(const char *path, const struct arch *arch, GError **error)
{
    g_autoptr(GPtrArray) asked = choose_architectures(guest_flags.architectures, error);
    return asked && (g_ptr_array_find(asked, arch, NULL) ||
                     fail(error, STATUS_BAD_INPUT, "%s is for %s, but --arch says %s", path,
                          arch->name, guest_flags.architectures[0]));
}

/* Damage to the recording is for whoever reads it next to report. */
static void say_how_guest_ended(const struct input *input)
{
    g_autoptr(reader) reader = reader_open(input->recording, NULL);
    g_auto(GStrv) lines = reader && reader->guest ? guest_ending_lines(reader->guest) : NULL;
    g_autofree char *name = printable(input->name);
    for (char **line = lines; line && *line; line++)
        say("%s %s", name, *line);
}

struct input *input_open(const struct invocation *invocation, char *const *operands,
                         const struct arch *arch, GError **error)
{
    g_autoptr(input) input = g_new(struct input, 1);
    *input = (struct input){.tools = invocation->tools,
                            .arch = arch,
                            .live = true,
                            .as_test = invocation->as_runner,
                            .has_output = invocation->lends_output,
                            .words = g_string_new(NULL),
                            .guest_words = g_string_new(NULL)};
    if (input->as_test || *invocation->guest_arguments)
        g_string_append(input->guest_words, " --");
    for (char *const *operand = operands; *operand; operand++)
        append_flag(input->as_test ? input->guest_words : input->words, "", *operand);
    append_flag(input->words, "--arch", arch ? arch->name : NULL);
    append_guest_flags(input->words);
    for (char *const *argument = invocation->guest_arguments; *argument; argument++)
        append_flag(input->guest_words, "", *argument);
    if (!open_operands(input, operands, invocation->guest_arguments, error))
        return NULL;
    say_how_guest_ended(input);
    return g_steal_pointer(&input);
}

struct input *input_open_one(const struct invocation *invocation, char *const *operands,
                             GError **error)
{
    g_autoptr(GPtrArray) arches = input_architectures(invocation->tools, operands, error);
    if (arches && arches->len > 1)
        return fail_null(error, STATUS_BAD_INPUT, "%s: choose one architecture with --arch",
                         operands[0]);
    return arches ? input_open(invocation, operands, arches->pdata[0], error) : NULL;
}
