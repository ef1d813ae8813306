/*
 * An unwinder for stepwind to judge: it follows frame records, on the targets that have them.
 *
 *     cc -shared -fPIC $(pkg-config --cflags stepwind) records.c -o records.so
 *     stepwind run --arch arm64 --profile fp --case recursion --unwinder ./records.so
 *
 * In stepwind's source tree, -Ibuild/include stands for pkg-config's flags. The walk is right in
 * the body of a function that has a record, and stepwind shows where it isn't: leaves, prologues
 * and epilogues.
 */
#include <stepwind/unwinder.h>

#include <elf.h>
#include <stdlib.h>
#include <string.h>

/* A record is two words: the caller's frame pointer, and then the return address. */
struct state {
    const struct sw_target *target;
    uint64_t below; /* how far below the frame pointer the record starts */
};

static const char *version(void)
{
    return "1.0";
}

/* An unwinder that reads CFI would index the modules' images here. */
static void *create(const struct sw_target *target, const struct sw_module *modules, size_t count)
{
    (void)modules, (void)count;
    struct state *state = malloc(sizeof(*state));
    if (state)
        *state = (struct state){target, target->elf_machine == EM_AARCH64 ? 0 : 16};
    return state;
}

static enum sw_end walk_stack(void *opaque, const struct sw_walk *walk)
{
    const struct state *state = opaque;
    const struct sw_target *target = state->target;
    uint64_t registers[SW_MAX_REGISTERS];
    memcpy(registers, walk->registers, target->register_count * sizeof(registers[0]));
    if (!walk->report(walk, registers, walk->valid) || target->fp < 0)
        return SW_END_ERROR;

    bool signs = target->pac_mask >= 0 && walk->valid >> target->pac_mask & 1;
    uint64_t signature = signs ? registers[target->pac_mask] : 0;
    uint64_t known = UINT64_C(1) << target->pc | UINT64_C(1) << target->fp;
    while (registers[target->fp]) {
        uint64_t record = registers[target->fp] - state->below;
        if (!walk->read_word(walk, record, &registers[target->fp]) ||
            !walk->read_word(walk, record + target->word_size, &registers[target->pc]))
            return SW_END_ERROR;
        registers[target->pc] &= ~signature;
        /* This also ends a walk that goes round in circles. */
        if (!walk->report(walk, registers, known))
            return SW_END_ERROR;
    }
    return SW_END_OUTERMOST;
}

const struct sw_unwinder stepwind_unwinder = {
    .abi = SW_UNWINDER_ABI,
    .version = version,
    .create = create,
    .destroy = free,
    .walk = walk_stack,
};

/* It reads no tables, so its misses are blamed on the method, as the kernel's walk's are. */
const struct sw_description stepwind_description = {.traits = 0};
