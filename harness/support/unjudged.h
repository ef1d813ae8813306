/* Why a snapshot is not judged. Recordings hold these values, so only ever append. */
#pragma once

#include <stdbool.h>

enum unjudged {
    JUDGED,
    UNJUDGED_SWITCH,
    UNJUDGED_EDITED_SIGNAL_FRAME,
    LOST_AT_LANDING,
    LOST_AT_STEP,
    LOST_AT_UNKNOWN_INSTRUCTION,
    LOST_AT_SIGNAL_FRAME,
    LOST_WITHOUT_PAC_MASK,
    UNJUDGED_COUNT,
};

struct unjudged_reason {
    const char *name;   /* in JSON */
    const char *phrase; /* follows a number of snapshots */
    /* If the truth is lost, what the instruction that showed it did. Otherwise NULL. */
    const char *loss;
};

extern const struct unjudged_reason unjudged_reasons[UNJUDGED_COUNT];

static inline bool is_lost(enum unjudged reason)
{
    return unjudged_reasons[reason].loss;
}
