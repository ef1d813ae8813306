#!/bin/sh
# The compiler for QEMU. More than half of the build is the decoders and vector helpers in target/,
# where a traced guest spends next to no time, so they go unoptimised.
case "$*" in
*" -c ../source/target/"*) exec cc "$@" -O0 ;;
*) exec cc "$@" ;;
esac
