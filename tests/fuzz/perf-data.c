/* Imports perf.data. */
#include "harness/import/perf_file.h"
#include "tests/fuzz/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (starts_as_perf((struct cursor){.bytes = data, .size = size}))
        import_and_read(data, size);
    return 0;
}
