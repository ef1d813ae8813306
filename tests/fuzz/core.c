/* Imports a core file: its notes, and the lists and images in its memory. */
#include "harness/import/core_file.h"
#include "tests/fuzz/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (starts_as_core((struct cursor){.bytes = data, .size = size}))
        import_and_read(data, size);
    return 0;
}
