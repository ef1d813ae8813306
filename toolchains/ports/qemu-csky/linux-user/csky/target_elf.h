/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * C-SKY CPU model for an ELF file
 */

#ifndef CSKY_TARGET_ELF_H
#define CSKY_TARGET_ELF_H

static inline const char *cpu_get_model(uint32_t eflags)
{
    return "ck810";
}

#endif
