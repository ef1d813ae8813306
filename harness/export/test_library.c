/*
 * The test of a library on the host. It is the column's own adapter, with unwind/reproducer/main.c
 * in place of the worker, so the library is asked just what it was asked when it was judged.
 */
#include "harness/export/test_parts.h"

#define FILES_USAGE                                                                  \
    "\nsnapshot.c has the registers and the true frames, and files/ the stack and\n" \
    "the binaries. main.c compares the walk with those frames.\n"

bool write_test_program(const struct test *test, const struct excerpt *excerpt, const char *script,
                        const char *directory, GError **error)
{
    return copy_test_source("unwind/reproducer/main.c", directory, "main.c", error) &&
           copy_test_source("unwind/reproducer/snapshot.h", directory, "snapshot.h", error) &&
           copy_test_source("unwind/unwinder.h", directory, "unwinder.h", error) &&
           copy_test_source(script, directory, "run.sh", error) &&
           write_snapshot_source(test, excerpt, directory, error);
}

static bool write_for_own(const struct test *test, const struct excerpt *excerpt,
                          const char *directory, GError **error)
{
    return write_test_program(test, excerpt, "unwind/reproducer/own.sh", directory, error);
}

const struct test_form own_test_form = {write_for_own, "    ./run.sh UNWINDER.so\n" FILES_USAGE};

static bool write_for_libdw(const struct test *test, const struct excerpt *excerpt,
                            const char *directory, GError **error)
{
    return write_test_program(test, excerpt, "unwind/reproducer/libdw.sh", directory, error) &&
           copy_test_source("unwind/libdw.c", directory, "adapter.c", error) &&
           copy_test_source("unwind/compressed.h", directory, "compressed.h", error);
}

const struct test_form libdw_test_form = {
    write_for_libdw,
    "    ./run.sh        with the system's libdw\n"
    "    ./run.sh DIR    with elfutils' build tree, or an installation prefix\n" FILES_USAGE
    "adapter.c has every call of libdw.\n"};

static bool write_for_libunwind(const struct test *test, const struct excerpt *excerpt,
                                const char *directory, GError **error)
{
    struct tools *tools = test->options->tools;
    const struct arch *arch = test->position->reader->arch;
    g_autofree char *settings = g_strdup_printf("name=%s\nmakefile=%s\noptions=(%s)\nflags=(%s)\n",
                                                tools_fact(tools, "libunwind", arch, "name"),
                                                tools_fact(tools, "libunwind", arch, "makefile"),
                                                tools_fact(tools, "libunwind", arch, "options"),
                                                tools_fact(tools, "libunwind", arch, "flags"));
    return write_test_program(test, excerpt, "unwind/reproducer/libunwind.sh", directory, error) &&
           copy_test_source("unwind/reproducer/tree.sh", directory, "tree.sh", error) &&
           copy_test_source("unwind/libunwind.c", directory, "adapter.c", error) &&
           copy_test_tree(tools_fact(tools, "libunwind", arch, "overlay"), directory, "overlay",
                          error) &&
           write_test_file(directory, "settings.sh", settings, strlen(settings), error);
}

const struct test_form libunwind_test_form = {
    write_for_libunwind,
    "    ./run.sh DIR [CONFIGURE_OPTION...]\n\n"
    "DIR is libunwind's source tree. It is built here, for remote unwinding, so\n"
    "any 64-bit Linux machine with autotools will do.\n" FILES_USAGE
    "adapter.c has every call of libunwind.\n"};
