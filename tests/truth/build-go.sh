#!/usr/bin/env bash
# Builds a Go program for a target, with Debian's Go.
#
#   tests/truth/build-go.sh ARCH SOURCE OUTPUT
set -euo pipefail
facts=$("$(dirname "$0")/../../ci/setup.sh" go)
fact() { sed -n "s/^$1=//p" <<<"$facts"; }

env -i GOROOT="$(fact root)" GOCACHE="$(fact build_cache)" GOPATH="$(fact build_cache)/path" \
    TMPDIR="${TMPDIR:-/tmp}" GOTOOLCHAIN=local GOPROXY=off CGO_ENABLED=0 \
    GOARCH="${1/loongarch/loong}" "$(fact root)/bin/go" build -trimpath -o "$3" "$2"
