/*
 * The limit on the register columns of CFI. libdw makes room in a row for every column up to the
 * highest that is named, so a few bytes could otherwise cost 2 GiB at each address.
 */
#pragma once

#include "unwind/elf_file.h"

/* Fails if an entry has a rule for a column above MAX_CFI_COLUMN. Other damage is left to libdw. */
bool cfi_limit_check(const struct elf_file *file, GError **error);
