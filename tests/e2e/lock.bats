#!/usr/bin/env bats
# The lock file, with toy recipes and a Debian mirror that is a folder.

bats_require_minimum_version 1.5.0

# package NAME VERSION [DEPENDS] [ARCH]: adds a package to ./pool. Its one file holds its version.
package() {
    local arch=${4:-all}
    rm -rf tree
    mkdir -p tree/DEBIAN pool
    chmod 755 tree/DEBIAN
    echo "$2" >"tree/$1"
    printf '%s\n' "Package: $1" "Version: $2" "Architecture: $arch" 'Maintainer: none' \
        ${3:+"Depends: $3"} 'Description: a toy' >tree/DEBIAN/control
    dpkg-deb -Znone -b tree "pool/$1_${2#*:}_$arch.deb" >/dev/null
}

# source_package NAME UPSTREAM_VERSION
source_package() {
    mkdir -p "sources/$1-$2" pool
    echo "$2" >"sources/$1-$2/version"
    tar -czf "pool/$1_$2.orig.tar.gz" -C sources "$1-$2"
}

checksum() { echo "$(sha256sum <"$1" | cut -d ' ' -f 1) $(stat -c %s "$1")"; }

list_binaries() {
    local file sum size
    for file in pool/*.deb; do
        read -r sum size < <(checksum "$file")
        dpkg-deb -f "$file"
        printf 'Filename: %s\nSize: %s\nSHA256: %s\n\n' "${file/pool/pool/$1}" "$size" "$sum"
    done
}

list_sources() {
    local file name
    for file in pool/*.orig.tar.gz; do
        [[ -e $file ]] || continue
        name=$(basename "$file" .orig.tar.gz)
        printf '%s\n' "Package: ${name%_*}" "Binary: lib${name%_*}" "Version: ${name#*_}-1" \
            "Directory: pool/$1" 'Checksums-Sha256:' " $(checksum "$file") ${file##*/}" ''
    done
}

# publish [SUITE]: the suite now has what is in ./pool, and nothing else.
publish() {
    local suite=${1:-trixie} arch file
    local index=mirror/dists/$suite
    rm -rf "$index" "mirror/pool/$suite"
    mkdir -p "$index"/main/{source,binary-{"$host",s390x}} mirror/pool
    list_sources "$suite" >"$index/main/source/Sources"
    for arch in "$host" s390x; do
        list_binaries "$suite" >"$index/main/binary-$arch/Packages"
    done
    {
        printf '%s\n' "Suite: $suite" "Codename: $suite" "Date: $(date -Ru)" 'Components: main' \
            "Architectures: $host s390x" 'SHA256:'
        for file in "$index"/main/*/*; do
            echo " $(checksum "$file") ${file#"$index"/}"
        done
    } >release
    mv release "$index/Release"
    mv pool "mirror/pool/$suite"
}

new_machine() { rm -rf cache; }

setup_sh() { project/ci/setup.sh "$@"; }

# versions COMPONENT: what its packages' files hold.
versions() { setup_sh "$1" | sed -n 's/^versions=//p'; }

lock() { printf '%s\n' '# a comment' "$@" >project/toolchains/versions.lock; }

entries() { grep -v '^#' project/toolchains/versions.lock; }

setup() {
    local root=$BATS_TEST_DIRNAME/../..
    cd "$BATS_TEST_TMPDIR" || return
    host=$(dpkg --print-architecture)
    export STEPWIND_CACHE=$PWD/cache STEPWIND_MIRROR=copy://$PWD/mirror notes=$PWD
    unset STEPWIND_LOCK
    mkdir -p project/{ci,toolchains/recipes}
    cp "$root/ci/setup.sh" project/ci
    cp "$root"/toolchains/recipes/{stage,lock,debian}.sh project/toolchains/recipes
    lock
    cat >project/toolchains/recipes/toys.sh <<'RECIPES'
[[ -n ${SIGNED:-} ]] || mirror_trust=trusted=yes
toy() {
    stage "$1" 1 "making $1" "${@:2}"
    report versions "$(cat "$staged"/root/* | paste -s -d ' ')"
}
take() {
    echo "$building" >>"$notes/builds"
    "$1" "$out/root" "${@:2}"
}
take_backport() {
    has_backports || { mkdir "$out/root" && echo none >"$out/root/none" && return; }
    from_backports take unpack_closure tool
}
setup_closure() { toy closure take unpack_closure tool; }
setup_alone() { toy alone take unpack_packages library; }
setup_source() { toy source take unpack_source code; }
setup_foreign() { toy foreign for_architecture s390x take unpack_closure program; }
setup_backport() { toy backport take_backport; }
setup_dependent() {
    setup_closure >/dev/null
    toy "dependent" cp -r "$staged/root" "$cache/dependent-1"
}
RECIPES
}

# release VERSION...: each package, in each of these versions.
release() {
    local version
    for version; do
        package tool "1:$version-1" library
        package library "$version-1"
        package program "$version-1" '' s390x
        source_package code "$version"
    done
    publish
}

lock_all_at() {
    lock "alone trixie library $1-1" "closure trixie library $1-1" "closure trixie tool 1:$1-1" \
        "foreign trixie/s390x program $1-1" "kernel trixie/s390x src:code $1-1" \
        "source trixie src:code $1-1"
}

@test "the locked version is taken, of a package, its dependencies, a source and a foreign package" {
    release 1.9 1.10 1.11
    lock_all_at 1.10
    run -0 setup_sh --jobs 1 closure alone source foreign
    [[ $output != *substituted* && $output != *unlocked* && $output != *'no longer'* ]]
    [[ $(versions closure) == '1.10-1 1:1.10-1' && $(versions alone) == 1.10-1 ]]
    [[ $(versions source) == 1.10 && $(versions foreign) == 1.10-1 ]]
}

@test "for a version that is dropped the next is taken, and every later run still says so" {
    release 1.8 1.10 1.11
    lock_all_at 1.9
    run -0 setup_sh closure
    [[ $output == *'the mirror no longer has tool 1:1.9-1, so closure took 1:1.10-1'* ]]
    [[ $(versions source) == 1.10 && $(versions alone) == 1.10-1 ]]
    rm -r mirror
    run -0 setup_sh dependent
    [[ $output == *'substituted=library 1.9-1 1.10-1;tool 1:1.9-1 1:1.10-1;'* ]]
}

@test "a mirror that is behind the lock file gives its newest" {
    release 1.8 1.9
    lock_all_at 2.0
    run -0 setup_sh source
    [[ $output == *'versions=1.9'*'substituted=src:code 2.0-1 1.9-1;'* ]]
}

@test "a stage is built again when its own lines change, and for no others" {
    release 1.0 2.0
    lock 'alone trixie library 1.0-1' 'closure trixie library 1.0-1'
    [[ $(versions alone) == 1.0-1 ]]
    lock $'alone  trixie\tlibrary 1.0-1\r' 'closure trixie library 2.0-1' 'new trixie thing 1'
    [[ $(versions alone) == 1.0-1 && $(wc -l <builds) == 1 ]]
    lock 'alone trixie library 2.0-1'
    [[ $(versions alone) == 2.0-1 && $(wc -l <builds) == 2 ]]
}

@test "--lock adds a new recipe's packages, and nothing is built again" {
    release 1.0
    lock 'alone trixie library 0.9-1'
    run -0 setup_sh closure
    [[ $output == *'lacks 2 of the packages of closure'*'unlocked=library;tool;'* ]]
    setup_sh --lock closure foreign source
    diff <(entries) - <<'ENTRIES'
alone trixie library 0.9-1
closure trixie library 1.0-1
closure trixie tool 1:1.0-1
foreign trixie/s390x program 1.0-1
source trixie src:code 1.0-1
ENTRIES
    run -0 setup_sh --if-ready closure foreign source
    [[ $output != *unlocked* && $(wc -l <builds) == 3 ]]
}

@test "--renew-lock moves every package on, builds nothing, and keeps what it can't find" {
    release 1.0
    lock_all_at 1.0
    setup_sh alone
    echo 'old trixie gone 3-1' >>project/toolchains/versions.lock
    release 1.9 1.10
    run -0 setup_sh --renew-lock
    [[ $output == *'src:code: 1.0-1 -> 1.10-1'* && $output == *'gone is not in trixie'* ]]
    cp project/toolchains/versions.lock renewed
    lock_all_at 1.10
    sed '/^source/i old trixie gone 3-1' project/toolchains/versions.lock | diff - renewed
    [[ $(wc -l <builds) == 1 ]]
}

@test "a substitute that the renewed lock file names is not built again" {
    release 1.1
    lock_all_at 1.0
    setup_sh closure
    setup_sh --renew-lock
    run -0 setup_sh --if-ready closure
    [[ $output != *substituted* ]]
}

@test "backports are preferred where they are asked for, and only there" {
    release 1.0
    package tool 1:2.0-1~bpo1 library
    publish trixie-backports
    setup_sh --lock backport closure
    [[ $(versions backport) == '1.0-1 1:2.0-1~bpo1' && $(versions closure) == '1.0-1 1:1.0-1' ]]
    entries | grep -x 'backport trixie-backports tool 1:2.0-1~bpo1'
}

@test "a mirror with no backports is told from one that can't be read" {
    release 1.0
    [[ $(SIGNED=yes versions backport) == none ]]
    new_machine
    STEPWIND_MIRROR=unheard-of:///debian run -3 setup_sh backport
    [[ $output == *"can't read the index of trixie-backports"* ]]
}

@test "clang 22 is skipped where the mirror has none" {
    cp "$BATS_TEST_DIRNAME"/../../toolchains/recipes/{clang-22,clang-linkers,targets}.sh \
        project/toolchains/recipes
    release 1.0
    package tool 1:2.0-1~bpo1
    publish trixie-backports
    run -0 setup_sh clang-22:arm64
    [[ $output == *'skip=the Debian mirror has no clang-22'* && $output != *bin=* ]]
}

@test "a mirror that isn't signed is refused" {
    release 1.0
    SIGNED=yes run -3 setup_sh alone
    [[ $output == *'is not signed'* ]]
}

@test "a lock file that is damaged or missing is named, and so is a package that the mirror lacks" {
    lock 'alone trixie library'
    run -3 setup_sh alone
    [[ $output == *'versions.lock:2: expected STAGE INDEX PACKAGE VERSION'* ]]
    STEPWIND_LOCK=$PWD/none.lock run -3 setup_sh alone
    [[ $output == *"can't read the lock file, $PWD/none.lock"* ]]
    lock
    package other 1
    publish
    run -3 setup_sh alone
    [[ $output == *'the mirror has no library in trixie'* ]]
}
