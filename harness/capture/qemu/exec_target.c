#include "harness/capture/qemu/exec_target.h"

#include "harness/capture/guest.h"
#include "harness/capture/qemu/qemu.h"
#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/process.h"
#include "harness/support/sysroot.h"
#include "unwind/elf_file.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Linux's limits on a #! line, and on scripts that are interpreters of scripts. */
#define MAX_FIRST_LINE 256
#define MAX_SCRIPTS 5

/*
 * An absolute link in the sysroot may lead to another place in it, as those of Debian's
 * alternatives do. Failing that, it is followed on the host, as QEMU would.
 */
static char *in_sysroot(const char *sysroot, const char *path)
{
    struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
    int root = open(sysroot, O_PATH | O_CLOEXEC);
    if (root < 0)
        return NULL;
    g_autofree char *inside = sysroot_resolve(sysroot, path);
    int fd = (int)syscall(SYS_openat2, root, inside, &how, sizeof(how));
    g_autofree char *name =
        fd < 0 ? sysroot_path(sysroot, path) : g_strdup_printf("/proc/self/fd/%d", fd);
    char *found = realpath(name, NULL);
    if (fd >= 0)
        close(fd);
    close(root);
    return found;
}

static char *absolute(const struct exec_context *context, const char *path)
{
    return path[0] == '/' ? g_strdup(path) : g_build_filename(context->directory, path, NULL);
}

/* The path that leads the command to where this one leads the guest's own process. */
static char *on_host(const struct exec_context *context, const char *path)
{
    g_autofree char *whole = absolute(context, path);
    g_autofree char *own_exe = g_strdup_printf("/proc/%d/exe", context->process);
    if (g_str_equal(whole, "/proc/self/exe") || g_str_equal(whole, own_exe))
        return g_strdup(context->program);
    if (g_str_has_prefix(whole, "/proc/self/"))
        return g_strdup_printf("/proc/%d/%s", context->process, whole + strlen("/proc/self/"));
    if (g_str_has_prefix(whole, "/dev/fd/"))
        return g_strdup_printf("/proc/%d/%s", context->process, whole + strlen("/dev/"));
    return g_steal_pointer(&whole);
}

/* The sysroot comes first, as it does when the guest opens a file. */
static char *locate(const struct exec_context *context, const char *path)
{
    char *found = path[0] == '/' ? in_sysroot(context->sysroot, path) : NULL;
    return found ? found : on_host(context, path);
}

static bool is_runnable(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) && access(path, X_OK) == 0;
}

/* The interpreter and its one argument, if it has one; or NULL if this is no script. */
static GStrv read_interpreter(const char *path)
{
    char line[MAX_FIRST_LINE] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    bool is_script = fgets(line, sizeof(line), file) && g_str_has_prefix(line, "#!");
    (void)fclose(file);
    if (!is_script || !g_strstrip(line + 2)[0])
        return NULL;
    GStrv words = g_strsplit_set(line + 2, " \t", 2);
    if (words[1])
        g_strchug(words[1]);
    return words;
}

/* A file that only a descriptor leads to is copied, since the exec may close that. */
static char *lasting_path(const char *path)
{
    char *real = realpath(path, NULL);
    if (real)
        return real;
    g_autofree char *link = g_file_read_link(path, NULL), *directory = scratch_directory(NULL);
    if (!link || !directory)
        return NULL;
    g_autofree char *name = mapping_file_name(link);
    g_autofree char *copy = g_build_filename(directory, name, NULL);
    return copy_file(path, copy, NULL) && chmod(copy, 0700) == 0 ? g_steal_pointer(&copy) : NULL;
}

static void examine_program(struct exec_target *target, const struct exec_context *context,
                            const char *path)
{
    g_autoptr(elf_file) file = elf_file_open(path, NULL);
    if (!file || file->arch != context->arch)
        return;
    if (!qemu_finds_loader(file, context->sysroot))
        target->kind = EXEC_LACKS_LOADER;
    else if ((target->program = lasting_path(path)))
        target->kind = EXEC_OF_TARGET;
}

void exec_target_find(struct exec_target *target, const struct exec_context *context,
                      const char *path, char *const *arguments)
{
    bool from_descriptor = g_str_has_prefix(context->directory, "/dev/fd/");
    g_autofree char *name = from_descriptor ? absolute(context, path) : g_strdup(path);
    *target = (struct exec_target){EXEC_OF_OTHER, NULL, arguments_new()};
    arguments_add_all(target->arguments, arguments[0] ? arguments : (char *[]){"", NULL});
    for (int scripts = 0; scripts <= MAX_SCRIPTS; scripts++) {
        g_autofree char *found = locate(context, name);
        if (!is_runnable(found))
            return;
        g_auto(GStrv) interpreter = read_interpreter(found);
        if (!interpreter)
            return examine_program(target, context, found);
        g_free(target->arguments->pdata[0]);
        target->arguments->pdata[0] = name;
        for (unsigned i = g_strv_length(interpreter); i-- > 0;)
            g_ptr_array_insert(target->arguments, 0, g_strdup(interpreter[i]));
        name = g_strdup(interpreter[0]);
    }
}

void exec_target_clear(struct exec_target *target)
{
    g_free(target->program);
    g_clear_pointer(&target->arguments, g_ptr_array_unref);
}
