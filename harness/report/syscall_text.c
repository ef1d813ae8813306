#include "harness/report/syscall_text.h"

#include "arch/syscalls.h"
#include "harness/results/results.h"

#include <inttypes.h>

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

#define MAX_STRING 256
#define MAX_BUFFER 32
#define UNKNOWN_PARAMETERS "arg1:X arg2:X arg3:X arg4:X arg5:X arg6:X"

static uint64_t argument(const struct snapshot *snapshot, int position)
{
    return position < SYSCALL_ARGUMENTS
               ? snapshot->frame.registers[snapshot->arch->syscall.arguments[position]]
               : 0;
}

static int64_t signed_word(const struct arch *arch, uint64_t value)
{
    return arch->word_size == 4 ? (int32_t)value : (int64_t)value;
}

/* A file says nothing about what its writable segments hold by now. */
static const uint8_t *known_bytes(const struct snapshot *snapshot, uint64_t address,
                                  size_t *available)
{
    const struct module *module = module_at(snapshot->modules, address);
    const struct segment *segment =
        module ? elf_file_segment(module->file, address - module->bias) : NULL;
    return segment && !segment->writable ? snapshot_bytes(snapshot, address, available)
                                         : snapshot_area_bytes(snapshot, address, available);
}

static void append_quoted(GString *text, const uint8_t *bytes, size_t size, size_t limit)
{
    g_string_append_c(text, '"');
    for (size_t i = 0; i < MIN(size, limit); i++) {
        g_autofree char *escaped = g_strescape((char[]){(char)bytes[i], '\0'}, NULL);
        g_string_append(text, bytes[i] ? escaped : "\\000");
    }
    g_string_append(text, size > limit ? "\"..." : "\"");
}

/* Returns false unless the snapshot holds the bytes. */
static bool append_content(GString *text, const struct snapshot *snapshot, int position,
                           enum parameter_form form)
{
    size_t available = 0, limit = form == FORM_STRING ? MAX_STRING : MAX_BUFFER;
    const uint8_t *bytes = known_bytes(snapshot, argument(snapshot, position), &available);
    if (!bytes)
        return false;
    uint64_t size = form == FORM_STRING ? strnlen((const char *)bytes, available)
                                        : argument(snapshot, position + 1);
    if (available < MIN(size + (form == FORM_STRING), limit))
        return false;
    append_quoted(text, bytes, size, limit);
    return true;
}

static void append_number(GString *text, const struct arch *arch, uint64_t value,
                          enum parameter_form form)
{
    switch (form) {
    case FORM_INT:
        return g_string_append_printf(text, "%" PRId32, (int32_t)value);
    case FORM_UNSIGNED:
        return g_string_append_printf(text, "%" PRIu32, (uint32_t)value);
    case FORM_FLAGS:
        return g_string_append_printf(text, "%#" PRIx32, (uint32_t)value);
    case FORM_MODE:
        return g_string_append_printf(text, "%#" PRIo16, (uint16_t)value);
    case FORM_LONG:
        return g_string_append_printf(text, "%" PRId64, signed_word(arch, value));
    case FORM_64_BITS:
        return g_string_append_printf(text, "%" PRId64, (int64_t)value);
    case FORM_SIZE:
        return g_string_append_printf(text, "%" PRIu64, value);
    default:
        return g_string_append_printf(text, "%#" PRIx64, value);
    }
}

static json_t *arguments_of(const struct snapshot *snapshot, const char *parameters)
{
    const struct arch *arch = snapshot->arch;
    g_auto(GStrv) words = g_strsplit_set(parameters, " :", -1);
    json_t *arguments = json_array();
    int position = 0;
    for (char **word = words; *word; word += 2, position++) {
        enum parameter_form form = (unsigned char)word[1][0];
        uint64_t value = argument(snapshot, position);
        g_autoptr(GString) text = g_string_new(NULL);
        if (form == FORM_64_BITS && arch->word_size == 4) {
            uint64_t second = argument(snapshot, ++position);
            value = arch->big_endian ? value << 32 | second : second << 32 | value;
        }
        if ((form != FORM_STRING && form != FORM_BUFFER) ||
            !append_content(text, snapshot, position, form))
            append_number(text, arch, value, form);
        json_array_append_new(arguments,
                              json_pack("{s:s, s:o, s:s}", "name", word[0], "value",
                                        json_sprintf("0x%" PRIx64, value), "text", text->str));
    }
    return arguments;
}

static void add_result(json_t *call, const struct arch *arch, uint64_t result)
{
    static const char *const give_addresses[] = {"brk", "mmap", "mmap2", "mremap", "shmat", NULL};
    const char *failure = errno_name(arch, -result);
    bool is_address = g_strv_contains(give_addresses, text_at(call, "name"));
    g_autoptr(GString) text = g_string_new(NULL);
    append_number(text, arch, result, is_address ? FORM_WORD : FORM_LONG);
    json_object_set_new(call, failure ? "error" : "result",
                        json_string(intern_text(failure ? failure : text->str)));
}

json_t *syscall_of(const struct replay *replay)
{
    const struct snapshot *snapshot = &replay->snapshot;
    uint64_t number = snapshot->frame.registers[snapshot->arch->syscall.number];
    const struct syscall *known = syscall_by_number(snapshot->arch, number);
    const char *parameters = known && known->parameters ? known->parameters : UNKNOWN_PARAMETERS;
    json_t *call =
        json_pack("{s:o, s:I, s:o}", "name",
                  known ? json_string(known->name) : json_sprintf("syscall_%" PRIu64, number),
                  "number", (json_int_t)number, "arguments", arguments_of(snapshot, parameters));
    if (replay->has_result)
        add_result(call, snapshot->arch, replay->result);
    return call;
}

char *syscall_text(const json_t *call)
{
    GString *text = g_string_append_c(g_string_new(text_at(call, "name")), '(');
    const json_t *arguments = json_object_get(call, "arguments");
    for (size_t i = 0; i < json_array_size(arguments); i++)
        g_string_append_printf(text, "%s%s: %s", i ? ", " : "",
                               text_at(json_array_get(arguments, i), "name"),
                               text_at(json_array_get(arguments, i), "text"));
    const char *failure = text_at(call, "error"), *result = text_at(call, "result");
    g_string_append_printf(text, ") = %s%s",
                           failure[0]  ? "-1 "
                           : result[0] ? result
                                       : "?",
                           failure);
    return g_string_free(text, false);
}
