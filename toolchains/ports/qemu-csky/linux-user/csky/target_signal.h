/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C-SKY signal definitions
 */

#ifndef CSKY_TARGET_SIGNAL_H
#define CSKY_TARGET_SIGNAL_H

#include "../generic/signal.h"

/* The trampoline is in the vDSO, which is always there. */
#define TARGET_ARCH_HAS_SIGTRAMP_PAGE 0

#endif
