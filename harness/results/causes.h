/* Whose fault a mismatch is, and why. results/causes.ini has the words for each cause. */
#pragma once

#include "unwind/error.h"

enum blame {
    BLAME_UNWINDER,
    BLAME_TABLES,
    BLAME_NO_TABLES,
    BLAME_EMULATOR,
    BLAME_METHOD,
    BLAME_PROGRAM,
    BLAME_PERF,
    BLAME_UNKNOWN,
};

/* Each cause's enumerator, name and blame, and whether it concerns signal frames or the vDSO. */
#define CAUSES(X)                                                                     \
    X(PLT_STUB, "plt-stub", NO_TABLES, false)                                         \
    X(TRAMPOLINE_WITHOUT_CFI, "trampoline-without-cfi", NO_TABLES, true)              \
    X(RESTORER_WITHOUT_CFI, "restorer-without-cfi", NO_TABLES, true)                  \
    X(CODE_WITHOUT_MODULE, "code-without-module", NO_TABLES, false)                   \
    X(NO_CFI, "no-cfi", NO_TABLES, false)                                             \
    X(WRONG_CFA, "wrong-cfa", TABLES, false)                                          \
    X(WRONG_RETURN_ADDRESS_RULE, "wrong-return-address-rule", TABLES, false)          \
    X(WRONG_REGISTER_RULE, "wrong-register-rule", TABLES, false)                      \
    X(WRONG_SIGNING_STATE, "wrong-signing-state", TABLES, false)                      \
    X(MALFORMED_CFI, "malformed-cfi", TABLES, false)                                  \
    X(RETURN_ADDRESS_UNDEFINED, "return-address-undefined", TABLES, false)            \
    X(UNSTATED_RULE, "unstated-rule", TABLES, false)                                  \
    X(TRAMPOLINE_WITHOUT_RULES, "trampoline-without-rules", TABLES, true)             \
    X(WRONG_SIGNAL_FLAG, "wrong-signal-flag", TABLES, true)                           \
    X(EMULATOR_VDSO_CFI, "emulator-vdso-cfi", EMULATOR, true)                         \
    X(RETURN_ADDRESS_REPLACED, "return-address-replaced", PROGRAM, false)             \
    X(MOVED_STACK, "moved-stack", PROGRAM, false)                                     \
    X(UNMARKED_END, "unmarked-end", PROGRAM, false)                                   \
    X(RECORD_PAST_END, "record-past-end", METHOD, false)                              \
    X(UNKNOWN_CFI_OPCODE, "unknown-cfi-opcode", UNKNOWN, false)                       \
    X(DEBUG_FRAME_ONLY, "debug-frame-only", METHOD, false)                            \
    X(NO_EH_FRAME_HDR, "no-eh-frame-hdr", METHOD, false)                              \
    X(OUTSIDE_STACK_COPY, "outside-stack-copy", METHOD, false)                        \
    X(NO_FRAME_RECORD, "no-frame-record", METHOD, false)                              \
    X(NEXT_RECORD_BELOW, "next-record-below", METHOD, false)                          \
    X(STALE_LINK_REGISTER, "stale-link-register", METHOD, false)                      \
    X(SIGNAL_FRAME_RECORD, "signal-frame-record", METHOD, true)                       \
    X(STALE_CACHE, "stale-cache", UNWINDER, false)                                    \
    X(SIGNAL_FRAME_STEP, "signal-frame-step", UNWINDER, true)                         \
    X(TRAMPOLINE_SECOND_INSTRUCTION, "trampoline-second-instruction", UNWINDER, true) \
    X(INTERRUPTED_FRAME_STEP, "interrupted-frame-step", UNWINDER, false)              \
    X(ZERO_PC, "zero-pc", UNWINDER, false)                                            \
    X(ZERO_FRAME_POINTER, "zero-frame-pointer", UNWINDER, false)                      \
    X(REGISTER_RULE, "register-rule", UNWINDER, false)                                \
    X(RETURN_ADDRESS_LOOKUP, "return-address-lookup", UNWINDER, false)                \
    X(VECTOR_LENGTH, "vector-length", UNWINDER, false)                                \
    X(RETURN_COLUMN, "return-column", UNWINDER, false)                                \
    X(CFI_EXPRESSION, "cfi-expression", UNWINDER, false)                              \
    X(SIGNED_RETURN_ADDRESS, "signed-return-address", UNWINDER, false)                \
    X(RARE_CFI_OPCODE, "rare-cfi-opcode", UNWINDER, false)                            \
    X(RARE_CFI_FORM, "rare-cfi-form", UNWINDER, false)                                \
    X(WRONG_RECORD_STEP, "wrong-record-step", UNWINDER, false)                        \
    X(WRONG_STEP, "wrong-step", UNWINDER, false)                                      \
    X(WRONG_RESTORE, "wrong-restore", UNWINDER, false)                                \
    X(SIGNAL_MARK, "signal-mark", UNWINDER, true)                                     \
    X(END_OF_STACK, "end-of-stack", UNWINDER, false)                                  \
    X(OMITTED_FRAME, "omitted-frame", UNWINDER, false)                                \
    X(CRASH_WITHOUT_CFI, "crash-without-cfi", UNWINDER, false)                        \
    X(FAST_PATH, "fast-path", UNWINDER, false)                                        \
    X(FAST_PATH_SIGNATURE, "fast-path-signature", UNWINDER, false)                    \
    X(ENDLESS_WALK, "endless-walk", UNWINDER, false)                                  \
    X(NO_FIRST_FRAME, "no-first-frame", UNWINDER, false)                              \
    X(CRASH, "crash", UNWINDER, false)                                                \
    X(HANG, "hang", UNWINDER, false)                                                  \
    X(PERF_MAX_STACK, "perf-max-stack", METHOD, false)                                \
    X(PERF_SIGNED_ADDRESS, "perf-signed-address", PERF, false)                        \
    X(PERF_NEVER_STEPS, "perf-never-steps", PERF, false)                              \
    X(PERF_ELF_FLAGS, "perf-elf-flags", PERF, false)                                  \
    X(PERF_BYTE_ORDER, "perf-byte-order", PERF, false)                                \
    X(PERF_MODULE_BASE, "perf-module-base", PERF, false)                              \
    X(PERF_LOST_MODULE, "perf-lost-module", PERF, false)                              \
    X(PERF_CODE_WITHOUT_FILE, "perf-code-without-file", PERF, false)                  \
    X(PERF_VECTOR_LENGTH, "perf-vector-length", PERF, false)                          \
    X(PERF_DISCARDS_CHAIN, "perf-discards-chain", PERF, false)                        \
    X(PERF_SEARCH_TABLE, "perf-search-table", PERF, false)                            \
    X(PERF_INTERRUPTED_ADDRESS, "perf-interrupted-address", PERF, true)               \
    X(PERF_WRONG_PC, "perf-wrong-pc", PERF, false)                                    \
    X(PERF_WRONG_INPUT, "perf-wrong-input", PERF, false)                              \
    X(PERF_CRASH, "perf-crash", PERF, false)                                          \
    X(PERF_HANG, "perf-hang", PERF, false)                                            \
    X(DISAGREEMENT, "disagreement", UNKNOWN, false) /* where there is no truth */

#define CAUSE_ENUMERATOR(id, name, blame, signals) CAUSE_##id,
enum cause {
    CAUSES(CAUSE_ENUMERATOR) CAUSE_COUNT
};

/* These end with NULL. */
extern const char *const blame_names[], *const cause_names[];

enum blame cause_blame(enum cause cause);
/* It says nothing of what the fault is, so a new one is never taken for an old one that has moved.
 */
bool cause_is_vague(enum cause cause);
bool cause_concerns_signals(enum cause cause);
/* CAUSE_COUNT if there is none of this name. */
enum cause cause_by_name(const char *name);

/* The catalogue is read once, and kept. */
bool causes_load(GError **error);
/* The key is `component`, `explanation` or `advice`. Returns NULL if there is none. */
char *cause_text(enum cause cause, const char *key);
