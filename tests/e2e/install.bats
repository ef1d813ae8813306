#!/usr/bin/env bats
# make install and make deb, from a clone that is then removed, and `stepwind setup --status`.
# shellcheck disable=SC2030,SC2031 # each test has its own variables

bats_require_minimum_version 1.5.0

# The clone is of the files as they are, whether or not they are committed.
clone_checkout() {
    local git=(git -C "$root" --git-dir "$top/origin" --work-tree "$root")
    git init -q --bare "$top/origin"
    "${git[@]}" add -A
    "${git[@]}" -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
        commit -q -m snapshot
    git clone -q "file://$top/origin" "$top/clone"
}

setup_file() {
    export root top prefix
    root=$(realpath "$BATS_TEST_DIRNAME/../..")
    # Only its owner can enter bats' own directory.
    top=$(mktemp -d)
    prefix="$top/my café's tools"
    chmod 755 "$top"
    clone_checkout
    (umask 077 && make -s -C "$top/clone" CFLAGS=-O0 PREFIX="$prefix" install deb)
    make -s -C "$top/clone" DESTDIR="$top/staged" PREFIX=/opt/stepwind install
    mv "$top"/clone/build/stepwind_*.deb "$top/stepwind.deb"
    dpkg-deb -x "$top/stepwind.deb" "$top/unpacked"
    rm -rf "$top/clone" "$top/origin"

    # QEMU and libunwind take long to build, so the user's cache starts with copies of those.
    mkdir -p "$top/home/.cache/stepwind"
    "$root/ci/setup.sh" qemu:riscv64 libunwind:riscv64 | sed -nE 's/^(program|include)=//p' |
        while IFS= read -r path; do
            cp -R "${path%/*}" "$top/home/.cache/stepwind"
            # A stage may be asked for by a second name, and QEMU's key has that of its source.
            find "${path%/*/*}" -maxdepth 1 \( -lname "$(basename "${path%/*}")" -o -name 'qemu-source-*' \) \
                -exec cp -RPn -t "$top/home/.cache/stepwind" {} +
        done
    ((EUID)) || chown -R nobody "$top/home"
}

teardown_file() { rm -rf "$top"; }

setup() {
    stepwind=$prefix/bin/stepwind
    cd "$BATS_TEST_TMPDIR" || return
}

as_ordinary_user() (
    local become=()
    ((EUID)) || become=(setpriv --reuid nobody --regid nogroup --clear-groups)
    cd "$top/home" || return
    "${become[@]}" env -u STEPWIND_CACHE -u XDG_CACHE_HOME -u TMPDIR HOME="$top/home" \
        PATH=/usr/bin:/bin "$@"
)

does_the_main_job() {
    run -0 as_ordinary_user "$1" run --arch riscv64 --profile O2 --case 'plt,signal' --json run.json
    jq -e '[.cells[] | select(.source == "live" and .snapshots > 100) | .unwinder]
           | index("libdw") and index("libunwind")' "$top/home/run.json"
    jq -e 'any(.cells[]; .status == "xfail")' "$top/home/run.json"
    rm "$top/home/run.json"
}

# completions WORD...: the last is the one being typed.
completions() {
    # shellcheck source=/dev/null
    source "$prefix/share/bash-completion/completions/stepwind"
    COMP_WORDS=("$stepwind" "$@") COMP_CWORD=$#
    _stepwind "$stepwind" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

@test "installed from a clone that is gone, it sets up and runs as an ordinary user" {
    does_the_main_job "$stepwind"
}

@test "so does the package's content" {
    does_the_main_job "$top/unpacked/usr/bin/stepwind"
}

@test "the installed tree holds all that the recipes' keys are made from" {
    local component
    for component in {gcc,qemu,libunwind}:{arm64,csky}; do
        diff <("$root/ci/setup.sh" "$component") \
            <("$prefix/share/stepwind/ci/setup.sh" --if-ready "$component")
    done
}

@test "an ordinary user who can't update the installed baselines is told so" {
    ((EUID == 0)) || skip "this user owns the installation"
    run -2 as_ordinary_user "$stepwind" run --arch riscv64 --profile O2 --case leaf \
        --update-baseline
    [[ $output == *"can't write "*'results/baselines/riscv64/O2.txt: Permission denied' ]]
}

@test "DESTDIR is in no installed file, and make uninstall leaves none" {
    cp -a "$top/staged" staged
    [[ $(staged/opt/stepwind/bin/stepwind list) == *recursion* ]]
    run -1 grep -rlF "$top/staged" staged
    [[ -z $(find staged -lname '/*') ]]
    touch staged/opt/stepwind/bin/other
    make -s -C "$root" DESTDIR="$PWD/staged" PREFIX=/opt/stepwind uninstall
    [[ $(find staged ! -type d) == staged/opt/stepwind/bin/other ]]
}

@test "a relative PREFIX is refused, and a source tree under PREFIX is left alone" {
    run ! make -s -C "$root" PREFIX=relative uninstall
    [[ $output == *'absolute path'* ]]
    mkdir -p share/stepwind/.git
    run ! make -s -C "$root" PREFIX="$PWD" uninstall
    [[ $output == *'is a source tree'* && -d share/stepwind/.git ]]
}

@test "apt can install the package, whose files are root's and match their checksums" {
    cp "$top/stepwind.deb" .
    run -0 apt-get --simulate --no-install-recommends install ./stepwind.deb
    [[ $output == *'Inst stepwind '* ]]
    [[ $(dpkg-deb -f stepwind.deb Depends) == libc6*libglib2.0-0*patchelf* ]]
    [[ $(dpkg-deb -c stepwind.deb | awk '{ print $2 }' | sort -u) == root/root ]]
    dpkg-deb -I stepwind.deb md5sums | (cd "$top/unpacked" && md5sum --quiet -c)
}

@test "the man page has every option of every command, and groff has no complaint" {
    local command option count=0
    groff -man -ww -Tascii -P-cbou -rLL=200n "$prefix/share/man/man1/stepwind.1" >page 2>complaints
    [[ ! -s complaints ]]
    for command in $(completions ''); do
        [[ $command != -* ]] || continue
        awk -v name="$command" '/^ ? ? ?[^ ]/ { inside = $1 == name } inside' page >section
        for option in $("$stepwind" "$command" --help | grep -oE -- '--[a-z-]+' | sort -u); do
            [[ $option == --help ]] || grep -qF -- "$option" section
            count=$((count + 1))
        done
    done
    ((count > 50))
}

@test "bash completes commands, options and names" {
    [[ $(completions se) == setup ]]
    [[ $(completions run --upd) == --update-baseline ]]
    [[ $(completions setup --st) == --status ]]
    [[ $(completions run --arch arm64,ppc) == 'arm64,ppc64 arm64,ppc64le' ]]
    [[ $(completions run --arch = cs) == csky ]]
    [[ $(completions run -c recursion-d) == recursion-deep ]]
    [[ $(completions run --profile hard) == hardened ]]
    [[ $(completions check --unwinder libu) == libunwind* ]]
    [[ -z $(completions check mine) && -z $(completions check mine.c -- --ar) ]]
}

@test "the example unwinder builds with pkg-config's flags alone" {
    local flags
    flags=$(PKG_CONFIG_PATH=$top/unpacked/usr/share/pkgconfig pkg-config --cflags stepwind)
    # shellcheck disable=SC2086
    cc -std=c99 -pedantic -Werror -shared -fPIC $flags \
        "$top/unpacked/usr/share/doc/stepwind/examples/unwinder/records.c" -o records.so
    nm -D records.so | grep -w stepwind_unwinder
}

@test "setup --status tells what is there, what is missing and its size, and changes nothing" {
    local qemu source
    qemu=$("$root/ci/setup.sh" qemu:arm64 | sed -n 's/^program=//p')
    export STEPWIND_CACHE=$PWD/cache
    run -0 "$stepwind" setup --status
    [[ $output =~ gcc:csky\ +missing && $output =~ total\ +0\ MB && ! -e cache ]]

    mkdir -p cache/apt
    cp -R "${qemu%/*}" cache
    # QEMU's stage is named after that of its source, so both must be done.
    for source in "${qemu%/*/*}"/qemu-source-*; do
        install -D /dev/null "cache/${source##*/}/.done"
    done
    head -c 20000000 /dev/urandom >cache/apt/package
    find cache | sort >before
    run -0 "$stepwind" setup --status --arch arm64
    [[ $output =~ qemu:arm64\ +ready\ +[0-9]+\. && $output =~ gcc:arm64\ +missing ]]
    [[ $output =~ downloads\ +2[01]\ MB && $output == *'3 of 4 tools are missing'* ]]
    [[ $output != *riscv64* ]]
    find cache | sort | diff before -
}
