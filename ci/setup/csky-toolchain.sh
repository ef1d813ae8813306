# shellcheck shell=bash
# The csky toolchain, which no distribution has.

setup_csky_toolchain() { die "the csky toolchain has no recipe yet"; }
