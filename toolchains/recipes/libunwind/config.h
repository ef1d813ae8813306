/*
 * What libunwind's configure would find for a remote-only build on Linux, with its default options,
 * and what that build would take from the host by mistake. Every source gets this file first.
 */
#pragma once

#define CONFIG_BLOCK_SIGNALS
#define CONSERVATIVE_CHECKS 1
#define HAVE_BYTESWAP_H 1
#define HAVE_ELF_H 1
#define HAVE_ENDIAN_H 1
#define HAVE_LINK_H 1
#define HAVE_PIPE2 1
#define HAVE_SYS_SYSCALL_H 1
#define HAVE__BUILTIN_UNREACHABLE 1
#define PACKAGE_BUGREPORT "its maintainers"
#define PACKAGE_STRING "libunwind"
#define SIZEOF_OFF_T 8

/* These come first so that they are read with the host's byte order. */
#include <endian.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

/* libunwind's readers of remote memory take the target's byte order from this macro. */
#undef __BYTE_ORDER
#define __BYTE_ORDER TARGET_BYTE_ORDER

/* The host types from which libunwind computes offsets in a target's signal frame. */
_Static_assert(sizeof(long) == 8 && sizeof(siginfo_t) == 128 && sizeof(stack_t) == 24 &&
                   sizeof(sigset_t) == 128,
               "this host would give libunwind the wrong layout for signal frames");
