#include "harness/capture/qemu/command_line.h"

#include "harness/capture/cpu.h"
#include "harness/capture/limits.h"
#include "harness/support/process.h"

bool acts_on_emulator(const char *setting)
{
    return g_str_has_prefix(setting, "LD_") || g_str_has_prefix(setting, "QEMU_");
}

/*
 * -E splits at commas, so such settings have to pass through the emulator's own environment. So
 * does a host's, as far as it can, since every user may read a command line.
 */
static bool is_inherited(const struct capture_request *request, const char *setting)
{
    return strchr(setting, ',') || (request->as_test && !acts_on_emulator(setting));
}

/* Nothing of the host reaches the guest: not its limits, nor its random addresses. */
GPtrArray *qemu_command(const struct capture_request *request, const char *program,
                        const char *name, const char *option, const char *value)
{
    GPtrArray *command = arguments_new();
    arguments_add(command, request->emulator, "-seed", GUEST_SEED, "-s",
                  G_STRINGIFY(GUEST_STACK_BYTES), "-0", name, NULL);
    if (request->arch->word_size == 8)
        arguments_add(command, "-R", "64G", NULL);
    if (request->emulator_root)
        arguments_add(command, "-L", request->emulator_root, NULL);
    for (char *const *setting = request->environment; setting && *setting; setting++)
        if (!is_inherited(request, *setting))
            arguments_add(command, "-E", *setting, NULL);
    arguments_add_all(command, request->emulator_options);
    const char *cpu = choose_cpu(request).model;
    if (cpu)
        arguments_add(command, "-cpu", cpu, NULL);
    arguments_add(command, option, value, program, NULL);
    arguments_add_all(command, request->arguments);
    return command;
}

GStrv qemu_environment(const struct capture_request *request)
{
    g_autoptr(GStrvBuilder) inherited = g_strv_builder_new();
    for (char *const *setting = request->environment; setting && *setting; setting++)
        if (is_inherited(request, *setting))
            g_strv_builder_add(inherited, *setting);
    return g_strv_builder_end(inherited);
}
