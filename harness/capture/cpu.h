/* Which CPU a guest runs on, and so what its instructions mean. */
#pragma once

#include "harness/capture/capture.h"

struct cpu_choice {
    const char *model; /* the value of QEMU's -cpu; NULL for its default, or for a remote stub */
    bool extended;     /* it has the architecture's `extension` */
};

/*
 * The user's choice comes first, then that of the profile or the case. With neither, a program that
 * was built for the extension gets a CPU that has it. Of a remote CPU only the program tells.
 */
struct cpu_choice choose_cpu(const struct capture_request *request);
