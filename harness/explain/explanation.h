/*
 * What `stepwind explain` finds out about one snapshot: where a walk leaves the true chain, the CFI
 * row and the code at the culprit, and the blame. It is a value, which report/ turns into text.
 */
#pragma once

#include "harness/explain/choice.h"
#include "harness/explain/disagreement.h"
#include "harness/explain/disassembly.h"
#include "harness/explain/evidence.h"
#include "harness/worker/callchain.h"

struct explain_request {
    const struct position *position;
    const struct choice *choice; /* how the snapshot was chosen, or NULL if the user named it */
    struct judge_options options;
    const GPtrArray *voters;        /* the unwinders that only vote; NULL where there is truth */
    const char *objdump;            /* or NULL, which leaves the instructions without text */
    const struct mismatch_key *key; /* which of a walk's flaws is meant, or NULL */
    bool lines;                     /* with all source lines and inlined calls */
    enum reuse reuse;               /* in marking each instruction, which takes every snapshot */
};

struct titled_chain {
    const char *title;
    GArray *frames; /* struct chain_frame; NULL if there is no such chain */
    bool is_true;
    enum walk_end end; /* unless it is the true chain */
};

/* It borrows all that the request points to. */
struct explanation {
    struct explain_request request;
    /* With truth, the walk of each unwinder, and the one that is explained. Otherwise NULL. */
    GPtrArray *attempts;
    const struct attempt *attempt;
    struct disagreement *disagreement; /* NULL where there is truth */

    struct loss
        loss; /* if its `reason` is set, the truth is lost, and `code` is around that place */
    struct titled_chain chains[2]; /* the true or prevailing one, and the one held against it */
    size_t culprit, parting;       /* levels, or NO_LEVEL; the chains first differ at `parting` */

    /* The rest is of the culprit's frame, or else of frame 0. */
    uint64_t pc;
    struct evidence *evidence; /* NULL if the snapshot has no frame at all */
    struct disassembly *code;  /* NULL if it holds no code there */
    GError *objdump_error;
    GArray *history;        /* uint64_t: the snapshots that make a cache stale, if known; or NULL */
    bool concerns_emulator; /* the frame is in QEMU's vDSO, or is its signal frame */
    GError *incomplete;     /* why the recording could not be used to its end, or NULL */
};

struct explanation *explanation_new(const struct explain_request *request, GError **error);
void explanation_free(struct explanation *explanation);
AUTO_FREED(explanation, explanation_free)

static inline bool explanation_has_blame(const struct explanation *explanation)
{
    return explanation->attempt && attempt_is_wrong(explanation->attempt);
}
