# shellcheck shell=bash
# Versions other than the pinned ones, for testing --libdw and --libunwind, and actionlint.

fetch_older_libraries() {
    unpack_packages "$out/elfutils" libdw1 libelf1
    package_version libdw1 | sed 's/-.*//' >"$out/libdw.version"
    unpack_source "$out/libunwind" libunwind
    echo "$source_version" >"$out/libunwind.version"
}

# Debian 12's build of libdw, and the source of its libunwind.
setup_older_libraries() {
    stage older-libraries "$(digest -- toolchains/recipes/other-versions.sh)" \
        "fetching Debian 12's libdw and libunwind" from_index bookworm fetch_older_libraries
    report libdw "$staged/elfutils/usr"
    report libdw_version "$(<"$staged/libdw.version")"
    report libunwind "$staged/libunwind"
    report libunwind_version "$(<"$staged/libunwind.version")"
}

install_from_conda_forge() {
    micromamba create -q -y -r "$PWD" -p "$out/prefix" --override-channels -c conda-forge "$@"
}

# Debian has neither a newer libdw that runs on Debian 12, nor actionlint. Nothing depends on these:
# their tests are skipped where there is no micromamba.
setup_conda_forge() {
    stage conda-forge "$(digest "$cache" -- toolchains/recipes/other-versions.sh)" \
        "fetching elfutils 0.194 and actionlint" install_from_conda_forge \
        elfutils=0.194 actionlint=1.7.12
    report prefix "$staged/prefix"
}
