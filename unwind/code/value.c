#include "unwind/code/value.h"

struct value value_add(const struct arch *arch, struct value left, struct value right,
                       int64_t scale)
{
    if (left.origin == ORIGIN_CONSTANT && right.origin != ORIGIN_CONSTANT && scale == 1) {
        struct value other = right;
        right = left;
        left = other;
    }
    if (value_is_number(right) && !right.offset)
        return left;
    if (left.origin == ORIGIN_UNKNOWN || right.origin == ORIGIN_UNKNOWN)
        return UNKNOWN_VALUE;
    if (right.origin == ORIGIN_REGISTER && value_is_from(left, right.root) && scale == -1) {
        left = value_displacement(left);
        right = value_displacement(right);
    }
    if (right.origin != ORIGIN_CONSTANT || left.origin == ORIGIN_OTHER ||
        left.origin == ORIGIN_SLOT)
        return OTHER_VALUE;
    uint64_t offset = (uint64_t)left.offset + (uint64_t)right.offset * scale;
    left.offset = arch->word_size == 4 ? (int32_t)offset : (int64_t)offset;
    left.vectors = (int32_t)((uint64_t)left.vectors + (uint64_t)right.vectors * scale);
    return left;
}

struct value value_multiply(const struct arch *arch, struct value left, struct value right)
{
    if (value_is_number(left) && right.origin == ORIGIN_CONSTANT)
        return value_add(arch, value_constant(0), right, left.offset);
    if (value_is_number(right) && left.origin == ORIGIN_CONSTANT)
        return value_add(arch, value_constant(0), left, right.offset);
    return OTHER_VALUE;
}
