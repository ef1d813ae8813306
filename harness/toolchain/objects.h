/* Objects and archives, which are linked first: their branches and their CFI await relocation. */
#pragma once

#include "harness/toolchain/tools.h"

struct objects {
    const struct arch *arch; /* NULL if none of them is for one of ours */
    GHashTable *names;       /* those that they define, as struct symbol has them */
    bool has_code;
    bool needs_cxx; /* one of them uses a name of C++'s that it doesn't define */
};

/* It is an object or an archive, whatever its name. */
bool is_object_file(const char *path);

/* Reads an object, or the objects in an archive. */
bool objects_read(struct objects *objects, GBytes *image, GError **error);
bool objects_open(struct objects *objects, const char *path, GError **error);
void objects_clear(struct objects *objects);
AUTO_CLEARED(objects, objects_clear)

/* Links them by themselves, with the pinned linker and with no relaxation. */
bool objects_link(const struct objects *objects, struct tools *tools, const char *path,
                  const char *output, GError **error);
