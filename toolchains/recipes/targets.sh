# shellcheck shell=bash
# What outside tools call each architecture.

# describe_target ARCH: sets $triplet, $debian_arch and $qemu_target.
describe_target() {
    case $1 in
    riscv64) set -- riscv64-linux-gnu riscv64 riscv64 ;;
    arm64) set -- aarch64-linux-gnu arm64 aarch64 ;;
    ppc64) set -- powerpc64-linux-gnu ppc64 ppc64 ;;
    ppc64le) set -- powerpc64le-linux-gnu ppc64el ppc64le ;;
    loongarch64) set -- loongarch64-linux-gnu loong64 loongarch64 ;;
    csky) set -- csky-linux-gnuabiv2 csky csky ;;
    *) die "no recipe for the architecture '$1'" ;;
    esac
    triplet=$1 debian_arch=$2 qemu_target=$3
}
