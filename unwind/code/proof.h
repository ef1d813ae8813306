/* What the code of one function proves about its rows, and where its caller's registers are. */
#pragma once

#include "unwind/code/comparison.h"

/* Each reason for leaving an instruction undecided: its enumerator, its name and its words. */
#define DOUBTS(X)                                                                                \
    X(UNREACHED, "unreached", "no path that can be followed leads here")                         \
    X(COMPUTED_JUMP, "computed-jump",                                                            \
      "only a computed jump may lead here, and its row doesn't "                                 \
      "fit the state at one")                                                                    \
    X(UNKNOWN_INSTRUCTION, "unknown-instruction", "the decoder doesn't know an instruction")     \
    X(UNKNOWN_ENTRY, "unknown-entry", "it is entered otherwise than by a call")                  \
    X(UNBALANCED, "unbalanced", "it leaves with another sp than it was entered with")            \
    X(UNFOLLOWED, "unfollowed-value",                                                            \
      "a register that the row needs has a value that can't be "                                 \
      "followed, as in a switch of context")                                                     \
    X(EXPRESSION, "expression", "a rule is more than a sum and a load")                          \
    X(OUTERMOST, "outermost", "the row says that there is no caller, which only a run can show") \
    X(SIGNAL_FRAME, "signal-frame", "the row describes what the kernel puts on the stack")       \
    X(UNREADABLE_ROW, "unreadable-row", "the FDE can't be decoded")                              \
    X(TOO_LARGE, "too-large", "it has more paths than the analysis allows itself")

#define DOUBT_ENUMERATOR(id, name, words) DOUBT_##id,
enum doubt {
    DOUBTS(DOUBT_ENUMERATOR) DOUBT_COUNT
};

enum conclusion {
    FOUND_UNREACHED, /* nothing is said, but the doubt tells why */
    FOUND_NO_CODE,   /* data or padding */
    FOUND_NO_ROW,
    FOUND_RIGHT,
    FOUND_UNDECIDED,
    FOUND_WRONG,
};

/* Of one instruction. */
struct finding {
    uint64_t address;
    uint64_t from; /* the instruction before it on a path from the entry, or 0 */
    uint8_t size;
    enum conclusion conclusion;
    enum doubt doubt;
    /* If it is wrong: */
    uint64_t wrong, open; /* as in struct comparison */
    bool wrong_signing, outermost, malformed;
    bool only_in_callee; /* a call, whose row is right until the call has overwritten its link */
    /* Where the caller's registers are, if the row is wrong or missing, or perhaps undecided. */
    const struct layout *layout;
    bool interrupted; /* the caller made no call, and the layout has its link register too */
    bool keeps_link;  /* the function was called through another register than the usual one */
};

struct proof {
    uint64_t start, end; /* of the part that holds the entry */
    bool is_called;      /* the entry is a function's, so other parts were reached as in a run */
    GArray *findings;    /* by address */
    GArray
        *misentered; /* uint64_t: other functions that it jumps to with a frame or a stale link */
    GPtrArray *layouts;
    uint64_t only; /* if not 0, just the instruction that holds this address was judged */
    uint64_t cost; /* roughly, how many instructions were run */
};

enum proof_scope {
    PROVE_ALL,     /* a finding for every byte of the entry's part, and for what else is reached */
    PROVE_LAYOUTS, /* only the findings that have a layout */
    PROVE_CODE,    /* likewise, but a right row gets one too, which is the code's alone */
};

struct proof *proof_new(struct program *program, uint64_t entry, enum proof_scope scope);
void proof_free(void *proof);
AUTO_FREED(proof, proof_free)

/* Of the instruction that holds an address, or NULL. */
const struct finding *proof_finding(const struct proof *proof, uint64_t address);

/* The start of the FDE that covers an address, or else of its function's symbol; or 0. */
uint64_t program_entry(struct program *program, uint64_t address);
/*
 * The finding at an address, if it has a layout, by the proof from an entry, which may be 0. Proofs
 * are kept with the program. The result lasts until the next call.
 */
const struct finding *program_finding(struct program *program, uint64_t start, uint64_t address,
                                      enum proof_scope scope);
