#include "harness/support/unjudged.h"

const struct unjudged_reason unjudged_reasons[UNJUDGED_COUNT] = {
    [UNJUDGED_SWITCH] = {"context-switch", "in a switch of context", 0},
    [UNJUDGED_EDITED_SIGNAL_FRAME] = {"edited-signal-frame",
                                      "after a handler changed its signal frame", 0},
    [LOST_AT_LANDING] = {"unexplained-landing", "lost at an unexplained return or jump",
                         "went where no frame predicted, and by no known kind of switch"},
    [LOST_AT_STEP] = {"unexpected-step", "lost at an unexpected pc or sp",
                      "was followed by a pc or an sp that it can't lead to"},
    [LOST_AT_UNKNOWN_INSTRUCTION] = {"unknown-instruction", "lost at an unknown instruction",
                                     "is unknown to stepwind's decoder"},
    [LOST_AT_SIGNAL_FRAME] = {"unexpected-signal-frame", "lost at an unexpected signal frame",
                              "was interrupted by a signal whose frame isn't laid out as Linux's"},
    [LOST_WITHOUT_PAC_MASK] = {"no-pac-mask", "lost for want of a pointer-authentication mask",
                               "signed a return address, but the emulator or the gdb stub gives "
                               "no pointer-authentication mask"},
};
