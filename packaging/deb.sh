#!/usr/bin/env bash
# Builds BUILD_DIRECTORY/stepwind_VERSION_ARCH.deb, for `make deb`, and prints its path. It needs no
# root. DEBFULLNAME and DEBEMAIL name the maintainer.
#
#   packaging/deb.sh BUILD_DIRECTORY DATA_PATH...
set -euo pipefail
shopt -s inherit_errexit
umask 022

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tree=$scratch/debian/stepwind
version=$("$1/stepwind" --version | cut -d ' ' -f 2)
architecture=$(dpkg --print-architecture)

# host_packages PURPOSE...: less the essential ones, which a package must not name.
host_packages() {
    ci/host-packages.sh --list "$@" | grep -vxE 'dpkg|util-linux' | paste -s -d , | sed 's/,/, /g'
}

library_packages() (
    cd "$scratch"
    touch debian/control
    dpkg-shlibdeps -O --warnings=0 -S"$tree" -l"$tree/usr/lib/stepwind/lib" "${binaries[@]}" |
        sed -n 's/^shlibs:Depends=//p'
)

write_control() {
    local libraries
    libraries=$(library_packages)
    cat <<CONTROL
Package: stepwind
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-stepwind} <${DEBEMAIL:-stepwind@localhost}>
Installed-Size: $(du -sk "$tree/usr" | cut -f 1)
Depends: $libraries, $(host_packages build)
Recommends: $(host_packages autotools csky)
Section: devel
Priority: optional
Description: judge stack unwinders at every instruction, across architectures
 stepwind runs programs under qemu-user, follows their real callchains, and
 holds libdw, libunwind, frame pointers or your own unwinder against them.
 .
 It keeps its cross compilers and emulators in each user's cache, and builds
 some of them there, which is why it depends on development packages.
CONTROL
}

DESTDIR=$tree PREFIX=/usr packaging/install.sh "$@"
mapfile -t binaries < <(find "$tree/usr/lib/stepwind" -type f)
strip --strip-unneeded --remove-section=.comment "${binaries[@]}"
gzip -9n "$tree/usr/share/man/man1/stepwind.1"
rm "$tree/usr/share/man/man1/stepwind-bisect.1"
ln -s stepwind.1.gz "$tree/usr/share/man/man1/stepwind-bisect.1.gz"
install -m 644 packaging/copyright "$tree/usr/share/doc/stepwind"
mkdir "$tree/DEBIAN"
write_control >"$tree/DEBIAN/control"
(cd "$tree" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)

package=$1/stepwind_${version}_$architecture.deb
dpkg-deb --root-owner-group -Zxz -z1 --build "$tree" "$package.partial" >/dev/null
mv "$package.partial" "$package"
echo "$package"
