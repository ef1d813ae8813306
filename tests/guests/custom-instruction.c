/* Runs an instruction that only some riscv CPUs have: XTheadBa's th.addsl, in the custom space. */
__attribute__((noipa)) static long scaled(long base, long index)
{
#ifdef __riscv
    __asm__(".insn r 0x0b, 1, 1, %0, %0, %1" : "+r"(base) : "r"(index));
    return base;
#else
    return base + 2 * index;
#endif
}

__attribute__((noipa)) static long later(long value)
{
    return value + 1;
}

int main(void)
{
    return later(scaled(1, 2)) != 6;
}
