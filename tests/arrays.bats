#!/usr/bin/env bats
# show= and args= read no further than an array's declared size, in every mode.
# shellcheck disable=SC2154,SC2086

load support/common

BOTH='parameter(tag=RIFF) parameter(tag=a) typedef(tag=RIFF) member(tag=RIFF, cast=RIFF, macro=RIFF) either(tag=RIFF) either(tag=no chunk)'
IN_C="$BOTH counted(tag=IFF) unknown(tag=ADDRESS)"
GENERIC="$BOTH any(tag=RIFF) reference(tag=RIFF) sized(tag=FF) view(tag=IFF, view=IFF)"

names() {
    awk -F'\t' '$3 == "push" { print $5 }' spy.log | sed 's/^W:://; s/^wav_//; s/0x[0-9a-f]*/ADDRESS/' | paste -sd' '
}

# shows NAMES COMMAND...
shows() {
    spy "${@:2}"
    prints "$1" names
    [ ! -e "$NVTX/nvtx3/nvToolsExtPayload.h" ] || has "$(cat spy.log)" $'\ttag=\'RIFF\'\n'
}

# use_wav EXTENSION
use_wav() {
    mkdir -p include
    cp "$CASES"/arrays/{wav.h,generic.hpp} include
    cp "$CASES/arrays/wav.c" "include/wav.$1"
    cp "$CASES/arrays/main.c" "main.$1"
}

# wrapped COMPILER EXTENSION LANGUAGE NAMES
wrapped() {
    use_wav "$2"
    $1 -shared -fPIC "include/wav.$2" -o libwav.so
    nvgen build -x "$3" -o link include/wav.h -- "${STRICT[@]}"
    nvgen build -x "$3" -o preload --mode preload include/wav.h -- "${STRICT[@]}"
    $1 -Iinclude "main.$2" @link/W.ldflags -L. -lwav -o app
    shows "$4" ./app
    $1 -Iinclude "main.$2" -L. -lwav -o app
    shows "$4" LD_PRELOAD="$PWD/preload/libW.nvgen.so" ./app
}

@test "in link and preload mode" {
    wrapped cc c c "$IN_C"
    wrapped c++ cpp c++ "$BOTH"
}

@test "in an overlay, in C" {
    use_wav c
    overlay include/wav.h include/wav.c -Iinclude
    for compiler in "gcc -O2" clang "gcc -DNVGEN_PORTABLE"; do
        $compiler "${STRICT[@]}" main.c "$COPY/include/wav.c" "${FLAGS[@]}" -o app
        shows "$IN_C" ./app
    done
}

@test "in an overlay, in C++ and its templates" {
    use_wav cpp
    overlay -x c++ include/{wav.h,generic.hpp,wav.cpp} -Iinclude
    for compiler in "g++ -O2 -Wconversion" "clang++ -Wconversion"; do
        $compiler -std=c++17 "${STRICT[@]}" -DGENERIC main.cpp "$COPY/include/wav.cpp" "${FLAGS[@]}" -o app
        shows "$GENERIC" ./app
    done
}

@test "in standalone headers" {
    use_wav c
    tail -n +2 include/wav.c >>include/wav.h
    rm include/wav.c
    sed -i 's/ args=.*//' include/*
    nvgen gen --mode overlay --standalone -o c include/wav.h
    nvgen gen --mode overlay --standalone -o cxx -x c++ include/{wav.h,generic.hpp}
    cc "${STRICT[@]}" -Ic/include -isystem "$NVTX" -DW_NVTX main.c -o app
    spy ./app
    prints "$IN_C" names
    c++ -std=c++17 "${STRICT[@]}" -Icxx/include -isystem "$NVTX" -DW_NVTX -DGENERIC -x c++ main.c -o app
    spy ./app
    prints "$GENERIC" names
}
