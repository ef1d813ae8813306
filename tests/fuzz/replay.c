/* Gives each file to a target once, so that a corpus is a test where there is no clang. */
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        g_autofree char *content = NULL;
        size_t size;
        if (!g_file_get_contents(argv[i], &content, &size, NULL)) {
            g_printerr("can't read %s\n", argv[i]);
            return EXIT_FAILURE;
        }
        /* With no terminator after it, a read past the end is caught. */
        g_autofree uint8_t *data = g_memdup2(content, size);
        LLVMFuzzerTestOneInput(data, size);
    }
    g_print("%s: %d inputs replayed\n", argv[0], argc - 1);
    return argc > 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
