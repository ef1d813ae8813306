#!/usr/bin/env bats
# Which versions of QEMU's plugin API are taken. `make qemu-versions` runs a real newer QEMU.
# shellcheck disable=SC2154 # core.bash sets the variables

load core

# offer OLDEST NEWEST STATUS TEXT: a QEMU that accepts these versions gets this far.
offer() {
    printf '#!/bin/sh\nexec "%s" %s %s %s "$@"\n' "$build/tests/tools/other-qemu" "$arch" "$1" "$2" >qemu
    chmod +x qemu
    refuses "$3" "$4" check tiny --qemu ./qemu --capture plugin
}

@test "the plugin declares a version that the QEMU accepts" {
    build_tiny
    offer 2 4 3 'loaded a plugin of version 4'
    offer 2 6 3 'loaded a plugin of version 4'
    offer 7 7 3 'loaded a plugin of version 7'
}

@test "an API that stepwind doesn't know is refused, whatever it claims to accept" {
    build_tiny
    offer 2 8 2 'its plugin API is version 8, and stepwind knows 4 to 7'
    offer 7 8 2 'its plugin API is version 8'
    offer 8 8 2 "can't load stepwind's plugin"
    offer 2 3 2 "can't load stepwind's plugin"
}
