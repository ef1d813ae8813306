#include "harness/capture/qemu/qemu.h"

#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/process.h"

#include <sys/mman.h>
#include <unistd.h>

#define PATIENCE_SECONDS 30

char *qemu_plugin_option(void)
{
    g_autofree char *plugin = library_path("capture.so");
    GString *option = g_string_new(plugin);
    g_string_replace(option, ",", ",,", 0);
    g_string_prepend(option, "file=");
    g_string_append_printf(option, ",control=%d", FIRST_PASSED_FD);
    return g_string_free(option, false);
}

bool shared_control_open(struct shared_control *shared, const struct arch *arch, GError **error)
{
    size_t size = sizeof(*shared->control);
    shared->fd = memfd_create("control", MFD_CLOEXEC);
    void *memory = ftruncate(shared->fd, (off_t)size) != 0
                       ? MAP_FAILED
                       : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, shared->fd, 0);
    if (memory == MAP_FAILED)
        return fail(error, STATUS_BROKEN_TOOLS, "no shared memory: %s", g_strerror(errno));
    shared->control = memory;
    g_strlcpy(shared->control->arch, arch->name, sizeof(shared->control->arch));
    return true;
}

void shared_control_clear(struct shared_control *shared)
{
    if (shared->control)
        munmap(shared->control, sizeof(*shared->control));
    if (shared->fd > 0)
        close(shared->fd);
}

/* All that it prints, however it ends. */
static char *ask(const char *const *arguments, int passed, GError **error)
{
    g_autofree char *scratch = scratch_directory(error);
    g_autofree char *log = scratch ? g_build_filename(scratch, "log", NULL) : NULL;
    struct process_options options = {.environment = (char *[]){NULL},
                                      .output = log,
                                      .errors_to_output = true,
                                      .passed = {passed}};
    struct process process;
    g_autofree char *text = NULL;
    if (!log || !process_start(&process, arguments, &options, error))
        return NULL;
    process_wait(&process, PATIENCE_SECONDS);
    process_kill(&process);
    return g_file_get_contents(log, &text, NULL, error) ? g_utf8_make_valid(text, -1) : NULL;
}

/* The first match's group, or NULL. */
static char *search(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* QEMU loads its plugins before it finds that /dev/null is no program. */
static struct qemu *probe(const char *path, const struct arch *arch, GError **error)
{
    g_auto(shared_control) shared = {0};
    g_autofree char *option = qemu_plugin_option();
    g_autofree char *banner = ask((const char *[]){path, "--version", NULL}, 0, error);
    if (!banner || !shared_control_open(&shared, arch, error))
        return NULL;
    g_autofree char *target = search("^qemu-(\\S+) version \\S", banner);
    if (!target)
        return fail_null(error, STATUS_BAD_INPUT,
                         "--qemu %s: its --version isn't that of a qemu-user", path);
    g_autofree char *complaint =
        ask((const char *[]){path, "-plugin", option, "/dev/null", NULL}, shared.fd, error);
    if (!complaint)
        return NULL;
    struct qemu qemu = {g_steal_pointer(&target), search("^qemu-\\S+ version (\\S+)", banner),
                        search("(unknown option.*plugin.*|Could not load plugin.*)$", complaint)};
    return g_memdup2(&qemu, sizeof(qemu));
}

const struct qemu *qemu_examine(const char *path, const struct arch *arch, GError **error)
{
    static GMutex lock;
    static GHashTable *known;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!known)
        known = g_hash_table_new(g_str_hash, g_str_equal);
    struct qemu *qemu = g_hash_table_lookup(known, path);
    if (!qemu && (qemu = probe(path, arch, error)))
        g_hash_table_insert(known, g_strdup(path), qemu);
    /* A vendor's name for its target, such as cskyv2, starts with the usual one. */
    const struct arch *named = qemu ? arch_by_name(qemu->target) : NULL;
    if (!qemu || (named ? named == arch : g_str_has_prefix(qemu->target, arch->name)))
        return qemu;
    return fail_null(error, STATUS_BAD_INPUT, "--qemu %s emulates %s, not %s", path, qemu->target,
                     arch->name);
}

/* QEMU makes its CPU before it finds that /dev/null is no program, and ends if it can't. */
bool qemu_check_cpu(const char *path, const char *cpu, GError **error)
{
    g_autofree char *usual = ask((const char *[]){path, "/dev/null", NULL}, 0, error);
    g_autofree char *answer =
        usual ? ask((const char *[]){path, "-cpu", cpu, "/dev/null", NULL}, 0, error) : NULL;
    return answer && (g_str_has_suffix(answer, usual) ||
                      fail(error, STATUS_BAD_INPUT, "--cpu %s: %s", cpu, g_strchomp(answer)));
}
