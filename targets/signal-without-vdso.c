/*
 * @purpose The signal trampoline is in no file, as with a kernel that has no vDSO, so an unwinder
 *     must read the signal frame by its layout.
 * @tags registers signal
 * @only[ppc64,ppc64le] elsewhere libunwind reads the signal frame whether or not there is CFI
 * @profiles O2
 * @since 2
 */
#include "distinct-values.h"
#include "signals.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

static char *volatile trampoline;

static DISTINCT void note_trampoline(HANDLER_PARAMETERS)
{
    trampoline = __builtin_return_address(0);
}

/* The code is Linux's: addi r1, r1, 128; li r0, 172; sc. Under QEMU it must never run. */
BEFORE_WINDOW void replace_vdso(void)
{
    const uint32_t code[] = {0x38210080, 0x380000ac, 0x44000002};
    handle_signal(SIGUSR2, note_trampoline, 0);
    signal_here(SIGUSR2);
    size_t size = getpagesize();
    char *page = trampoline - (uintptr_t)trampoline % size;
    if (munmap(page, size) != 0 || mmap(page, size, PROT_READ | PROT_WRITE | PROT_EXEC,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != page)
        _exit(1);
    memcpy(trampoline, code, sizeof(code));
}

/* With a large frame here, a wrong offset into the signal frame still leads to readable memory. */
static DISTINCT void handler(HANDLER_PARAMETERS)
{
    char below[2048];
    ESCAPE(below);
    system_call(SYS_exit_group, 0, 0, 0, 0);
}

static DISTINCT void interrupted(void)
{
    CROWDED(1, signal_here(SIGUSR1));
}

static DISTINCT void outer(void)
{
    CROWDED(0, interrupted());
}

int main(void)
{
    handle_signal(SIGUSR1, handler, 0);
    outer();
    return 1;
}
