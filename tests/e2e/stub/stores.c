/* Every kind of store to the stack, far from sp and near it, with a fault, atomics and a call of
 * the kernel's. Nothing in it depends on the process's number, so two runs are the same. */
#include "case.h"

#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/utsname.h>

struct record {
    uint8_t bytes[3000];
    uint16_t halves[40];
    uint32_t words[40];
    uint64_t doubles[40];
    float singles[40];
    double reals[40];
};

static sigjmp_buf escape;

static void on_fault(int number)
{
    siglongjmp(escape, number);
}

/* The loader leaves descriptors' numbers on the stack, and QEMU's stub has taken the lowest. */
BEFORE_WINDOW void prepare(void)
{
    volatile char litter[16384];
    (void)signal(SIGSEGV, on_fault);
    for (size_t i = 0; i < sizeof(litter); i++)
        litter[i] = 0;
}

static DISTINCT void fill(volatile struct record *record, long index, float single, double real)
{
    record->bytes[5] = record->bytes[2900] = 0x51;
    record->halves[3] = 0x5152;
    record->words[3] = 0x51525354;
    record->doubles[3] = 0x5152535455565758;
    record->singles[3] = single;
    record->reals[3] = real;
    OPAQUE(&record->bytes[0])[index] = 0x61;
    OPAQUE(&record->halves[0])[index] = 0x6162;
    OPAQUE(&record->words[0])[index] = 0x61626364;
    OPAQUE(&record->doubles[0])[index] = 0x6162636465666768;
    OPAQUE(&record->singles[0])[index] = single;
    OPAQUE(&record->reals[0])[index] = real;
    OPAQUE(&record->bytes[2000])[-index] = OPAQUE(&record->bytes[1000])[-200] = 0x71;
}

static DISTINCT int swap(int *counter)
{
    int expected = 7, other = 0;
    __atomic_fetch_add(counter, 4, __ATOMIC_SEQ_CST);
    return __atomic_compare_exchange_n(counter, &expected, 9, 0, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST) &&
           !__atomic_compare_exchange_n(counter, &other, 1, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

static DISTINCT int window(void)
{
    struct record record;
    struct utsname names;
    int counter = 3;
    memset(record.bytes, 0x11, OPAQUE(700));
    memset(record.bytes + 3, 0, OPAQUE(600));
    fill(&record, 37, 1.5F, 2.25);
    memcpy(record.bytes + 1500, record.halves, OPAQUE(333));
    if (!sigsetjmp(escape, 0))
        *OPAQUE((volatile int *)8) = 1;
    return uname(&names) != 0 || !swap(&counter);
}

int main(void)
{
    return OPAQUE(window());
}
