/* What keeps a case's frames in place under any optimiser. Include it before any other header. */
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#endif

/* A function that is called as written: never inlined, cloned, merged or given another ABI. */
#ifdef __clang__
#define DISTINCT __attribute__((noinline, used))
#else
#define DISTINCT __attribute__((noipa, used))
#endif

/* A function that makes no frame of its own, even at -O0. */
#define INLINE static inline __attribute__((always_inline))

/* Runs before main, and so outside the window. */
#define BEFORE_WINDOW static __attribute__((constructor))

/* The value, with all that the compiler knows of it lost. A call inside is never a tail call. */
#define OPAQUE(value)                            \
    ({                                           \
        __typeof__((value) + 0) copy_ = (value); \
        __asm__ volatile("" : "+r"(copy_));      \
        copy_;                                   \
    })

/* Makes the compiler keep the memory behind a pointer, as if it were read and written here. */
#define ESCAPE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

/* The name to give dlopen for a `@library`. With a relative name the loader would copy the working
 * directory's path, and run different instructions for paths of different lengths. */
#define LIBRARY_PATH(name) "/proc/self/cwd/lib" name ".so"
