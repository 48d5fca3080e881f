#!/usr/bin/env bats
# What compiled code may ask of the runtime. tests/abi has the list of symbols for its soname.

load support/common

exports() {
    nm -D --defined-only "$BUILD/lib/libnvgen.so" | awk '{ print $3 }' | LC_ALL=C sort
}

@test "the runtime exports the symbols that its soname promises, and no others" {
    soname=$(objdump -p "$BUILD/lib/libnvgen.so" | awk '$1 == "SONAME" { print $2 }')
    # If a symbol has to go, raise NVGEN_ABI and the soname, and start a new list.
    prints "$(cat "$ROOT/tests/abi/$soname.symbols")" exports
    has "$(cat "$BUILD/include/nvgen_base.h")" "#define NVGEN_ABI ${soname##*.}"
}

@test "the runtime needs the C library alone" {
    readelf -d "$BUILD/lib/libnvgen.so" >dynamic
    has "$(cat dynamic)" libc.so
    prints "" awk '/NEEDED/ && !/lib(c|dl|pthread)\.so|ld-linux/' dynamic
}

@test "wrappers from another version of nvgen do not compile, and say what to do" {
    use_geo
    nvgen gen -o out geo.h
    mkdir other
    cp "$BUILD"/include/*.h other
    sed -i 's/define NVGEN_ABI .*/define NVGEN_ABI 1000/' other/nvgen_base.h
    refuses 1 "from another version of nvgen: generate them again" cc -Iother @out/Geo.cflags -c out/Geo.nvgen.c
}
