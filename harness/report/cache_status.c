#include "harness/report/console.h"

#include "harness/support/files.h"
#include "harness/support/terminal.h"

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
    g_autofree char *missing = missing_host_packages(purpose);
    printf("  %-24s ", label);
    if (!missing) {
        printf("unknown\n");
    } else if (missing[0]) {
        print_coloured(COLOUR_YELLOW, "missing");
        printf("  %s\n", missing);
    } else {
        print_coloured(COLOUR_GREEN, "ready");
        printf("\n");
    }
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
    guint64 total = cache_size(NULL), tools = total;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        guint64 size = cache_size(parts[i].directory);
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
    FOR_EACH (const char, component, components)
        missing += !print_component(tools, component);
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
