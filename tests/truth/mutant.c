/*
 * Linked into a copy of the plugin, which `make truth-mutants` builds. STEPWIND_MUTANT names a rule
 * of the shadow stack to disable, or a class of instruction that the decoders then don't know of.
 */
#include "arch/arch.h"

#include <stdlib.h>

static const char *const classes[] = {
    [INSTRUCTION_BRANCH] = "no-branches",  [INSTRUCTION_JUMP] = "no-jumps",
    [INSTRUCTION_CALL] = "no-calls",       [INSTRUCTION_RETURN] = "no-returns",
    [INSTRUCTION_SYSCALL] = "no-syscalls", [INSTRUCTION_TRAP] = "no-traps",
    [INSTRUCTION_UNKNOWN] = NULL,
};

static const char *mutant;

static __attribute__((constructor)) void choose_mutant(void)
{
    mutant = getenv("STEPWIND_MUTANT");
}

bool rule_is_on(const char *name)
{
    return !name || !mutant || strcmp(name, mutant) != 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's --wrap */
__typeof__(arch_decode_as) __real_arch_decode_as;

/* A dropped instruction seems to do nothing at all. */
bool __wrap_arch_decode_as(const struct arch *arch, bool extended, uint64_t address,
                           const uint8_t *bytes, size_t available, struct instruction *out)
{
    if (!__real_arch_decode_as(arch, extended, address, bytes, available, out))
        return false;
    bool sets_sp = out->class == INSTRUCTION_PLAIN && out->writes >> arch->sp & 1;
    if (!rule_is_on(sets_sp ? "no-sp-changes" : classes[out->class]))
        *out = (struct instruction){.address = address,
                                    .size = out->size,
                                    .link = NO_REGISTER,
                                    .transfer = NO_TRANSFER,
                                    .sum = {NO_REGISTER, NO_REGISTER, NO_REGISTER, 1, 0}};
    return true;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
