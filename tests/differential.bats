#!/usr/bin/env bats
# Random signatures, called plain and wrapped. `make test-differential` tries many more seeds.
# shellcheck disable=SC2154,SC2034

load support/common

# compare SUFFIX COMPILER [EMULATOR]: the wrappers are built by the same compiler as the library.
compare() {
    local strict=("${STRICT[@]}" -Wno-psabi) cc=${2/clang++/clang}
    [[ $2 == clang* ]] || strict+=(-Wno-packed-not-aligned) # about the random header's own types
    for seed in $(seq "${DIFFERENTIAL_SEEDS:-2}"); do
        echo "seed $seed"
        calls=$("$PYTHON" "$ROOT/tests/differential/generate.py" "$seed" "$1")
        flags=(-w -Wno-psabi "-O$((seed % 2 * 2))")
        [ "$1" = c ] || flags+=(-std=gnu++11)
        "$2" "${flags[@]}" -shared -fPIC "lib.$1" -o liblib.so
        "$2" "${flags[@]}" -c "main.$1"
        "$2" main.o -L. -llib -o plain
        ${3:+"$3"} ./plain >expected
        for way in link:lib.h preload:lib.h preload:; do
            header=${way#*:}
            CC=${cc/g++/gcc} CXX=$2 nvgen build --quiet --all --mode "${way%:*}" -x "${1/cpp/c++}" ${header:+"$header"} -L. -llib --used-by main.o \
                --runtime "$BUILD${3:+/test/aarch64}/lib" -- "${strict[@]}"
            "$2" main.o @nvgen.out/lib.ldflags -L. -llib -o wrapped
            ${3:+"$3"} ./wrapped | diff expected -
            spy ${3:+"$3"} ./wrapped | diff expected -
            balanced
            same "$(count)" "$calls"
        done
    done
}

@test "C under gcc" { compare c gcc; }
@test "C under clang" { compare c clang; }
@test "C++ under g++" { compare cpp g++; }
@test "C++ under clang++" { compare cpp clang++; }

@test "C and C++ on AArch64" {
    export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
    SPY=$BUILD/test/aarch64/spy.so
    compare c aarch64-linux-gnu-gcc qemu-aarch64
    compare cpp aarch64-linux-gnu-g++ qemu-aarch64
}
