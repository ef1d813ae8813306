/* What a qemu-user can do, and how it is given the plugin. */
#pragma once

#include "arch/arch.h"
#include "harness/capture/settings.h"
#include "unwind/error.h"

struct qemu {
    char *target; /* as in qemu-TARGET */
    char *version;
    char *refusal; /* why it can't load the plugin, or NULL */
};

/* Runs it once to find out, and keeps the answer. Fails unless it emulates this architecture. */
const struct qemu *qemu_examine(const char *path, const struct arch *arch, GError **error);

/* Fails with QEMU's own words if it refuses this value of -cpu. */
bool qemu_check_cpu(const char *path, const char *cpu, GError **error);

/* The value of -plugin. The control's descriptor must be the first that is passed. */
char *qemu_plugin_option(void);

struct shared_control {
    int fd;
    struct capture_control *control;
};

bool shared_control_open(struct shared_control *shared, const struct arch *arch, GError **error);
void shared_control_clear(struct shared_control *shared);
AUTO_CLEARED(shared_control, shared_control_clear)
