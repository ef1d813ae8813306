/*
 * @purpose As signal-any-register, but the signal trampoline is in no file, and so has no CFI.
 * @tags registers signal
 * @only[ppc64,ppc64le] elsewhere libunwind reads the signal frame whether or not there is CFI
 * @profiles O2
 * @since 2
 */
#include "no-vdso.h"

#include "signal-any-register.c" /* NOLINT(bugprone-suspicious-include) */
