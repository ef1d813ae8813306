#include "harness/command/command.h"
#include "harness/suite/catalogue.h"
#include "harness/support/cleanup.h"
#include "harness/support/files.h"
#include "harness/support/process.h"

#define LIST_NAME "packages.txt"

static char **arch_lists;

static const GOptionEntry entries[] = {
    {"arch", 'a', 0, G_OPTION_ARG_FILENAME_ARRAY, &arch_lists, "The packages' architecture", "A"},
    {0},
};

static bool check_operands(char *const *operands, GError **error)
{
    if (!operands[0] || !operands[1])
        return fail(error, STATUS_BAD_INPUT, "name a new directory, and then the packages");
    for (char *const *name = operands + 1; *name; name++)
        if (!g_regex_match_simple("^[a-z0-9][a-z0-9+.-]+$", *name,
                                  G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
            return fail(error, STATUS_BAD_INPUT, "'%s' is not the name of a Debian package", *name);
    g_autoptr(GDir) directory = g_dir_open(operands[0], 0, NULL);
    bool is_free =
        directory ? !g_dir_read_name(directory) : !g_file_test(operands[0], G_FILE_TEST_EXISTS);
    return is_free ||
           fail(error, STATUS_BAD_INPUT, "%s is there already; name a new directory", operands[0]);
}

/* The script says what went wrong. */
static enum status unpack(const struct arch *arch, const char *draft, char *const *packages,
                          GError **error)
{
    g_autofree char *script = data_path("toolchains/sysroot.sh");
    g_autofree char *list = g_build_filename(draft, LIST_NAME, NULL);
    g_autoptr(GPtrArray) command = arguments_new();
    struct process process;
    arguments_add(command, "bash", script, arch->name, draft, NULL);
    arguments_add_all(command, packages);
    if (!process_start(&process, (const char **)command->pdata,
                       &(struct process_options){.output = list}, error))
        return STATUS_BROKEN_TOOLS;
    process_wait(&process, 0);
    process_kill(&process);
    if (process.status == 0)
        return STATUS_EXPECTED;
    if (WIFEXITED(process.status) && WEXITSTATUS(process.status) == STATUS_BAD_INPUT)
        return STATUS_BAD_INPUT;
    g_set_error(error, STEPWIND_ERROR, STATUS_BROKEN_TOOLS, "the packages could not be unpacked");
    return STATUS_BROKEN_TOOLS;
}

static enum status run(struct invocation *invocation, GError **error)
{
    const GOptionEntry *tables[] = {entries, NULL};
    char **operands;
    if (!parse_options(invocation, tables, &operands, error) || !check_operands(operands, error))
        return STATUS_BAD_INPUT;
    g_autoptr(GPtrArray) arches = choose_architectures(arch_lists, error);
    if (!arches || arches->len != 1)
        return arches && fail(error, STATUS_BAD_INPUT, "choose one architecture with --arch");
    const struct arch *arch = arches->pdata[0];
    g_autofree char *path = g_canonicalize_filename(operands[0], NULL);
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    cleanup_hold();
    bool made = g_mkdtemp_full(draft, 0777);
    int cause = errno;
    if (made)
        cleanup_add_path(draft);
    cleanup_release();
    if (!made)
        return fail(error, STATUS_BAD_INPUT, "can't create %s: %s", operands[0], g_strerror(cause));
    enum status status = unpack(arch, draft, operands + 1, error);
    if (status != STATUS_EXPECTED)
        return status;
    if (rename(draft, path) != 0)
        return fail(error, STATUS_BAD_INPUT, "can't create %s: %s", operands[0], g_strerror(errno));
    printf("%s is ready for --sysroot and audit. Its " LIST_NAME " says what it holds.\n",
           operands[0]);
    return STATUS_EXPECTED;
}

const struct command sysroot_command = {
    "sysroot",
    "--arch A DIR PACKAGE..",
    "Unpack Debian 13's packages for another architecture, with all that they need.\n"
    "It takes no root, and runs nothing of theirs.",
    "  stepwind sysroot --arch riscv64 root gzip\n"
    "  stepwind check root/usr/bin/gzip --sysroot root -- --version\n"
    "  stepwind audit root\n",
    run,
};
