/* What the files that write a test share. */
#pragma once

#include "harness/export/excerpt.h"
#include "harness/export/test.h"

/* What differs between the tests of one unwinder and another's. */
struct test_form {
    /* Writes all but the README. The excerpt ends with the test's snapshot. */
    bool (*write)(const struct test *test, const struct excerpt *excerpt, const char *directory,
                  GError **error);
    const char *usage; /* lines for the README */
};

/* test_library.c */

extern const struct test_form libdw_test_form, libunwind_test_form, own_test_form;

/* Writes main.c and what it needs, but for an adapter. `script` is the source of run.sh. */
bool write_test_program(const struct test *test, const struct excerpt *excerpt, const char *script,
                        const char *directory, GError **error);

/* test_perf.c and test_in_process.c */

extern const struct test_form perf_test_form, in_process_test_form;

/* test_expectation.c */

/* Says that the walk must end cleanly after the true frames. */
bool expects_ending(const struct test *test);
/* How many true frames the walk must give. */
size_t expected_depth(const struct test *test);
/* "qsort_r+0x54 (libc.so.6)" */
char *true_place(const struct replay *replay, size_t level);
/* Defines `expected` and `culprit`, as unwind/reproducer/snapshot.h declares them. */
void append_expectation(GString *source, const struct test *test);

/* test_snapshot.c */

/* Writes snapshot.c, and in files/ the modules and the stacks that it names. */
bool write_snapshot_source(const struct test *test, const struct excerpt *excerpt,
                           const char *directory, GError **error);
/* Appends any bytes as a string of C. */
void append_c_string(GString *source, const char *text);
/* Appends an initialiser of these registers, by index. */
void append_registers(GString *source, const struct arch *arch, const uint64_t *values,
                      uint64_t which);

/* test_files.c */

/* Writes DIRECTORY/NAME, with any directories that NAME has in it. */
bool write_test_file(const char *directory, const char *name, const void *bytes, size_t size,
                     GError **error);
/* Copies one of stepwind's sources as NAME. It then finds the headers that it includes beside it.
 */
bool copy_test_source(const char *source, const char *directory, const char *name, GError **error);
/* Copies the text files under a directory, but for hidden ones, into DIRECTORY/NAME. */
bool copy_test_tree(const char *tree, const char *directory, const char *name, GError **error);
