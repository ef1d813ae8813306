#!/usr/bin/env bash
# Leaves only the finished tools in the cache, before a pipeline saves it. No run may be using it.
#
#   ci/trim-cache.sh
set -euo pipefail
# shellcheck source=toolchains/recipes/stage.sh
source "$(dirname "$(realpath "$0")")/../toolchains/recipes/stage.sh"

# Any cache has this, so a mistaken STEPWIND_CACHE costs nobody their own `work`.
[[ -d $cache/locks ]] || exit 0
rm -rf "$cache"/{apt,work,guests}
