# shellcheck shell=bash
# Debian 13's packages, through a private apt that checks signatures and leaves the system alone.

suite=trixie
backports=''
apt_directory=$cache/apt

debian_mirror() {
    if [[ -n ${STEPWIND_MIRROR:-} ]]; then
        echo "$STEPWIND_MIRROR"
        return
    fi
    # shellcheck disable=SC2016 # apt expands these
    apt-get indextargets --no-release-info --format '$(RELEASE) $(COMPONENT) $(REPO_URI)' |
        awk '$1 ~ /^(bookworm|trixie|forky|sid|(old|un)?stable|testing)$/ && $2 == "main" {
                 if (!found || (found !~ /\/debian\/$/ && $3 ~ /\/debian\/$/)) found = $3
             } END { print found }'
}

private_apt() { APT_CONFIG=$apt_directory/apt.conf "$@"; }

configure_apt() {
    local mirror options="signed-by=/usr/share/keyrings/debian-archive-keyring.gpg"
    mirror=$(debian_mirror)
    [[ -n $mirror ]] || die "apt has no Debian mirror here; name one in STEPWIND_MIRROR"
    mkdir -p "$apt_directory"/{empty,lists/partial,archives/partial,sources}
    : >"$apt_directory/status"
    printf '%s\n' {deb,deb-src}" [$options] $mirror $suite main" >"$apt_directory/sources.list"
    [[ -z $backports ]] ||
        printf '%s\n' {deb,deb-src}" [$options] $mirror $backports main" >>"$apt_directory/sources.list"
    {
        apt-config dump | grep -E '^Acquire::(https?|ftp)::' || true
        cat <<CONF
Dir::Etc::main "/dev/null";
Dir::Etc::parts "$apt_directory/empty";
Dir::Etc::sourcelist "$apt_directory/sources.list";
Dir::Etc::sourceparts "$apt_directory/empty";
Dir::Etc::preferences "/dev/null";
Dir::Etc::preferencesparts "$apt_directory/empty";
Dir::State "$apt_directory";
Dir::State::status "$apt_directory/status";
Dir::Cache "$apt_directory";
Dir::Log "$apt_directory";
Debug::NoLocking "true";
APT::Default-Release "$backports";
APT::Install-Recommends "false";
APT::Sandbox::User "$(id -un 2>/dev/null || echo root)";
APT::Update::Error-Mode "any";
Acquire::Languages "none";
Acquire::Retries "3";
CONF
    } >"$apt_directory/apt.conf"
}

# The archive drops superseded versions, so an index older than an hour is fetched again.
refresh_index() {
    configure_apt
    [[ -z $(find "$apt_directory" -maxdepth 1 -name updated -mmin -60) ]] || return 0
    private_apt apt-get -q update || return
    touch "$apt_directory/updated"
}

# from_backports COMMAND...: runs any function of this file on the suite's backports. What they
# lack comes from the suite itself.
from_backports() {
    local backports=$suite-backports apt_directory=$cache/apt-backports
    "$@"
}

# Fails if the mirror has no backports. A mirror that can't be reached is an error instead.
has_backports() {
    local output
    output=$(LC_ALL=C from_backports locked apt refresh_index 2>&1) && return
    [[ $output == *"$suite-backports Release' "*" a Release file"* ]] ||
        die "can't read the index of $suite-backports: $output"
    return 1
}

# package_version PACKAGE: without the epoch.
package_version() {
    private_apt apt-cache show --no-all-versions "$1" | sed -n 's/^Version: \([0-9]*:\)\?//p'
}

download_binaries() {
    refresh_index
    private_apt apt-get -q -y install --download-only "$@"
    private_apt apt-get -qq -y install --print-uris -o Dir::Cache::archives="$apt_directory/empty" \
        "$@" | awk '{ print $2 }' >packages.txt
}

# unpack_closure DIRECTORY PACKAGE...: the packages and all that they depend on.
unpack_closure() {
    local file
    locked apt download_binaries "${@:2}"
    while read -r file; do
        dpkg-deb -x "$apt_directory/archives/$file" "$1"
    done <packages.txt
}

download_alone() {
    refresh_index
    private_apt apt-get -q download "$@"
}

# unpack_packages DIRECTORY PACKAGE...: only the packages named.
unpack_packages() {
    local package
    locked apt download_alone "${@:2}"
    for package in "${@:2}"; do
        dpkg-deb -x "$package"_*.deb "$1"
    done
}

download_source() {
    refresh_index
    cd "$apt_directory/sources" || return
    private_apt apt-get -q source --download-only --only-source "$1"
    private_apt apt-cache showsrc --only-source "$1" | sed -n 's/^Version: \([0-9]*:\)\?//p' |
        sort -V | tail -n 1 >"$1.version"
}

# unpack_source DIRECTORY PACKAGE [TAR_OPTION...]: upstream's tarball, without Debian's patches.
# Sets $source_version to upstream's version.
unpack_source() {
    local version
    locked apt download_source "$2"
    version=$(<"$apt_directory/sources/$2.version")
    version=${version%-*}
    mkdir -p "$1"
    tar -x -C "$1" --strip-components=1 --no-same-owner "${@:3}" \
        -f "$(find "$apt_directory/sources" -name "$2_$version.orig.tar.*" ! -name '*.asc')"
    source_version=${version%%+*}
}

# relocate_programs ROOT: makes the host programs unpacked in ROOT use ROOT's own loader and
# libraries, so that they run on a host with an older libc.
relocate_programs() {
    local libraries file loader
    libraries=$(dirname "$(find "$1/usr/lib" -maxdepth 2 -name libc.so.6)")
    while IFS= read -r -d '' file; do
        loader=$(patchelf --print-interpreter "$file" 2>/dev/null) || continue
        # DT_RPATH, unlike DT_RUNPATH, also finds the libraries that libraries need.
        patchelf --force-rpath --set-rpath "$libraries" "$file"
        patchelf --set-interpreter "$libraries/${loader##*/}" "$file"
    done < <(find "$1/usr/bin" "$1/usr/libexec" "$1"/usr/lib/llvm-*/bin -type f -perm -u+x -print0)
    # A library with a search path of its own would ignore the program's, and load the host's files.
    find "$1/usr/lib" -type f \
        \( -name 'libLLVM.so*' -o -name 'libclang-cpp.so*' -o -name 'librustc_driver*' \) -print0 |
        xargs -0 -r -n 1 patchelf --remove-rpath
}

# prepare_host_programs ROOT: leaves the packages unpacked in ROOT small and ready to run.
prepare_host_programs() {
    rm -rf "$1"/usr/share/{doc,locale,man}
    relocate_programs "$1"
}
