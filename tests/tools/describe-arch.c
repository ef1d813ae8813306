/*
 * Prints an architecture's numbers, for tests to hold against other people's.
 *
 *   describe-arch ARCH       one fact a line
 *   describe-arch ARCH ELF   also the architecture of that file, and libdw's register names
 */
#include "arch/arch.h"

#include <elfutils/libdwfl.h>
#include <stdio.h>

static void print_registers(const struct arch *arch)
{
    for (int i = 0; i < arch->register_count; i++) {
        const struct arch_register *entry = &arch->registers[i];
        printf("register %s %s %s %d %d %d %d %s\n", entry->name, entry->gdb_name ?: "-",
               entry->perf_name ?: "-", entry->perf, entry->dwarf, entry->libunwind,
               arch_signal_slot(arch, i), arch->callee_saved & REGISTER_BIT(i) ? "saved" : "-");
    }
    printf("role pc %d\nrole sp %d\nrole fp %d\nrole link %d\n", arch_signal_slot(arch, arch->pc),
           arch_signal_slot(arch, arch->sp), arch_signal_slot(arch, arch->fp),
           arch_signal_slot(arch, arch->link));
    printf("sampled_registers %d\n", arch->perf_register_count);
}

static void print_kernel_interface(const struct arch *arch)
{
    const struct signal_frame *frame = &arch->signal_frame;
    const struct syscall_abi *abi = &arch->syscall;
    printf("frame ucontext %d\nframe minimum_size %d\n", frame->ucontext, frame->minimum_size);
    printf("frame info_pointer %d\nframe info %d\nframe walked_size %d\n", frame->info_pointer,
           frame->info, frame->walked_size);
    printf("syscall rt_sigreturn %d\nsyscall execve %d\nsyscall execveat %d\n", abi->rt_sigreturn,
           abi->execve, abi->execveat);
    printf("syscall %s %d\nsyscall munmap %d\nsyscall mremap %d\n",
           arch->word_size == 4 ? "mmap2" : "mmap", abi->mmap, abi->munmap, abi->mremap);
}

static int print_libdw_name(void *argument, int number, const char *set, const char *prefix,
                            const char *name, int bits, int type)
{
    (void)argument, (void)set, (void)prefix, (void)bits, (void)type;
    printf("libdw %d %s\n", number, name);
    return 0;
}

static int print_file(const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    Dwfl *dwfl = dwfl_begin(&callbacks);
    Dwfl_Module *module = dwfl_report_offline(dwfl, path, path, -1);
    GElf_Addr bias;
    GElf_Ehdr header;
    if (!module || !gelf_getehdr(dwfl_module_getelf(module, &bias), &header)) {
        (void)fprintf(stderr, "describe-arch: %s: %s\n", path, dwfl_errmsg(-1));
        return 2;
    }
    const struct arch *arch =
        arch_by_elf(header.e_machine, header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4,
                    header.e_ident[EI_DATA] == ELFDATA2MSB);
    const char *refusal = arch && arch->refuse_flags ? arch->refuse_flags(header.e_flags) : NULL;
    printf("file %s\n", refusal ?: arch ? arch->name : "unknown");
    int status = dwfl_module_register_names(module, print_libdw_name, NULL);
    dwfl_end(dwfl);
    return status ? 3 : 0;
}

int main(int argc, char **argv)
{
    const struct arch *arch = argc > 1 ? arch_by_name(argv[1]) : NULL;
    if (!arch || argc > 3) {
        (void)fputs("usage: describe-arch ARCH [ELF]\n", stderr);
        return 2;
    }
    print_registers(arch);
    print_kernel_interface(arch);
    return argc == 3 ? print_file(argv[2]) : 0;
}
