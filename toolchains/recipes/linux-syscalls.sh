# shellcheck shell=bash
# The parts of Linux's source that declare system calls, for toolchains/syscall-table/generate.sh.

unpack_linux_syscalls() {
    unpack_packaged_source linux-source-6.12 --wildcards --no-wildcards-match-slash \
        '*/'{block,fs,io_uring,ipc,kernel,mm,security,net/socket.c,scripts/syscall.tbl} \
        '*/'{drivers/char/random.c,drivers/pci/syscall.c} \
        '*/arch/'{arm64,csky,loongarch,powerpc,riscv}
    cd source || return
    grep -rlZ --include='*.c' '^SYSCALL_DEFINE' . | xargs -0 cp --parents -t "$out" \
        scripts/syscall.tbl arch/powerpc/kernel/syscalls/syscall.tbl arch/*/Kconfig
}

setup_linux_syscalls() {
    stage linux-syscalls "$(digest -- toolchains/recipes/linux-syscalls.sh)" \
        "unpacking Linux's system calls" unpack_linux_syscalls
    report source "$staged"
    report version "$(<"$staged/version")"
}
