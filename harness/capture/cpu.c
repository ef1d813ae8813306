#include "harness/capture/cpu.h"

#include "unwind/elf_file.h"

/* QEMU takes the last, with one hyphen or two. */
static const char *model_in(char *const *options)
{
    const char *model = NULL;
    for (char *const *option = options; option && *option; option++)
        if (g_str_equal(*option, "-cpu") || g_str_equal(*option, "--cpu"))
            model = option[1];
    return model;
}

struct cpu_choice choose_cpu(const struct capture_request *request)
{
    const struct extension *extension = request->arch->extension;
    const char *model = request->cpu ? request->cpu : model_in(request->emulator_options);
    if (!extension || model)
        return (struct cpu_choice){model, extension && extension->is_in_cpu(model)};
    g_autoptr(elf_file) program = elf_file_open(request->program, NULL);
    bool extended = program && program->extended;
    return (struct cpu_choice){extended && !request->remote ? extension->cpu : NULL, extended};
}
