# shellcheck shell=bash
# Debian 13's packages, through a private apt that checks signatures and leaves the system alone.

pinned_suite=trixie
mirror_trust=signed-by=/usr/share/keyrings/debian-archive-keyring.gpg
# from_index changes these.
suite=$pinned_suite backports='' foreign_arch='' apt_directory=$cache/apt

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
    local mirror from
    mirror=$(debian_mirror)
    [[ -n $mirror ]] || die "apt has no Debian mirror here; name one in STEPWIND_MIRROR"
    mkdir -p "$apt_directory"/{empty,lists/partial,archives/partial,sources}
    : >"$apt_directory/status"
    : >"$apt_directory/preferences"
    for from in "$suite" ${backports:+"$backports"}; do
        echo "deb [$mirror_trust] $mirror $from main"
        [[ -n $foreign_arch ]] || echo "deb-src [$mirror_trust] $mirror $from main"
    done >"$apt_directory/sources.list"
    {
        apt-config dump | grep -E '^Acquire::(https?|ftp)::' || true
        [[ -z $foreign_arch ]] || printf 'APT::Architecture%s "%s";\n' '' "$foreign_arch" s "$foreign_arch"
        cat <<CONF
Dir::Etc::main "/dev/null";
Dir::Etc::parts "$apt_directory/empty";
Dir::Etc::sourcelist "$apt_directory/sources.list";
Dir::Etc::sourceparts "$apt_directory/empty";
Dir::Etc::preferences "$apt_directory/preferences";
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

# The name of the index in use, as the lock file has it.
index_name() { echo "${backports:-$suite}${foreign_arch:+/$foreign_arch}"; }

# from_index SUITE[/ARCH] COMMAND...: runs any function of this file on another index. What a
# suite's backports lack comes from the suite itself.
from_index() {
    local suite=${1%/*} backports='' foreign_arch='' apt_directory=$cache/apt/${1/\//-}
    [[ $1 != */* ]] || foreign_arch=${1#*/}
    [[ $suite != *-backports ]] || backports=$suite suite=${suite%-backports}
    [[ $1 != "$pinned_suite" ]] || apt_directory=$cache/apt
    "${@:2}"
}

from_backports() { from_index "$suite-backports" "$@"; }

# for_architecture DEBIAN_ARCH COMMAND...
for_architecture() { from_index "${backports:-$suite}/$1" "${@:2}"; }

# Fails if the mirror has no backports. A mirror that can't be reached is an error instead.
has_backports() {
    local output
    output=$(LC_ALL=C from_backports locked apt refresh_index 2>&1) && return
    [[ $output == *"$suite-backports Release' "*" a Release file"* ]] ||
        die "can't read the index of $suite-backports: $output"
    return 1
}

# offered_versions PACKAGE...: `PACKAGE VERSION` for all that the index has. A source is src:NAME.
offered_versions() {
    local package binaries=()
    for package; do
        if [[ $package == src:* && -n $foreign_arch ]]; then
            from_index "${backports:-$suite}" offered_now "$package"
        elif [[ $package == src:* ]]; then
            private_apt apt-cache showsrc --only-source "${package#src:}" |
                sed -n "s/^Version: /$package /p"
        else
            binaries+=("$package")
        fi
    done
    ((!${#binaries[@]})) ||
        private_apt apt-cache madison "${binaries[@]}" | awk '$NF == "Packages" { print $1, $3 }'
}

# The same, from an index that is fetched anew.
offered_now() {
    rm -f "$apt_directory/updated"
    refresh_index >/dev/null || die "can't read the index of $(index_name)"
    offered_versions "$@"
}

# choose_versions PACKAGE...: `PACKAGE VERSION` for each: the locked version, or else the next.
choose_versions() { offered_versions "$@" | rank_versions "$(index_name)" | awk '!seen[$1]++'; }

# package_version PACKAGE: the one that the stage took, or else the newest, without the epoch.
package_version() {
    local version
    version=$(awk -v package="$1" '$3 == package { version = $4 } END { print version }' "$taken_file")
    [[ -n $version ]] ||
        version=$(private_apt apt-cache show --no-all-versions "$1" | sed -n 's/^Version: //p')
    echo "${version#*:}"
}

# Makes apt prefer the locked version of whatever it turns out to need.
pin_locked_versions() {
    local packages
    mapfile -t packages < <(locked_versions "$(index_name)" | awk '!/^src:/ { print $1 }')
    choose_versions "${packages[@]}" |
        awk '{ printf "Package: %s\nPin: version %s\nPin-Priority: 1001\n\n", $1, $2 }' \
            >"$apt_directory/preferences"
}

# Leaves the names of the files in packages.txt.
download_binaries() {
    refresh_index || return
    pin_locked_versions
    private_apt apt-get -q -y install --download-only "$@" || return
    private_apt apt-get -qq -y install --print-uris -o Dir::Cache::archives="$apt_directory/empty" \
        "$@" | awk '{ print $2 }' >packages.txt
    sed 's/_/ /g; s/%3a/:/' packages.txt | note_taken "$(index_name)"
}

# unpack_closure DIRECTORY PACKAGE...: the packages and all that they depend on.
unpack_closure() {
    local file
    locked apt download_binaries "${@:2}"
    mkdir -p "$1"
    while read -r file; do
        dpkg-deb --fsys-tarfile "$apt_directory/archives/$file" |
            tar -x -p --keep-directory-symlink --no-same-owner -C "$1"
    done <packages.txt
}

# take_version PACKAGE: prints the version to download, and notes it.
take_version() {
    local chosen
    chosen=$(choose_versions "$1")
    [[ -n $chosen ]] || die "the mirror has no $1 in $(index_name)"
    note_taken "$(index_name)" <<<"$chosen"
    echo "${chosen#* }"
}

download_alone() {
    local package version wanted=()
    refresh_index
    for package; do
        version=$(take_version "$package")
        wanted+=("$package=$version")
    done
    private_apt apt-get -q download "${wanted[@]}"
}

# unpack_packages DIRECTORY PACKAGE...: only the packages named.
unpack_packages() {
    local package
    locked apt download_alone "${@:2}"
    for package in "${@:2}"; do
        dpkg-deb -x "$package"_*.deb "$1"
    done
}

# Prints the version.
download_source() {
    local version
    refresh_index >&2
    version=$(take_version "src:$1") || return
    cd "$apt_directory/sources" || return
    private_apt apt-get -q source --download-only --only-source "$1=$version" >&2 || return
    echo "${version#*:}"
}

# fetch_source PACKAGE: sets $source_tarball to upstream's tarball, which lacks Debian's patches,
# and $source_version to upstream's version.
fetch_source() {
    local version
    version=$(locked apt download_source "$1")
    version=${version%-*}
    source_tarball=$(find "$apt_directory/sources" -name "$1_$version.orig.tar.*" ! -name '*.asc')
    source_version=${version%%+*}
}

# unpack_tarball DIRECTORY TARBALL [TAR_OPTION...]
unpack_tarball() {
    mkdir -p "$1"
    tar -x -C "$1" --strip-components=1 --no-same-owner -f "${@:2}"
}

# unpack_source DIRECTORY PACKAGE [TAR_OPTION...]: sets $source_version too.
unpack_source() {
    fetch_source "$2"
    unpack_tarball "$1" "$source_tarball" "${@:3}"
}
