#include "unwind/code/trampolines.h"

#include "arch/trampoline.h"

/* Says whether a trampoline starts at `start` and has an instruction `offset` bytes in. */
static bool starts_at(struct program *program, uint64_t start, size_t offset, int64_t *popped)
{
    const struct arch *arch = program->arch;
    uint8_t code[MAX_TRAMPOLINE_SIZE];
    size_t size = trampoline_size(arch, code, program_code(program, start, code, sizeof(code)));
    struct instruction passed;
    size_t at = 0;
    *popped = 0;
    for (; at < offset && arch_decode(arch, 0, code + at, size - at, &passed); at += passed.size)
        *popped += passed.sum.destination == arch->sp ? passed.sum.addend : 0;
    if (at != offset || !size || offset > size)
        return false;
    /* A sample taken during rt_sigreturn is just past the end, where other code may also start. */
    return offset < size ||
           (!program_function(program, start + size).end && !program_row(program, start + size));
}

bool in_trampoline(struct program *program, enum frame_kind kind, uint64_t pc, int64_t *popped)
{
    if (kind != FRAME_INTERRUPTED)
        return starts_at(program, pc, 0, popped);

    /* The earliest start first: what follows ppc64's adjustment of sp is a trampoline too. */
    for (size_t offset = MAX_TRAMPOLINE_SIZE; offset;) {
        offset -= program->arch->instruction_alignment;
        if (starts_at(program, pc - offset, offset, popped))
            return true;
    }
    /* Linux enters a ppc64 handler by a call just before the trampoline. */
    struct instruction call;
    return program_decode(program, pc, &call) && call.class == INSTRUCTION_CALL && !call.direct &&
           starts_at(program, instruction_end(&call), 0, popped);
}

bool leave_signal_frame(const struct program *program, uint64_t sp, struct frame *frame)
{
    const struct arch *arch = program->arch;
    frame->kind = FRAME_INTERRUPTED;
    for (int i = 0; i < arch->register_count; i++) {
        int slot = arch_signal_slot(arch, i);
        if (slot < 0)
            continue;
        frame->valid &= ~REGISTER_BIT(i);
        if (program->walk->read_word(program->walk, arch_wrap(arch, sp + slot),
                                     &frame->registers[i]))
            frame->valid |= REGISTER_BIT(i);
    }
    return frame_has(frame, arch->pc) && frame_has(frame, arch->sp);
}
