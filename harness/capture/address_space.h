/* The guest's modules. Each is found, and stored in the recording, when its code is first met. */
#pragma once

#include "harness/capture/guest.h"
#include "harness/capture/store.h"

#include <stdatomic.h>

struct address_space {
    const struct guest *guest;
    struct store *store;
    atomic_uint generation; /* rises with every change */

    GMutex lock;
    GArray *modules;      /* struct module */
    GArray *numbers;      /* struct mapped_file, in step with `modules` */
    GHashTable *nameless; /* pages of code that belong to no module */
    struct elf_file *program;
};

/* One thread's copy of the modules, which it reads with no lock. */
struct module_view {
    unsigned generation;
    GArray *modules, *numbers;
};

void address_space_init(struct address_space *space, const struct guest *guest,
                        struct store *store);
void address_space_clear(struct address_space *space);

/* Adds the module that holds this code, if there is one. Fails only if it can't be stored. */
bool address_space_discover(struct address_space *space, uint64_t address, GError **error);
/* Drops what was in a range that has been unmapped or mapped anew. */
void address_space_forget(struct address_space *space, uint64_t start, uint64_t size);

void module_view_init(struct module_view *view);
void module_view_clear(struct module_view *view);
void module_view_update(struct module_view *view, struct address_space *space);
