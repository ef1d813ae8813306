#!/usr/bin/env bash
# Makes fixtures/kernel again: boots Debian's kernel under qemu-system, with no network and no disk,
# runs Debian's perf on a program of ours, and lets that program dump core.
#
#   ci/kernel-fixtures.sh [arm64|riscv64|ppc64le]...
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

die() {
    echo "kernel-fixtures: $*" >&2
    exit 3
}

fact() { ci/setup.sh "$1" | sed -n "s/^$2=//p"; }

# Sets $machine, $console and $flags.
describe_machine() {
    flags=()
    case $1 in
    arm64)
        machine=(qemu-system-aarch64 -M virt -cpu "max,pauth-impdef=on,sve=off") console=ttyAMA0
        flags=(-mbranch-protection=pac-ret)
        ;;
    riscv64) machine=(qemu-system-riscv64 -M virt) console=ttyS0 flags=(-mno-relax) ;;
    ppc64le) machine=(qemu-system-ppc64 -M pseries -cpu power9) console=hvc0 ;;
    *) die "Debian has no kernel for '$1'" ;;
    esac
    command -v "${machine[0]}" cpio >/dev/null ||
        die "install qemu-system-arm, qemu-system-misc, qemu-system-ppc and cpio"
}

make_initramfs() {
    local tree=$scratch/tree cc root
    cc=$(fact "gcc:$1" bin)/cc
    rm -rf "$tree"
    root=$(fact "kernel:$1" root)
    cp -a "$root" "$tree"
    install ci/kernel/init "$tree/init"
    "$cc" -O2 -static -nostdlib -ffreestanding -fno-omit-frame-pointer -fno-stack-protector \
        -fasynchronous-unwind-tables -Wl,--build-id,--eh-frame-hdr,-z,norelro "${flags[@]}" \
        -Itargets/include ci/kernel/guest.c -o "$tree/guest"
    "$cc" -O2 -shared -fPIC ci/kernel/keep-user-chain.c -o "$tree/keep-user-chain.so"
    (cd "$tree" && find . | cpio --quiet -o -H newc -R 0:0) >"$scratch/initramfs"
}

boot() {
    timeout 1800 "${machine[@]}" -m 1G -nodefaults -nic none -display none -no-reboot \
        -serial "file:$scratch/console" -kernel "$(fact "kernel:$1" image)" \
        -initrd "$scratch/initramfs" -append "console=$console quiet panic=-1" </dev/null
    tr -d '\r' <"$scratch/console" >"$scratch/log"
    sed '/^BEGIN-FILES/,$d' "$scratch/log" | tail -n 40 >&2
    grep -q ^END-FILES "$scratch/log" || die "$1: the machine stopped early"
}

keep_files() {
    local out=$scratch/$1 name
    mkdir "$out"
    sed -n '/^BEGIN-FILES/,/^END-FILES/p' "$scratch/log" | grep -E '^[A-Za-z0-9+/=]+$' |
        base64 -d | tar -xz --no-same-owner -C "$out"
    chmod -R a+r "$out"
    xz -9 "$out/core" "$out"/*.script
    for name in dwarf fp pipe; do
        ln -s root "$out/$name.data.root"
    done
    fact "kernel:$1" version >"$out/version"
    mkdir -p fixtures/kernel
    rm -rf "fixtures/kernel/$1"
    mv "$out" fixtures/kernel
}

(($#)) || set -- arm64 riscv64 ppc64le
for arch in "$@"; do
    describe_machine "$arch"
    make_initramfs "$arch"
    boot "$arch"
    keep_files "$arch"
done
