# shellcheck shell=bash
# The kernel's headers for csky, which Debian's linux-libc-dev leaves out.

build_csky_linux() {
    unpack_packaged_source linux-source-6.12 --wildcards --no-wildcards-match-slash \
        '*/'{Makefile,arch/csky,include,scripts,usr}
    # Not headers_install, which needs rsync.
    make -C source -j"$jobs" ARCH=csky headers
    mkdir -p "$out/root/sysroot"
    (cd source && find usr/include -name '*.h' -exec cp --parents -t "$out/root/sysroot" {} +)
}
