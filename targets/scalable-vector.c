/*
 * @purpose A vector is live across a call, so the frame's size depends on the vector length.
 * @tags frames dynamic-frame vector
 * @only[arm64,riscv64] no other target has scalable vectors
 * @profiles sve-128 sve-512 rvv-128 rvv-512
 */
#include "case.h"

#ifdef __aarch64__
#include <arm_sve.h>
typedef svint64_t vector;
#define SPREAD(value) svdup_s64(value)
#define LARGEST(lanes) svmaxv_s64(svptrue_b64(), lanes)
#define IN_VECTOR_REGISTER "+w"
#else
#include <riscv_vector.h>
typedef vint64m1_t vector;
#define SPREAD(value) __riscv_vmv_v_x_i64m1(value, __riscv_vsetvlmax_e64m1())
#define LARGEST(lanes) __riscv_vmv_x_s_i64m1_i64(lanes)
#define IN_VECTOR_REGISTER "+vr"
#endif

static DISTINCT long identity(long value)
{
    return value;
}

/* Two such frames, since the length must be known in a caller's frame too. */
static DISTINCT long spill(long depth)
{
    vector lanes = SPREAD(depth);
    __asm__ volatile("" : IN_VECTOR_REGISTER(lanes));
    long below = depth > 1 ? spill(depth - 1) : identity(4);
    __asm__ volatile("" : IN_VECTOR_REGISTER(lanes) : : "memory");
    return below + LARGEST(lanes);
}

int main(void)
{
    return spill(2) != 7;
}
