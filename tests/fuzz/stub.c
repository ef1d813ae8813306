/*
 * Captures a program from a gdb stub that may say anything.
 *
 * An input is an ELF file, the marker, and all that the stub sends. record-stub.sh makes them from
 * real conversations. The mutator changes only the stub's part, and mostly mends its checksums.
 */
#include "harness/capture/gdb/source.h"
#include "harness/recording/writer.h"
#include "tests/fuzz/fuzz.h"
#include "unwind/elf_file.h"

#include <sys/mman.h>
#include <unistd.h>

#define MARKER "\nthe stub says:\n"
#define MAX_CHANGED_SIZE 4096

/* Where the stub's part starts, or 0. */
static size_t find_replies(const uint8_t *data, size_t size)
{
    const uint8_t *marker = size ? memmem(data, size, MARKER, strlen(MARKER)) : NULL;
    return marker ? marker - data + strlen(MARKER) : 0;
}

static int file_holding(const uint8_t *data, size_t size, char path[PATH_MAX])
{
    int fd = memfd_create("fuzz", 0);
    g_assert_cmpint(pwrite(fd, data, size, 0), ==, (ssize_t)size);
    g_snprintf(path, PATH_MAX, "/proc/self/fd/%d", fd);
    return fd;
}

/* The stub is a file and not a socket, so requests go nowhere and it has no process to signal. */
static void converse(const struct arch *arch, const uint8_t *replies, size_t size,
                     struct capture_settings *settings)
{
    char path[PATH_MAX];
    struct remote remote;
    struct capture_outcome outcome = {0};
    g_auto(file_store) store = {0};
    int recording = file_holding(replies, 0, settings->recording);
    g_assert_true(recording_create(settings->recording, arch, &(struct head){0}, NULL));
    file_store_init(&store, arch, settings);
    if (remote_open(&remote, file_holding(replies, size, path), arch, 0, false)) {
        g_free(remote_kernel_release(&remote));
        stub_capture_run(&remote, settings, &store.store, &outcome, false);
        g_assert_true(outcome.finished || remote_failed(&remote));
    }
    g_assert_true(!remote_failed(&remote) || remote.connection.error->domain == STEPWIND_ERROR);
    remote_clear(&remote);
    close(recording);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct capture_settings settings = {.sysroot = "/dev/null", .stride = 1};
    size_t start = find_replies(data, size);
    int fd = file_holding(data, start, settings.program);
    g_autoptr(elf_file) program = elf_file_open(settings.program, NULL);
    if (program)
        converse(program->arch, data + start, size - start, &settings);
    close(fd);
    return 0;
}

static void mend_checksums(uint8_t *data, size_t size)
{
    uint8_t sum = 0;
    for (size_t i = 0; i + 2 < size; i++) {
        if (data[i] == '#') {
            data[i + 1] = "0123456789abcdef"[sum >> 4];
            data[i + 2] = "0123456789abcdef"[sum & 15];
        }
        sum = data[i] == '$' ? 0 : sum + data[i];
    }
}

/* Each packet is as likely as any other, since the short ones decide the most. */
static size_t choose_payload(const uint8_t *data, size_t start, size_t size, GRand *random)
{
    size_t chosen = start;
    for (size_t i = start, seen = 0; i < size; i++)
        if (data[i] == '$' && g_rand_int_range(random, 0, (int)++seen) == 0)
            chosen = i + 1;
    return chosen;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    int choice = g_rand_int_range(random, 0, 16);
    size_t start = find_replies(data, size), from = choose_payload(data, start, size, random);
    const uint8_t *end = memchr(data + from, '#', size - from);
    size_t length = end ? (size_t)(end - data) - from : 0, rest = size - from - length;
    if (choice < 3 || !length || length > MAX_CHANGED_SIZE) {
        size = start + LLVMFuzzerMutate(data + start, size - start, room - start);
    } else if (choice < 9) {
        for (int count = g_rand_int_range(random, 1, 4); count--;)
            data[from + g_rand_int_range(random, 0, (int)length)] =
                "0123456789abcdef"[g_rand_int_range(random, 0, 16)];
    } else {
        uint8_t changed[MAX_CHANGED_SIZE];
        memcpy(changed, data + from, length);
        length = LLVMFuzzerMutate(changed, length, MIN(sizeof(changed), room - from - rest));
        memmove(data + from + length, end, rest);
        memcpy(data + from, changed, length);
        size = from + length + rest;
    }
    if (choice)
        mend_checksums(data + start, size - start);
    return size;
}
