/*
 * Copies a recording, with another profile in its HEAD. `check` knows none for a ready program.
 *
 *   set-profile PROFILE FROM TO
 */
#include "harness/recording/reader.h"
#include "harness/recording/writer.h"

#include <stdio.h>

#define FIRST_CHUNK (RECORDING_MAGIC_SIZE + sizeof(uint32_t))

static bool append_all_but_head(const char *from, const char *to)
{
    g_autofree char *bytes = NULL;
    size_t size;
    uint32_t stored;
    if (!g_file_get_contents(from, &bytes, &size, NULL))
        return false;
    memcpy(&stored, bytes + FIRST_CHUNK + offsetof(struct chunk_header, stored_size),
           sizeof(stored));
    size_t rest = FIRST_CHUNK + CHUNK_HEADER_SIZE + stored;
    FILE *file = fopen(to, "abe");
    bool written = file && fwrite(bytes + rest, size - rest, 1, file) == 1;
    return file && fclose(file) == 0 && written;
}

int main(int count, char **words)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(reader) reader = count == 4 ? reader_open(words[2], &error) : NULL;
    if (reader)
        reader->head.profile = words[1];
    if (reader && recording_create(words[3], reader->arch, &reader->head, &error) &&
        append_all_but_head(words[2], words[3]))
        return 0;
    g_printerr("set-profile: %s\n", error ? error->message : "can't copy the recording");
    return 2;
}
