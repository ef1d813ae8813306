#include "harness/results/audited.h"

static const struct field fault_fields[] = {
    {"function", TEXT_AT(struct fault, function), REQUIRED},
    {"address", ADDRESS_AT(struct fault, address)},
    {"instructions", COUNT_AT(struct fault, instructions)},
    {"cause", ENUM_AT(struct fault, cause, cause_names), REQUIRED},
    {"excerpt", TEXT_AT(struct fault, excerpt)},
    {0},
};

static const struct field open_fields[] = {
    {"function", TEXT_AT(struct open_function, function), REQUIRED},
    {"address", ADDRESS_AT(struct open_function, address)},
    {"reason", TEXT_AT(struct open_function, reason)},
    {0},
};

const struct field audited_fields[] = {
    {"path", TEXT_AT(struct audited_file, path), REQUIRED},
    {"arch", TEXT_AT(struct audited_file, arch)},
    {"error", TEXT_AT(struct audited_file, error)},
    {"functions", COUNT_AT(struct audited_file, functions)},
    {"right", COUNT_AT(struct audited_file, right)},
    {"wrong", COUNT_AT(struct audited_file, wrong)},
    {"undecided", COUNT_AT(struct audited_file, undecided)},
    {"without_cfi", COUNT_AT(struct audited_file, without_cfi)},
    {"stubs", COUNT_AT(struct audited_file, stubs)},
    {"right_instructions", COUNT_AT(struct audited_file, right_instructions)},
    {"wrong_instructions", COUNT_AT(struct audited_file, wrong_instructions)},
    {"undecided_instructions", COUNT_AT(struct audited_file, undecided_instructions)},
    {"faults", LIST_AT(struct audited_file, faults, struct fault, fault_fields), .noun = "fault"},
    {"undecided_functions",
     LIST_AT(struct audited_file, undecided_functions, struct open_function, open_fields),
     .noun = "function"},
    {"functions_without_cfi",
     LIST_AT(struct audited_file, functions_without_cfi, struct open_function, open_fields),
     .noun = "function"},
    {0},
};
