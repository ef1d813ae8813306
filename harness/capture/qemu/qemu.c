#include "harness/capture/qemu/qemu.h"

#include "harness/capture/qemu/plugin_option.h"
#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/process.h"
#include "harness/support/sysroot.h"

#include <unistd.h>

#define PATIENCE_SECONDS 30

char *qemu_plugin_option(bool needs_newest_api)
{
    g_autofree char *plugin = library_path("capture.so");
    GString *option = g_string_new(plugin);
    g_string_replace(option, ",", ",,", 0);
    g_string_prepend(option, "file=");
    g_string_append_printf(option, API_OPTION "%d", needs_newest_api ? NEWEST_API : OLDEST_API);
    return g_string_free(option, false);
}

bool qemu_finds_loader(const struct elf_file *program, const char *sysroot)
{
    const char *loader = program->interpreter;
    g_autofree char *inside = loader ? sysroot_path(sysroot, loader) : NULL;
    return !loader || access(inside, R_OK) == 0 || access(loader, R_OK) == 0;
}

/* All that it prints, however it ends. */
static char *ask(const char *const *arguments, GError **error)
{
    g_autofree char *scratch = scratch_directory(error);
    g_autofree char *log = scratch ? g_build_filename(scratch, "log", NULL) : NULL;
    struct process_options options = {
        .environment = (char *[]){NULL}, .output = log, .errors_to_output = true};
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
static bool try_plugin(struct qemu *qemu, const char *path, GError **error)
{
    g_autofree char *option = qemu_plugin_option(qemu->needs_newest_api);
    g_autofree char *complaint =
        ask((const char *[]){path, "-plugin", option, "/dev/null", NULL}, error);
    if (!complaint)
        return false;
    if (!qemu->needs_newest_api && strstr(complaint, "requires API version")) {
        qemu->needs_newest_api = true;
        return try_plugin(qemu, path, error);
    }
    qemu->refusal =
        search("(" UNKNOWN_API ".*|unknown option.*plugin.*|Could not load plugin.*)$", complaint);
    return true;
}

static struct qemu *probe(const char *path, GError **error)
{
    g_autofree char *banner = ask((const char *[]){path, "--version", NULL}, error);
    if (!banner)
        return NULL;
    g_autofree char *target = search("^qemu-(?:\\S+-)?(\\S+) version \\S", banner);
    if (!target)
        return fail_null(error, STATUS_BAD_INPUT,
                         "--qemu %s: its --version isn't that of a qemu-user", path);
    struct qemu qemu = {0};
    if (!try_plugin(&qemu, path, error))
        return NULL;
    qemu.target = g_steal_pointer(&target);
    qemu.version = search("^qemu-\\S+ version (\\S+)", banner);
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
    if (!qemu && (qemu = probe(path, error)))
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
    g_autofree char *usual = ask((const char *[]){path, "/dev/null", NULL}, error);
    g_autofree char *answer =
        usual ? ask((const char *[]){path, "-cpu", cpu, "/dev/null", NULL}, error) : NULL;
    return answer && (g_str_has_suffix(answer, usual) ||
                      fail(error, STATUS_BAD_INPUT, "--cpu %s: %s", cpu, g_strchomp(answer)));
}
