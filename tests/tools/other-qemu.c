/*
 * Stands in for a QEMU with another version of the plugin API. It loads the plugin as QEMU does,
 * says how that went, and runs no guest.
 *
 *   other-qemu TARGET OLDEST NEWEST QEMU_ARGUMENT...
 */
#include <dlfcn.h>
#include <qemu-plugin.h>
#include <stdio.h>

static void load(const char *option, const qemu_info_t *info)
{
    g_auto(GStrv) words = g_strsplit(option + strlen("file="), ",", -1);
    void *plugin = dlopen(words[0], RTLD_LAZY);
    const int *version = dlsym(plugin, "qemu_plugin_version");
    __typeof__(qemu_plugin_install) *install = dlsym(plugin, "qemu_plugin_install");
    if (*version < info->version.min || *version > info->version.cur)
        printf("Could not load plugin: plugin requires API version %d\n", *version);
    else if (install(0, info, 0, NULL) != 0)
        printf("Could not load plugin: qemu_plugin_install returned an error\n");
    else
        printf("loaded a plugin of version %d\n", *version);
}

int main(int argc, char **argv)
{
    qemu_info_t info = {argv[1],
                        {(int)strtol(argv[2], NULL, 10), (int)strtol(argv[3], NULL, 10)},
                        .system_emulation = false};
    for (int i = 4; i < argc; i++) {
        if (g_str_equal(argv[i], "--version"))
            printf("qemu-%s version 99.0\n", argv[1]);
        else if (g_str_equal(argv[i], "-plugin"))
            load(argv[i + 1], &info);
    }
    return 1;
}
