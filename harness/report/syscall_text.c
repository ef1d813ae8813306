#include "harness/report/syscall_text.h"

#include "arch/syscalls.h"

#include <inttypes.h>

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

static void append_arguments(GString *text, const struct snapshot *snapshot, const char *parameters)
{
    const struct arch *arch = snapshot->arch;
    g_auto(GStrv) words = g_strsplit_set(parameters, " :", -1);
    int position = 0;
    for (char **word = words; *word; word += 2, position++) {
        enum parameter_form form = (unsigned char)word[1][0];
        uint64_t value = argument(snapshot, position);
        g_string_append_printf(text, "%s%s: ", position ? ", " : "", word[0]);
        if (form == FORM_64_BITS && arch->word_size == 4) {
            uint64_t second = argument(snapshot, ++position);
            value = arch->big_endian ? value << 32 | second : second << 32 | value;
        }
        if ((form != FORM_STRING && form != FORM_BUFFER) ||
            !append_content(text, snapshot, position, form))
            append_number(text, arch, value, form);
    }
}

static void append_result(GString *text, const struct replay *replay, const char *name)
{
    static const char *const give_addresses[] = {"brk", "mmap", "mmap2", "mremap", "shmat", NULL};
    const struct arch *arch = replay->snapshot.arch;
    uint64_t result = replay->result;
    if (!replay->has_result)
        g_string_append_c(text, '?');
    else if (errno_name(arch, -result))
        g_string_append_printf(text, "-1 %s", errno_name(arch, -result));
    else
        append_number(text, arch, result,
                      g_strv_contains(give_addresses, name) ? FORM_WORD : FORM_LONG);
}

char *syscall_text(const struct replay *replay)
{
    const struct snapshot *snapshot = &replay->snapshot;
    uint64_t number = snapshot->frame.registers[snapshot->arch->syscall.number];
    const struct syscall *call = syscall_by_number(snapshot->arch, number);
    g_autofree char *name =
        call ? g_strdup(call->name) : g_strdup_printf("syscall_%" PRIu64, number);
    GString *text = g_string_append_c(g_string_new(name), '(');
    append_arguments(text, snapshot,
                     call && call->parameters ? call->parameters : UNKNOWN_PARAMETERS);
    g_string_append(text, ") = ");
    append_result(text, replay, name);
    return g_string_free(text, false);
}
