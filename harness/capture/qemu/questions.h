/* What the plugin asks the command. A question is a GVariant "(uv)": its kind, and its content. */
#pragma once

#include <glib.h>

enum question {
    /* This process is now the one that is recorded. "(iu)": its id, and its program's number. */
    ASK_RECORD,
    /* "()" -> "ay": the text of its /proc/PID/maps. */
    ASK_MAPS,
    /* "(ayay)": a path and an image, or one empty -> "(ib)": its number or -1, and is_program. */
    ASK_ADD_FILE,
    /* "u": a file's number -> "(aybayay)": its name, vdso, its image and its packed symbols. */
    ASK_FILE,
    /* What batch_pack() made. */
    ASK_ADD_BATCH,
    /* EXEC_QUESTION -> "(aayaay)": an emulator's arguments and environment; or no arguments. */
    ASK_EXEC,
    /* "i": the process whose exec has failed. */
    ASK_EXEC_FAILED,
};

/*
 * The process; the number of its program; whether it can start an emulator; the directory that the
 * path is relative to; and the path, the arguments and the environment.
 */
#define EXEC_QUESTION "(iub^ay^ay^aay^aay)"

static inline GVariant *variant_of_bytes(GBytes *bytes)
{
    return g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, bytes, true);
}

static inline GBytes *bytes_of_child(GVariant *tuple, size_t index)
{
    g_autoptr(GVariant) child = g_variant_get_child_value(tuple, index);
    /* A copy, since libelf needs its images aligned. */
    return g_bytes_new(g_variant_get_data(child), g_variant_get_size(child));
}
