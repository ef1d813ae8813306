#!/usr/bin/env bash
# Installs under $DESTDIR$PREFIX, for `make install`. Every link is relative, so the tree can move.
#
#   packaging/install.sh BUILD_DIRECTORY DATA_PATH...
#   packaging/install.sh --remove
set -euo pipefail
umask 022

if [[ $PREFIX != /* ]]; then
    echo "stepwind: PREFIX must be an absolute path, not '$PREFIX'" >&2
    exit 2
fi
top=${DESTDIR:-}$PREFIX

# Also run before installing, since a case or a recipe left by another version would be used.
remove() {
    local directory directories=("$top"/{lib,share,share/doc,include}/stepwind)
    for directory in "${directories[@]}"; do
        if [[ -e $directory/Makefile || -e $directory/.git ]]; then
            echo "stepwind: $directory is a source tree, so it is left alone; change PREFIX" >&2
            exit 2
        fi
    done
    rm -rf "${directories[@]}" "$top"/bin/stepwind{,-bisect} \
        "$top"/share/{man/man1/stepwind{,-bisect}.1,pkgconfig/stepwind.pc} \
        "$top"/share/bash-completion/completions/stepwind
}

install_programs() {
    install -D -t "$top/lib/stepwind" "$build/stepwind"
    install -D -t "$top/lib/stepwind/lib" "$build"/lib/stepwind-*
    find "$build/lib" -maxdepth 1 -type f -name '*.so*' \
        -exec install -m 644 -t "$top/lib/stepwind/lib" {} +
    install -D ci/bisect.sh "$top/bin/stepwind-bisect"
    ln -s ../lib/stepwind/stepwind "$top/bin/stepwind"
}

# install_data PATH...
install_data() {
    mkdir -p "$top/share/stepwind"
    cp -RL --parents "$@" "$top/share/stepwind"
    ln -s ../../share/stepwind "$top/lib/stepwind/data"
}

install_interface() {
    install -D -m 644 -t "$top/include/stepwind" unwind/unwinder.h
    mkdir -p "$top/share/pkgconfig"
    sed "s/@VERSION@/$("$build/stepwind" --version | cut -d ' ' -f 2)/" \
        packaging/stepwind.pc.in >"$top/share/pkgconfig/stepwind.pc"
}

install_manuals() {
    mkdir -p "$top/share/"{man/man1,doc/stepwind}
    packaging/man-page.sh "$build/stepwind" >"$top/share/man/man1/stepwind.1"
    ln -s stepwind.1 "$top/share/man/man1/stepwind-bisect.1"
    cp -RL docs examples "$top/share/doc/stepwind"
    install -D -m 644 packaging/completion.bash "$top/share/bash-completion/completions/stepwind"
}

remove
[[ $1 != --remove ]] || exit 0
build=$1
install_programs
install_data "${@:2}"
install_interface
install_manuals
chmod -R u=rwX,go=rX "$top"/share/{,doc/}stepwind
