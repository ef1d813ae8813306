#include "harness/capture/guest.h"

#include "arch/trampoline.h"

bool mapping_from_text(const char *text, uint64_t address, struct mapping *mapping)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *rest;
        mapping->start = g_ascii_strtoull(*line, &rest, 16);
        mapping->end = *rest == '-' ? g_ascii_strtoull(rest + 1, &rest, 16) : 0;
        if (address < mapping->start || address >= mapping->end || strlen(rest) < sizeof(" rwxp"))
            continue;
        mapping->offset = g_ascii_strtoull(rest + strlen(" rwxp"), &rest, 16);
        const char *after_device = rest[0] ? strchr(rest + 1, ' ') : NULL;
        mapping->inode = after_device ? g_ascii_strtoull(after_device, NULL, 10) : 0;
        mapping->path = g_strdup(strchr(rest, '/'));
        mapping->image = NULL;
        return true;
    }
    return false;
}

char *mapping_file_name(const char *path)
{
    char *name = g_path_get_basename(path);
    if (g_str_has_suffix(name, DELETED_SUFFIX))
        name[strlen(name) - strlen(DELETED_SUFFIX)] = '\0';
    return name;
}

bool guest_word(const struct guest *guest, uint64_t address, uint64_t *value)
{
    uint8_t bytes[sizeof(*value)];
    if (!guest->read_memory(guest->source, address, bytes, guest->arch->word_size))
        return false;
    *value = arch_integer(guest->arch, bytes, guest->arch->word_size);
    return true;
}

size_t guest_read_some(const struct guest *guest, uint64_t address, uint8_t *buffer, size_t size)
{
    if (guest->read_memory(guest->source, address, buffer, size))
        return size;
    size_t done = 0;
    while (done < size) {
        size_t part = MIN(size - done, GUEST_PAGE_SIZE - (address + done) % GUEST_PAGE_SIZE);
        if (!guest->read_memory(guest->source, address + done, buffer + done, part))
            break;
        done += part;
    }
    return done;
}

bool guest_decode(const struct guest *guest, uint64_t address, struct instruction *instruction)
{
    uint8_t code[MAX_INSTRUCTION_SIZE];
    return arch_decode(guest->arch, address, code,
                       guest_read_some(guest, address, code, sizeof(code)), instruction);
}

bool guest_follows_call(const struct guest *guest, uint64_t address)
{
    unsigned step = guest->arch->instruction_alignment;
    struct instruction call;
    for (unsigned size = step; size <= MAX_INSTRUCTION_SIZE; size += step)
        if (guest_decode(guest, address - size, &call) && call.class == INSTRUCTION_CALL &&
            call.size == size)
            return true;
    return false;
}

bool guest_is_trampoline(const struct guest *guest, uint64_t address)
{
    uint8_t code[MAX_TRAMPOLINE_SIZE];
    return trampoline_size(guest->arch, code, guest_read_some(guest, address, code, sizeof(code)));
}

bool guest_signal_frame(const struct guest *guest, uint64_t sp, struct frame *interrupted)
{
    interrupted->kind = FRAME_INTERRUPTED;
    FOR_EACH_REGISTER (index, interrupted->valid) {
        int slot = arch_signal_slot(guest->arch, (int)index);
        if (slot >= 0 && !guest_word(guest, sp + slot, &interrupted->registers[index]))
            return false;
    }
    return true;
}

/* Every ucontext starts with uc_flags, uc_link, ss_sp, ss_flags and ss_size, a word each. */
bool guest_signal_stack(const struct guest *guest, uint64_t sp, uint64_t *start, uint64_t *size)
{
    uint64_t ucontext = sp + guest->arch->signal_frame.ucontext, word = guest->arch->word_size;
    return guest_word(guest, ucontext + 2 * word, start) &&
           guest_word(guest, ucontext + 4 * word, size);
}
