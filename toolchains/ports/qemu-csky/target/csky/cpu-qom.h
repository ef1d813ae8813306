/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C-SKY CPU QOM header (target agnostic)
 */

#ifndef CSKY_CPU_QOM_H
#define CSKY_CPU_QOM_H

#include "hw/core/cpu.h"

#define TYPE_CSKY_CPU "csky-cpu"
#define CSKY_CPU_TYPE_NAME(model) model "-" TYPE_CSKY_CPU

OBJECT_DECLARE_CPU_TYPE(CSKYCPU, CSKYCPUClass, CSKY_CPU)

#endif
