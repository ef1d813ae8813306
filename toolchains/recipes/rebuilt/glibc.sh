# shellcheck shell=bash
# The loader, libc.so, the part of libm.so that the programs call, and what links a program with
# them. The whole of glibc would take several times as long.

rebuild_glibc() {
    local shared_only=(object-suffixes-for-libc='.os .oS' libm-inhibit-o=.o) loader
    local double_only=(types=double types-basic=double libm-narrow-fns= f128-march-routines=)
    local math_functions=(acos asin atan atan2 cbrt ceil cos exp floor fmod log log10 log2 pow sin
        sqrt tan trunc)
    cp -a "$sources/glibc" source
    cp -a "$libgcc" libgcc
    mkdir -p build
    cd build || return
    printf '%s\n' 'build-programs = no' 'slibdir = /lib' >configparms
    ../source/configure --build="$(../source/scripts/config.guess)" --host="$triplet" \
        --prefix=/usr --disable-{werror,nscd,build-nscd,timezone-tools,mathvec} --without-selinux \
        CC="$triplet-gcc -B$PWD/../libgcc/" CXX=no-cxx CFLAGS="$cflags"
    make -j"$jobs" "${shared_only[@]}" lib
    make -j"$jobs" "${shared_only[@]}" "${double_only[@]}" -C ../source/math objdir="$PWD" \
        "$PWD/math/libm_pic.a"
    "$triplet-gcc" -shared -B../libgcc/ -Bcsu/ -nodefaultlibs -o libm.so.6 \
        -Wl,-soname=libm.so.6,--version-script=libm.map,-z,defs "${math_functions[@]/#/-u}" \
        math/libm_pic.a libc.so libc_nonshared.a elf/ld.so -lgcc

    loader=$("$triplet-readelf" -d elf/ld.so | sed -n 's/.*soname: \[\(.*\)\]/\1/p')
    mkdir "$out/lib"
    cp elf/ld.so "$out/lib/$loader"
    cp libc.so "$out/lib/libc.so.6"
    cp libm.so.6 libc_nonshared.a csu/{Scrt1,crti,crtn}.o "$libgcc"/* "$out/lib"
    echo "GROUP(libc.so.6 libc_nonshared.a AS_NEEDED($loader))" >"$out/lib/libc.so"
    ln -s libm.so.6 "$out/lib/libm.so"
    guest_root "$out/lib"
}
