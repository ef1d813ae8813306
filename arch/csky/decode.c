#include "arch/csky/isa.h"

static int gpr(unsigned number)
{
    switch (number) {
    case 14:
        return SP;
    case 15:
        return LR;
    case 31:
        return TLS;
    }
    return number < 14 ? R0 + (int)number : R16 + (int)number - 16;
}

static void also_transfers_span(struct instruction *out, unsigned first, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        also_transfers(out, gpr((first + i) % 32));
}

/* The list holds a count from r4, a bit for lr, a count from r16 and a bit for r28. */
static void decode_push_or_pop(struct instruction *out, bool push, uint32_t list)
{
    accesses(out, push, SP, 0);
    also_transfers_span(out, 4, field(list, 3, 0));
    also_transfers_span(out, 15, field(list, 4, 4));
    also_transfers_span(out, 16, field(list, 7, 5));
    also_transfers_span(out, 28, field(list, 8, 8));

    int64_t size = INT64_C(4) * out->transfer.count;
    adds(out, SP, SP, push ? -size : size);
    if (push)
        out->transfer.offset = (int32_t)-size;
    else
        goes_through(out, INSTRUCTION_RETURN, LR);
}

/* Literals are aligned, and instructions needn't be. */
static void loads_word_at(struct instruction *out, int rz, int64_t words)
{
    loads_literal(out, rz, 4, words * 4 - (int64_t)(out->address & 3));
}

static void decode_jump(struct instruction *out, int rx)
{
    goes_through(out, rx == LR ? INSTRUCTION_RETURN : INSTRUCTION_JUMP, rx);
}

/* 0x14xx to 0x17xx */
static void decode_short_stack(struct instruction *out, uint32_t half)
{
    int64_t amount = field(half, 9, 8) << 7 | field(half, 4, 0) << 2;
    if (field(half, 7, 6) == 0)
        adds(out, SP, SP, field(half, 5, 5) ? -amount : amount);
    else if ((half & 0xffa0) == 0x1480)
        decode_push_or_pop(out, field(half, 6, 6), field(half, 4, 0));
    else /* the interrupt and Java instructions */
        is_unknown(out);
}

/* 0x6000 to 0x7fff: two registers of the first sixteen. */
static void decode_short_pair(struct instruction *out, uint32_t half)
{
    int rz = gpr(field(half, 9, 6)), rx = gpr(field(half, 5, 2));
    switch (half & 0xfc03) {
    case 0x6000: /* addu */
    case 0x6002: /* subu */
        return combines(out, rz, rz, rx, half & 2 ? -1 : 1);
    case 0x6001: /* addc */
    case 0x6003: /* subc */
        may_write(out, SR);
        break;
    case 0x6402: /* cmpne */
        compares(out, rx, rz);
        /* fall through */
    case 0x6400 ... 0x6401: /* other comparisons */
    case 0x6802 ... 0x6803: /* tests */
        return may_write(out, SR);
    case 0x6c03: /* mov */
        return adds(out, rz, rx, 0);
    case 0x7800:
        return decode_jump(out, rx);
    case 0x7801: /* jsr */
        return goes_through(out, INSTRUCTION_CALL, LR);
    }
    may_write(out, rz);
}

/* 0x3800 to 0x3fff: one register and five bits. */
static void decode_short_bits(struct instruction *out, uint32_t half)
{
    unsigned operation = field(half, 7, 5);
    int rz = gpr(field(half, 10, 8));
    if (operation == 7) /* jmpix */
        out->class = INSTRUCTION_JUMP;
    else
        may_write(out, operation == 4 || operation == 5 ? rz : SR);
    if (operation == 5) /* bseti */
        computes(out, OPERATION_OR, rz, rz, NO_REGISTER, INT64_C(1) << field(half, 4, 0));
}

static void decode_short(struct instruction *out, uint32_t half)
{
    int high = gpr(field(half, 10, 8)), low = gpr(field(half, 7, 5));
    int64_t byte = field(half, 7, 0), sign = half & 1 ? -1 : 1, words = field(half, 4, 0);

    switch (half >> 8) {
    case 0x00 ... 0x03: /* bkpt, lrw */
    case 0x10 ... 0x13:
        words |= field(half, 9, 8) << 5;
        if (half == 0)
            out->class = INSTRUCTION_TRAP;
        else
            loads_word_at(out, low, half >= 0x1000 ? words : 0xff - words);
        return may_write(out, low);
    case 0x04 ... 0x07:
        return goes_to(out, INSTRUCTION_BRANCH, signed_field(half, 9, 0) * 2);
    case 0x08 ... 0x0f: /* bt, bf */
        out->equality = field(half, 10, 10) ? TAKEN_IF_EQUAL : TAKEN_IF_UNEQUAL;
        return may_branch(out, signed_field(half, 9, 0) * 2);
    case 0x14 ... 0x17:
        return decode_short_stack(out, half);
    case 0x18 ... 0x1f:
        return adds(out, high, SP, byte * 4);
    case 0x20 ... 0x2f: /* addi, subi */
        return adds(out, high, high, field(half, 11, 11) ? -(byte + 1) : byte + 1);
    case 0x30 ... 0x37: /* movi */
        return adds(out, high, NO_REGISTER, byte);
    case 0x38 ... 0x3f:
        return decode_short_bits(out, half);
    case 0x40 ... 0x47: /* lsli */
        if (words < 31)
            computes(out, OPERATION_SCALE, low, high, NO_REGISTER, 1 << words);
        break;
    case 0x58 ... 0x5f: /* addu, subu, addi, subi */
        if (half & 2)
            return adds(out, low, high, sign * (field(half, 4, 2) + 1));
        return combines(out, low, high, gpr(field(half, 4, 2)), (int)sign);
    case 0x60 ... 0x7f:
        return decode_short_pair(out, half);
    case 0x90 ... 0x97: /* ld.w, st.w */
    case 0xb0 ... 0xb7:
        return transfers(out, half >= 0xb000, low, high, words * 4);
    case 0x98 ... 0x9f: /* the same from sp */
    case 0xb8 ... 0xbf:
        return transfers(out, half >= 0xb000, low, SP, (field(half, 10, 8) << 5 | words) * 4);
    case 0xa0 ... 0xaf: /* st.b, st.h */
        return accesses(out, true, high, words << field(half, 11, 11));
    }
    may_write(out, low); /* shifts and narrow loads */
}

static void decode_system(struct instruction *out, uint32_t word)
{
    switch (word) {
    case 0xc0002020:
        out->class = INSTRUCTION_SYSCALL;
        return;
    case 0xc0002420:
        out->class = INSTRUCTION_TRAP;
        return;
    case 0xc0002820: /* trap 2: the kernel compares and swaps */
        out->bulk_store = true;
        /* fall through */
    case 0xc0002c20: /* trap 3: it returns the thread pointer */
        may_write(out, R0);
        return may_write(out, SR);
    }
    unsigned group = field(word, 15, 10);
    if (group == 0x18 || group == 0x19) /* mfcr, mtcr */
        out->writes = ALL_REGISTERS;
    else if (group != 0x01 && group != 0x21) /* sync and bar change nothing */
        is_unknown(out);
}

static void decode_registers(struct instruction *out, uint32_t word)
{
    int ry = gpr(field(word, 25, 21)), rx = gpr(field(word, 20, 16)), rz = gpr(field(word, 4, 0));
    unsigned operation = field(word, 15, 0) & 0xffe0;

    switch (operation) {
    case 0x0020: /* addu */
    case 0x0080: /* subu */
        return combines(out, rz, rx, ry, operation == 0x0080 ? -1 : 1);
    case 0x0480: /* cmpne */
        compares(out, rx, ry);
        /* fall through */
    case 0x0420 ... 0x0460: /* other comparisons */
    case 0x2080 ... 0x2100: /* tests */
    case 0x2880:
        return may_write(out, SR);
    case 0x0c00 ... 0x0fe0: /* conditional additions */
    case 0x2c00 ... 0x2fe0: /* conditional clearing */
    case 0x5c00 ... 0x5fe0: /* ins */
        return may_write(out, ry);
    case 0x0040 ... 0x0060: /* addc */
    case 0x0100:            /* subc */
    case 0x1000 ... 0x13e0: /* decrement and compare */
    case 0x4c00 ... 0x4fe0: /* shifts through the carry */
    case 0x7000 ... 0x73e0: /* xtrb */
        may_write(out, SR);
        break;
    case 0x4820: /* lsli, and so mov */
        if (ry == R0)
            adds(out, rz, rx, 0);
        else if (field(word, 25, 21) < 31)
            computes(out, OPERATION_SCALE, rz, rx, NO_REGISTER, 1 << field(word, 25, 21));
        break;
    case 0x4900: /* rotli */
        computes(out, OPERATION_ROTATE, rz, rx, NO_REGISTER, field(word, 25, 21));
        break;
    case 0x8800 ... 0xffe0: /* the multiplier's own registers */
        out->writes |= REGISTER_SPAN(HI, DCSR) | REGISTER_BIT(SR);
        out->vague = true;
        break;
    }
    may_write(out, rz);
}

static void decode_indexed(struct instruction *out, uint32_t word, bool store)
{
    int rx = gpr(field(word, 20, 16));
    if (field(word, 15, 10) == 7) { /* ldm, stm */
        accesses(out, store, rx, 0);
        also_transfers_span(out, field(word, 25, 21), field(word, 4, 0) + 1);
    } else if (field(word, 15, 15)) { /* the DSP extension's, which update their base */
        out->writes = ALL_REGISTERS;
        if (store)
            stores_somewhere(out);
    } else if (store) { /* str, whose shift is one bit of four */
        accesses_indexed(out, true, rx, gpr(field(word, 25, 21)), field(word, 8, 5));
    } else {
        may_write(out, gpr(field(word, 4, 0)));
    }
}

static void decode_memory(struct instruction *out, uint32_t word, bool store)
{
    unsigned number = field(word, 25, 21), kind = field(word, 15, 12);
    accesses(out, store, gpr(field(word, 20, 16)), field(word, 11, 0) << (kind & 2 ? 2 : kind & 1));
    if (kind == 2 || kind == 3) { /* one word or two */
        also_transfers_span(out, number, kind - 1);
    } else if (!store || kind == 7) {
        out->load_exclusive = kind == 7 && !store;
        out->store_exclusive = kind == 7 && store;
        may_write(out, gpr(number));
    }
}

/* grs, and what is relative to r28 */
static void decode_global(struct instruction *out, uint32_t word)
{
    int rz = gpr(field(word, 25, 21));
    unsigned kind = field(word, 20, 18);
    if (kind == 2 || kind == 6)
        transfers(out, kind == 6, rz, GB, field(word, 17, 0) << 2);
    else if (kind == 7)
        adds(out, rz, GB, field(word, 17, 0) + 1);
    else if (kind < 4)
        may_write(out, rz);
    else /* srs.b, srs.h */
        accesses(out, true, GB, field(word, 17, 0) << (kind - 4));
}

/* Sixteen bits of immediate: most of the control flow. */
static void decode_immediate(struct instruction *out, uint32_t word)
{
    int rx = gpr(field(word, 20, 16));
    int64_t distance = signed_field(word, 15, 0) * 2;

    switch (field(word, 25, 21)) {
    case 0x00:
        return goes_to(out, INSTRUCTION_BRANCH, distance);
    case 0x01: /* bnezad */
        may_write(out, rx);
        /* fall through */
    case 0x08 ... 0x0d:
        return may_branch(out, distance);
    case 0x02 ... 0x03: /* bf, bt */
        out->equality = field(word, 21, 21) ? TAKEN_IF_UNEQUAL : TAKEN_IF_EQUAL;
        return may_branch(out, distance);
    case 0x06:
        return decode_jump(out, rx);
    case 0x17: /* jsri */
        loads_word_at(out, NO_REGISTER, field(word, 15, 0));
        /* fall through */
    case 0x07: /* jsr */
        return goes_through(out, INSTRUCTION_CALL, LR);
    case 0x16: /* jmpi */
        loads_word_at(out, NO_REGISTER, field(word, 15, 0));
        /* fall through */
    case 0x0f: /* jmpix */
        return goes_through(out, INSTRUCTION_JUMP, NO_REGISTER);
    case 0x10: /* movi */
        return adds(out, rx, NO_REGISTER, field(word, 15, 0));
    case 0x11: /* movih */
        return adds(out, rx, NO_REGISTER, (int32_t)(word << 16));
    case 0x14: /* lrw */
        loads_word_at(out, rx, field(word, 15, 0));
        return may_write(out, rx);
    case 0x18 ... 0x1a: /* comparisons */
        return may_write(out, SR);
    case 0x1e ... 0x1f:
        return decode_push_or_pop(out, field(word, 21, 21), field(word, 8, 0));
    }
    is_unknown(out);
}

static void decode_long(struct instruction *out, uint32_t word)
{
    int rz = gpr(field(word, 25, 21)), rx = gpr(field(word, 20, 16));
    int64_t amount = field(word, 11, 0) + 1;

    switch (field(word, 29, 26)) {
    case 0:
        return decode_system(out, word);
    case 1:
        return decode_registers(out, word);
    case 3:
        return decode_global(out, word);
    case 4 ... 5:
        return decode_indexed(out, word, field(word, 26, 26));
    case 6 ... 7:
        return decode_memory(out, word, field(word, 26, 26));
    case 8: /* bsr */
        out->link = LR;
        return goes_to(out, INSTRUCTION_CALL, signed_field(word, 25, 0) * 2);
    case 9: /* addi, subi, and logic */
        if (field(word, 15, 13) == 0)
            adds(out, rz, rx, field(word, 12, 12) ? -amount : amount);
        return may_write(out, rz);
    case 10:
        return decode_immediate(out, word);
    case 11: /* ori */
        computes(out, OPERATION_OR, rz, rx, NO_REGISTER, field(word, 15, 0));
        return may_write(out, rz);
    case 13: /* the floating-point unit's */
        out->writes = ALL_REGISTERS;
        return stores_somewhere(out);
    }
    is_unknown(out); /* the DSP's, vectors and coprocessors */
}

unsigned csky_instruction_size(const struct arch *arch, const uint8_t *bytes)
{
    return arch_integer(arch, bytes, 2) >= 0xc000 ? 4 : 2;
}

void csky_decode(const struct arch *arch, const uint8_t *bytes, struct instruction *out)
{
    uint32_t half = arch_integer(arch, bytes, 2);
    if (out->size == 2)
        decode_short(out, half);
    else
        decode_long(out, half << 16 | arch_integer(arch, bytes + 2, 2));
}
