/*
 * Shows where an unwinder looks for registers in a signal frame, so that an adapter built with the
 * host's layout or byte order is caught before its library is blamed.
 *
 *   cross-signal-frame ARCH ADAPTER CODE
 *
 * Starts a walk at the machine code in the file CODE, above a frame laid out as the descriptor
 * says, with no unwind tables. Prints `right`, `wrong` or `lost` for each register of the next
 * frame.
 */
#include "unwind/walk.h"

#include <dlfcn.h>
#include <stdio.h>

enum {
    CODE = 0x10000,
    STACK = 0x20000,
    AREA_SIZE = 0x2000,
    FIRST_VALUE = 0x12345600,
};

static const struct arch *arch;
static unsigned frames;

static uint64_t value_of(uint64_t index)
{
    return FIRST_VALUE + 16 * index;
}

static bool report(const struct sw_walk *walk, const uint64_t *registers, uint64_t valid)
{
    (void)walk;
    if (++frames == 1)
        return true;
    FOR_EACH_REGISTER (i, arch->callee_saved | REGISTER_BIT(arch->pc) | REGISTER_BIT(arch->sp)) {
        const char *verdict = registers[i] == value_of(i) ? "right" : "wrong";
        printf("%s %s\n", valid & REGISTER_BIT(i) ? verdict : "lost", arch->registers[i].name);
    }
    return false;
}

static uint8_t *add_zeros(GArray *areas, enum area_kind kind, uint64_t start)
{
    return memset(areas_add(areas, kind, start, AREA_SIZE), 0, AREA_SIZE);
}

static void lay_out_frame(uint8_t *frame)
{
    for (int i = 0; i < arch->register_count; i++) {
        int slot = arch_signal_slot(arch, i), size = arch->word_size;
        for (int byte = 0; byte < size && slot >= 0; byte++)
            frame[slot + (arch->big_endian ? size - 1 - byte : byte)] = value_of(i) >> 8 * byte;
    }
}

int main(int argc, char **argv)
{
    g_autofree char *code = NULL;
    size_t code_size;
    void *adapter = argc == 4 ? dlopen(argv[2], RTLD_NOW) : NULL;
    if (!adapter || !(arch = arch_by_name(argv[1])) ||
        !g_file_get_contents(argv[3], &code, &code_size, NULL) || code_size > AREA_SIZE) {
        (void)fputs("usage: cross-signal-frame ARCH ADAPTER CODE\n", stderr);
        return 2;
    }
    g_autoptr(GArray) areas = areas_new();
    g_autoptr(GArray) modules = g_array_new(false, false, sizeof(struct module));
    lay_out_frame(add_zeros(areas, AREA_STACK, STACK));
    memcpy(add_zeros(areas, AREA_CODE, CODE), code, code_size);
    struct snapshot snapshot = {.arch = arch, .areas = areas, .modules = modules};
    snapshot.frame.valid = REGISTER_SPAN(0, arch->register_count - 1);
    snapshot.frame.registers[arch->pc] = CODE;
    snapshot.frame.registers[arch->sp] = STACK;

    struct walker *walker = walker_new(dlsym(adapter, "stepwind_unwinder"), arch, modules);
    struct snapshot_walk walk = {0};
    snapshot_walk_start(&walk, &snapshot);
    walk.public.report = report;
    walker->unwinder->walk(walker->state, &walk.public);
    walker_free(walker);
    return frames != 2;
}
