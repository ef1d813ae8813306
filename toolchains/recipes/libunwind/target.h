/*
 * What a remote-only build of libunwind would take from the host by mistake. Every source gets this
 * file first.
 */
#pragma once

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
