/* What an audit holds, for the files that make and read it. */
#pragma once

#include "harness/audit/audit.h"

/* One for each place where an instruction could start. */
struct mark {
    uint8_t conclusion : 3;
    uint8_t doubt : 5;
};

struct wrong_instruction {
    uint64_t entry;
    enum cause cause;
};

/* NULL outside the code. */
struct mark *audit_mark(const struct audit *audit, uint64_t address);
