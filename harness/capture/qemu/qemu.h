/* What a qemu-user can do, and how it is given the plugin. */
#pragma once

#include "unwind/elf_file.h"

struct qemu {
    char *target; /* as in qemu-TARGET */
    char *version;
    char *refusal; /* why it can't load the plugin, or NULL */
    bool needs_newest_api;
};

/* Runs it once to find out, and keeps the answer. Fails unless it emulates this architecture. */
const struct qemu *qemu_examine(const char *path, const struct arch *arch, GError **error);

/* Fails with QEMU's own words if it refuses this value of -cpu. */
bool qemu_check_cpu(const char *path, const char *cpu, GError **error);

/* Says that the program needs no loader, or that QEMU would find it. `sysroot` may be NULL. */
bool qemu_finds_loader(const struct elf_file *program, const char *sysroot);

/* The value of -plugin, as plugin_option.h describes it, up to the channel. */
char *qemu_plugin_option(bool needs_newest_api);
