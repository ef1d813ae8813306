#include "harness/capture/gdb/guest_syscall.h"

#include "harness/capture/gdb/run.h"

#include <elf.h>

#define MAX_ERRNO 4095

static uint64_t search_file(const struct elf_file *file, uint64_t bias)
{
    const struct arch *arch = file->arch;
    for (unsigned i = 0; i < file->segments->len; i++) {
        const struct segment *segment = &g_array_index(file->segments, struct segment, i);
        size_t size;
        const uint8_t *code = elf_file_bytes(file, segment->address, &size);
        for (size_t at = 0; code && segment->executable && at + MOVE_SIZE <= size;
             at += arch->instruction_alignment)
            if (arch_integer(arch, code + at, MOVE_SIZE) == arch->syscall.instruction)
                return segment->address + at + bias;
    }
    return 0;
}

/* The loader is the better place, since no other thread is likely to be in it. */
uint64_t find_syscall_site(struct memory_map *map)
{
    uint64_t base = remote_auxiliary(map->remote, AT_BASE);
    const struct region *region = base ? memory_map_find(map, base) : NULL;
    const char *path = region ? memory_map_file(map, region) : NULL;
    g_autoptr(elf_file) loader = path ? elf_file_open(path, NULL) : NULL;
    uint64_t site = loader ? search_file(loader, base) : 0;
    return site ? site : search_file(map->program, map->bias);
}

bool syscall_failed(const struct arch *arch, const uint64_t *registers)
{
    const struct syscall_abi *abi = &arch->syscall;
    if (abi->error_mask)
        return registers[abi->error_register] & abi->error_mask;
    return arch_wrap(arch, -registers[abi->result]) - 1 < MAX_ERRNO;
}

bool run_guest_syscall(struct remote *remote, uint64_t site, int number,
                       const uint64_t arguments[SYSCALL_ARGUMENTS], uint64_t *result)
{
    const struct arch *arch = remote->arch;
    g_autofree char *saved = g_strdup(remote->registers.text);
    struct register_file changed = remote->registers;
    if (!remote_alive(remote))
        return false;
    /* What we have no name for is cleared: arm64 remembers a branch that must land on a bti. */
    memset(remote->registers.text, '0', strlen(saved));
    for (int i = 0; i < SYSCALL_ARGUMENTS; i++)
        changed.values[arch->syscall.arguments[i]] = arguments[i];
    changed.values[arch->syscall.number] = (uint64_t)number;
    changed.values[arch->pc] = site;
    remote_write_registers(remote, changed.values);
    /* A signal that comes just now has its handler run, and return here, unrecorded. */
    uint64_t end = site + MOVE_SIZE;
    for (int signal = 0; run_guest(remote, (struct run){&end, 1, .signal = signal}) &&
                         (signal = remote_signal(remote));)
        continue;
    if (!remote_alive(remote))
        return false;
    bool succeeded = !syscall_failed(arch, remote->registers.values);
    *result = remote->registers.values[arch->syscall.result];
    remote_restore_registers(remote, saved);
    return succeeded;
}
