# shellcheck shell=bash
# Debian 13's programs, made to run from the cache on any host.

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
