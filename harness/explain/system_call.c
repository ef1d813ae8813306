#include "harness/explain/system_call.h"

#include "arch/syscalls.h"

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

static void add_arguments(struct system_call *call, const struct snapshot *snapshot,
                          const char *parameters)
{
    const struct arch *arch = snapshot->arch;
    g_auto(GStrv) words = g_strsplit_set(parameters, " :", -1);
    int position = 0;
    for (char **word = words; *word && call->count < SYSCALL_ARGUMENTS; word += 2, position++) {
        enum parameter_form form = (unsigned char)word[1][0];
        uint64_t value = argument(snapshot, position);
        GString *text = g_string_new(NULL);
        if (form == FORM_64_BITS && arch->word_size == 4) {
            uint64_t second = argument(snapshot, ++position);
            value = arch->big_endian ? value << 32 | second : second << 32 | value;
        }
        if ((form != FORM_STRING && form != FORM_BUFFER) ||
            !append_content(text, snapshot, position, form))
            append_number(text, arch, value, form);
        call->arguments[call->count].name = g_strdup(word[0]);
        call->arguments[call->count].value = value;
        call->arguments[call->count++].text = g_string_free(text, false);
    }
}

struct system_call *system_call_of(const struct replay *replay)
{
    static const char *const give_addresses[] = {"brk", "mmap", "mmap2", "mremap", "shmat", NULL};
    const struct snapshot *snapshot = &replay->snapshot;
    if (!replay->at_syscall)
        return NULL;
    struct system_call *call = g_new0(struct system_call, 1);
    call->number = snapshot->frame.registers[snapshot->arch->syscall.number];
    const struct syscall *known = syscall_by_number(snapshot->arch, call->number);
    call->name = known ? g_strdup(known->name) : g_strdup_printf("syscall_%" PRIu64, call->number);
    add_arguments(call, snapshot,
                  known && known->parameters ? known->parameters : UNKNOWN_PARAMETERS);
    if (replay->has_result && !(call->error = errno_name(snapshot->arch, -replay->result))) {
        GString *text = g_string_new(NULL);
        append_number(text, snapshot->arch, replay->result,
                      g_strv_contains(give_addresses, call->name) ? FORM_WORD : FORM_LONG);
        call->result = g_string_free(text, false);
    }
    return call;
}

void system_call_free(struct system_call *call)
{
    for (int i = 0; i < call->count; i++) {
        g_free(call->arguments[i].name);
        g_free(call->arguments[i].text);
    }
    g_free(call->name);
    g_free(call->result);
    g_free(call);
}
