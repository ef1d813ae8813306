/*
 * Leaves the signal trampoline in memory that belongs to no file, as a kernel with no vDSO does.
 * An unwinder then has no CFI for it, and must read the signal frame by its layout.
 */
#pragma once

#include "signals.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

static char *volatile trampoline;

static DISTINCT void note_trampoline(HANDLER_PARAMETERS)
{
    trampoline = __builtin_return_address(0);
}

/* Only the page with the code is needed, and libc must call nothing there afterwards. */
BEFORE_WINDOW void replace_vdso(void)
{
    char code[32];
    size_t size = getpagesize();
    handle_signal(SIGUSR2, note_trampoline, 0);
    signal_here(SIGUSR2);
    char *start = trampoline - sizeof(code) / 2, *page = start - (uintptr_t)start % size;
    memcpy(code, start, sizeof(code));
    if (munmap(page, size) != 0 || mmap(page, size, PROT_READ | PROT_WRITE | PROT_EXEC,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != page)
        _exit(1);
    memcpy(start, code, sizeof(code));
    __builtin___clear_cache(start, start + sizeof(code));
}
