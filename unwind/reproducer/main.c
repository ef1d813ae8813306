/*
 * Has the unwinder in adapter.c walk the snapshot in snapshot.c, and prints each frame beside the
 * true one. The status is 0 if the walk is right, 1 if it is wrong, and 125 if it can't be tried.
 *
 * In a debugger, break at before_culprit(). The library's next step is the one that went wrong.
 */
#include "unwind/reproducer/snapshot.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

/* How many frames are shown beyond the true ones, and how many an earlier walk may have. */
#define SPARE_FRAMES 8
#define MAX_FRAMES (1 << 21)

static const struct snapshot *current;
static size_t depth, faults;

static const uint8_t *load(const char *path, size_t *size)
{
    struct stat status;
    int file = open(path, O_RDONLY);
    void *bytes = file >= 0 && fstat(file, &status) == 0
                      ? mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0)
                      : MAP_FAILED;
    if (bytes == MAP_FAILED) {
        perror(path);
        exit(125);
    }
    close(file);
    *size = status.st_size;
    return bytes;
}

static void load_ranges(struct range *range)
{
    for (size_t size; range->size; range++)
        range->bytes = load(range->file, &size) + range->offset;
}

static void load_program(void)
{
    for (size_t i = 0; i < module_count; i++) {
        modules[i].image = load(module_files[i].image, &modules[i].image_size);
        if (module_files[i].debug_image)
            modules[i].debug_image =
                load(module_files[i].debug_image, &modules[i].debug_image_size);
    }
    load_ranges(segments);
    for (size_t i = 0; i < snapshot_count; i++)
        load_ranges(snapshots[i].stacks);
}

static const uint8_t *find_bytes(const struct range *range, uint64_t address, size_t size)
{
    for (; range->size; range++)
        if (address - range->start < range->size && size <= range->size - (address - range->start))
            return range->bytes + (address - range->start);
    return NULL;
}

static bool read_bytes(const struct sw_walk *walk, uint64_t address, void *buffer, size_t size)
{
    const uint8_t *bytes = find_bytes(current->stacks, address, size);
    (void)walk;
    if (bytes || (bytes = find_bytes(segments, address, size)))
        memcpy(buffer, bytes, size);
    return bytes;
}

static bool read_word(const struct sw_walk *walk, uint64_t address, uint64_t *value)
{
    uint8_t bytes[sizeof(*value)];
    if (!read_bytes(walk, address, bytes, target.word_size))
        return false;
    *value = 0;
    for (int i = 0; i < target.word_size; i++)
        *value = *value << 8 | bytes[target.big_endian ? i : target.word_size - 1 - i];
    return true;
}

#define WRONG(format, ...) (faults++, printf("     WRONG: " format "\n", __VA_ARGS__))

static bool is_in_question(void)
{
    return current == &snapshots[snapshot_count - 1];
}

__attribute__((noinline)) static void before_culprit(void)
{
    __asm__ volatile("");
}

static void check_registers(const uint64_t *registers, uint64_t valid)
{
    for (int i = 0; i < target.register_count; i++) {
        if (!(expected.checked >> i & 1))
            continue;
        if (!(valid >> i & 1))
            WRONG("%s is lost, and should be %#" PRIx64, target.registers[i].name,
                  expected.registers[i]);
        else if (registers[i] != expected.registers[i])
            WRONG("%s is %#" PRIx64 ", and should be %#" PRIx64, target.registers[i].name,
                  registers[i], expected.registers[i]);
    }
}

static void check_frame(const uint64_t *registers, uint64_t valid)
{
    const struct true_frame *truth = depth < expected.depth ? &expected.frames[depth] : NULL;
    bool right = truth && truth->pc == registers[target.pc];
    printf("#%-3zu 0x%" PRIx64 "%s%s\n", depth, registers[target.pc], right ? " " : "",
           right ? truth->place : "");
    if (truth && !right)
        WRONG("it should be 0x%" PRIx64 " %s", truth->pc, truth->place);
    else if (depth == expected.depth && expected.ends)
        WRONG("the stack ends at #%zu", depth - 1);
    else if (depth == expected.level)
        check_registers(registers, valid);
    if (depth == culprit)
        before_culprit();
}

static bool report(const struct sw_walk *walk, const uint64_t *registers, uint64_t valid)
{
    (void)walk;
    if (!(valid >> target.pc & 1))
        return false;
    if (is_in_question())
        check_frame(registers, valid);
    return ++depth <
           (is_in_question() && expected.depth ? expected.depth + SPARE_FRAMES : MAX_FRAMES);
}

static void mark(const struct sw_walk *walk, unsigned kinds, bool is_one)
{
    static const char *const names[] = {"", "a signal trampoline", "an interrupted frame",
                                        "a signal trampoline or an interrupted frame"};
    (void)walk;
    if (is_in_question() && expected.marked && depth - 1 == expected.level &&
        is_one != !!(kinds & expected.kinds))
        WRONG("it is %staken for %s", is_one ? "" : "not ", names[kinds & 3]);
}

static void check_ending(enum sw_end end)
{
    const char *how = end == SW_END_OUTERMOST ? "as if that were all" : "with an error";
    if (depth < expected.depth)
        WRONG("the walk ends %s, before 0x%" PRIx64 " %s", how, expected.frames[depth].pc,
              expected.frames[depth].place);
    else if (depth == expected.depth && expected.ends && end != SW_END_OUTERMOST)
        WRONG("the walk ends %s, though it is complete", how);
}

static void give_up(int signal)
{
    const char *text = signal == SIGVTALRM ? "     WRONG: the unwinder hangs\n"
                                           : "     WRONG: the unwinder crashes\n";
    _exit(write(STDOUT_FILENO, text, strlen(text)) < 0 ? 125 : 1);
}

static void watch_for_faults(void)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGVTALRM};
    for (size_t i = 0; i < sizeof(signals) / sizeof(*signals); i++)
        (void)signal(signals[i], give_up);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = timeout_seconds}, NULL);
}

int main(void)
{
    enum sw_end end = SW_END_ERROR;
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    load_program();
    watch_for_faults();
    void *state = stepwind_unwinder.create(&target, modules, module_count);
    for (current = snapshots; state && current < snapshots + snapshot_count; current++) {
        struct sw_walk walk = {current->registers, current->valid, read_bytes,
                               read_word,          report,         .mark = mark};
        depth = 0;
        end = stepwind_unwinder.walk(state, &walk);
    }
    check_ending(end);
    puts(faults           ? "The walk is wrong."
         : expected.depth ? "The walk is right."
                          : "The true chain isn't known.");
    return faults > 0;
}
