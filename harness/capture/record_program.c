#include "harness/capture/record_program.h"

#include "harness/capture/qemu/qemu.h"
#include "harness/support/process.h"

bool request_emulator(struct capture_request *request, const struct guest_tools *tools,
                      GError **error)
{
    const char *version = tools_fact(tools->pinned, "qemu", request->arch, "version");
    request->emulator = tools_fact(tools->pinned, "qemu", request->arch, "program");
    request->source = tools->source;
    if (tools->remote)
        return fail(error, STATUS_BAD_INPUT,
                    "--remote takes the ELF file that the stub is running, not a source or a case");
    if (tools->emulator) {
        const struct qemu *qemu = qemu_examine(tools->emulator, request->arch, error);
        if (!qemu)
            return false;
        if (qemu->refusal && tools->source == CAPTURE_PLUGIN)
            return fail(error, STATUS_BAD_INPUT,
                        "%s can't load stepwind's plugin (%s); --capture gdb uses its gdb stub",
                        tools->emulator, qemu->refusal);
        request->emulator = tools->emulator;
        request->source = qemu->refusal ? CAPTURE_GDB : tools->source;
        request->needs_newest_api = qemu->needs_newest_api;
        version = qemu->version;
    }
    versions_set(&request->head->tools, "qemu", version);
    if (!tools->emulator && tools_fact(tools->pinned, "qemu", request->arch, "port"))
        versions_mark_port(&request->head->tools, "qemu");
    request->cpu = tools->cpu;
    return !tools->cpu || qemu_check_cpu(request->emulator, tools->cpu, error);
}

static bool check_guest(const struct capture_request *request, const struct capture_result *result,
                        GError **error)
{
    if (result->guest_status == 0)
        return true;
    g_autofree char *ending = process_ending(result->guest_status);
    g_autofree char *printed = NULL;
    g_file_get_contents(request->output, &printed, NULL, NULL);
    return fail(error, STATUS_UNEXPECTED, "the guest %s%s%.500s", ending,
                printed && printed[0] ? ": " : "", printed ? g_strchomp(printed) : "");
}

char *record_recipe(const struct recipe *recipe, const struct guest_tools *tools,
                    struct capture_request request, const char *directory, GError **error)
{
    g_autofree char *program = build_guest(recipe, directory, error);
    if (!program)
        return NULL;
    g_autofree char *home = g_path_get_dirname(program), *sysroot = recipe_sysroot(recipe, program);
    g_autofree char *recording = g_build_filename(directory, "recording.swr", NULL);
    g_autofree char *output = g_build_filename(directory, "guest.log", NULL);
    g_auto(head) head = *request.head;
    head.profile = recipe->profile->name;
    head.tools = recipe_tools(recipe);
    versions_set_all(&head.tools, &request.head->tools);
    request.head = &head;
    request.arch = recipe->arch;
    request.program = program;
    request.directory = home;
    request.sysroot = tools->sysroot ? tools->sysroot : sysroot;
    request.recording = recording;
    request.output = output;
    struct capture_result result;
    bool recorded = request_emulator(&request, tools, error) && capture(&request, &result, error) &&
                    check_guest(&request, &result, error);
    return recorded ? g_steal_pointer(&recording) : NULL;
}
