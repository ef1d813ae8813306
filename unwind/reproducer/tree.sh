# shellcheck shell=bash

# describe_build DIR OPTION...: all that configuring depends on, and which sources there are.
describe_build() {
    printf '%s\n' "$@" "${CFLAGS:-}"
    find "$1"/{include,src} -name '*.[chS]' | sort
    find "$1"/{configure.ac,include,src} \( -name '*.a[cm]' -o -name '*.h.in' \) -exec cksum {} + | sort
}

# configure_tree DIR OPTION...: configures libunwind/build, unless that has been done.
# libunwind/source has links to DIR's files, but not to what a build in DIR has left there.
configure_tree() {
    local template description
    [[ -e $1/include/libunwind.h.in ]] || { echo "$1 is not libunwind's source" >&2 && exit 125; }
    description=$(describe_build "$@")
    [[ ! -e libunwind/build/Makefile || $(<libunwind/description) != "$description" ]] || return 0
    rm -rf libunwind
    mkdir -p libunwind/{source/m4,build}
    echo "$description" >libunwind/description
    cp -Rs "$1"/{configure.ac,Makefile.am,doc,include,src,tests} libunwind/source
    [[ ! -e $1/acinclude.m4 ]] || cp "$1/acinclude.m4" libunwind/source
    find libunwind/source -name '*.in' | while IFS= read -r template; do
        rm -f "${template%.in}"
    done
    find libunwind/source \( -name Makefile.in -o -name config.h.in -o -name '*.l[ao]' \
        -o -name '*.o' -o -name .dirstamp -o -name stamp-h1 \) -delete
    (cd libunwind/source && AUTOMAKE='automake --foreign' autoreconf -i -W none) \
        >libunwind/configure.log 2>&1 &&
        (cd libunwind/build && ../source/configure CFLAGS="${CFLAGS:--Og -g}" CXX=no \
            --disable-{tests,documentation,shared,minidebuginfo,zlibdebuginfo} "${@:2}") \
            >>libunwind/configure.log 2>&1 && return
    tail libunwind/configure.log >&2
    exit 125
}
