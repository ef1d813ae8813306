/* Function pointers made from bare addresses, and the reverse. */
#pragma once

#include "case.h"
#include "machine.h"

/* What an ELFv1 function pointer points at. */
struct descriptor {
    void *entry;
    void *toc;
    void *environment;
};

/* A pointer that calls the code at an address. It is valid until this is next used. */
INLINE void *pointer_to_code(void *address)
{
#ifdef HAS_DESCRIPTORS
    static struct descriptor descriptor;
    descriptor.entry = address;
    __asm__("mr %0, 2" : "=r"(descriptor.toc));
    address = &descriptor;
#endif
    ESCAPE(address);
    __asm__ volatile("" : "+r"(address));
    return address;
}

/* The address of a function's first instruction. */
INLINE unsigned long code_of(void (*function)(void))
{
#ifdef HAS_DESCRIPTORS
    return (unsigned long)((struct descriptor *)OPAQUE((void *)function))->entry;
#else
    return (unsigned long)function;
#endif
}
