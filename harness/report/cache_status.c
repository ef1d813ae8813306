#include "harness/report/cache_status.h"

#include "harness/support/files.h"
#include "harness/support/terminal.h"

#include <gio/gio.h>

static bool print_component(struct tools *tools, const char *component)
{
    bool ready = tools_are_ready(tools, component, NULL);
    const char *version = tools_fact(tools, component, NULL, "version");
    printf("  %-24s ", component);
    print_coloured(ready ? COLOUR_GREEN : COLOUR_YELLOW, ready ? "ready" : "missing");
    if (ready)
        printf("    %s", version ? version : tools_fact(tools, component, NULL, "gcc"));
    printf("\n");
    return ready;
}

static void print_host_packages(const char *label, const char *purpose)
{
    g_autofree char *script = data_path("ci/host-packages.sh"), *missing = NULL;
    const char *arguments[] = {"bash", script, "--missing", purpose, NULL};
    g_autoptr(GSubprocess) process =
        g_subprocess_newv(arguments, G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL);
    printf("  %-24s ", label);
    if (!process || !g_subprocess_communicate_utf8(process, NULL, NULL, &missing, NULL, NULL) ||
        !g_subprocess_get_successful(process)) {
        printf("unknown\n");
    } else if (missing[0]) {
        print_coloured(COLOUR_YELLOW, "missing");
        printf("  %s\n", g_strchomp(g_strdelimit(missing, "\n", ' ')));
    } else {
        print_coloured(COLOUR_GREEN, "ready");
        printf("\n");
    }
}

static guint64 disk_used_by(const char *name)
{
    g_autofree char *link = cache_path(name), *path = realpath(link, NULL);
    g_autoptr(GFile) file = path ? g_file_new_for_path(path) : NULL;
    guint64 size = 0;
    if (file)
        g_file_measure_disk_usage(file, G_FILE_MEASURE_NONE, NULL, NULL, NULL, &size, NULL, NULL,
                                  NULL);
    return size;
}

static void print_size(const char *label, guint64 size, const char *directory)
{
    printf("  %-24s %6.0f MB", label, (double)size / 1e6);
    if (directory && size)
        printf("  in %s/, which can be deleted between runs", directory);
    printf("\n");
}

static void print_disk(void)
{
    static const struct {
        const char *label, *directory;
    } parts[] = {{"downloads", "apt"}, {"build trees", "work"}, {"built cases", "guests"}};
    guint64 total = disk_used_by(NULL), tools = total;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        guint64 size = disk_used_by(parts[i].directory);
        print_size(parts[i].label, size, parts[i].directory);
        tools -= MIN(size, tools);
    }
    print_size("tools", tools, NULL);
    print_size("total", total, NULL);
}

void print_cache_status(struct tools *tools, const GPtrArray *components)
{
    g_autofree char *cache = cache_path(NULL);
    unsigned missing = 0;
    print_coloured(COLOUR_BOLD, "Tools in %s\n", cache);
    for (unsigned i = 0; i < components->len; i++)
        missing += !print_component(tools, components->pdata[i]);
    print_coloured(COLOUR_BOLD, "\nHost packages\n");
    print_host_packages("for building tools", "build");
    print_host_packages("for csky's compiler", "csky");
    print_coloured(COLOUR_BOLD, "\nDisk\n");
    print_disk();
    if (missing)
        printf("\n%u of %u tools are missing. A run sets up those that it needs, and so does "
               "`%s setup`.\n",
               missing, components->len, own_command());
}
