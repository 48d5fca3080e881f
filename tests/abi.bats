#!/usr/bin/env bats
# What earlier releases generated or linked still works. The files in abi/release-* never change.
# shellcheck disable=SC2154,SC2046

load support/common

ABI=$ROOT/tests/abi
SHAPE='App::main(App::id{Abi::open()Abi::block{Abi::close()}}Abi::plain()Abi::variadic())'
WRAP=-Wl,--wrap=abi_plain,--wrap=abi_variadic,--wrap=abi_open,--wrap=abi_close

@test "the runtime exports every released symbol in its version, and no other" {
    same "$(nm -D --defined-only "$BUILD/lib/libnvgen.so.1" | awk '$2 != "A" { print $3 }' | sort)" "$(sort "$ABI"/release-*/symbols)"
}

@test "the first release's wrappers compile and run, as source and as they were compiled then" {
    read -ra flags <<<"${STRICT[*]} $(nvgen --print cflags) $(nvgen --print libs)"
    flags+=(-I"$ABI")
    cc -shared -fPIC "$ABI/abi.c" -o libabi.so
    cc "$ABI/main.c" -x c "$ABI/release-1/link.c.frozen" "$WRAP" -L. -labi "${flags[@]}" -o linked
    spy ./linked
    same "$(shape)" "$SHAPE"
    cc -shared -fPIC -x c "$ABI/release-1/preload.c.frozen" "${flags[@]}" -o preload.so
    cc "$ABI/main.c" -L. -labi "${flags[@]}" -o plain
    spy LD_PRELOAD="$PWD/preload.so" ./plain
    same "$(shape)" "$SHAPE"
    [ "$(uname -m)" = x86_64 ] || return 0
    cc -x assembler "$ABI"/release-1/*.s.frozen "$WRAP" -L. -labi $(nvgen --print libs) -o old
    spy ./old
    same "$(shape)" "$SHAPE"
}

@test "the first overlay's copy compiles and runs" {
    cp "$ABI/release-2/pool.hpp.frozen" pool.hpp
    c++ "${STRICT[@]}" -I. $(nvgen --print cflags) "$CASES/overlay/pool.cpp" $(nvgen --print libs) -o app
    spy ./app
    same "$(count Pool::pool::any) $(count Pool::block) $(count Pool::job)" "3 1 2"
}

# run_frozen FORM WRAP_FLAG: the second release's program, as it was compiled then.
run_frozen() {
    [ "$(uname -m)" = x86_64 ] || skip "the frozen assembly is for x86-64"
    cc -shared -fPIC "$ABI/abi.c" -o libabi.so
    c++ -x assembler "$ABI"/release-2/{guards,calls}"$1".x86_64.s.frozen "$2" -L. -labi $(nvgen --print libs) -o old
    ./old
    spy ./old
}

events() {
    cut -f3- spy.log | sed -E '/^(load|domain|register)/d; s/\t*$//'
}

@test "guards, phases, scopes, payloads and spans that the second release compiled give the same events" {
    run_frozen "" "$WRAP"
    diff "$ABI/release-2/events" <(events)
    spy 'NVGEN_FILTER=Old::lease,Old::plain*,-*::one' NVGEN_DEPTH=1 ./old
    same "$(shape)" 'Old::lease{Old::plain()Old::plain()}Old::lease{Old::plain()Old::plain()}'
}

@test "so do its portable forms" {
    run_frozen .portable "${WRAP/,--wrap=abi_variadic/}"
    diff <(sed '/Abi::variadic/,+1d; /Abi::job/d' "$ABI/release-2/events") <(events)
}

@test "wrappers that need a newer runtime say so, when compiled and when run" {
    sed 's/NVGEN_WRAP_REVISION < 1/NVGEN_WRAP_REVISION < 999/' "$ABI/release-1/link.c.frozen" >newer.c
    refuses 1 "These wrappers need a newer nvgen" cc -c -I"$ABI" $(nvgen --print cflags) newer.c
    cp "$CASES/overlay/steps.c" .
    nvgen gen --mode overlay -o out steps.c
    cc @out/steps.cflags "out/overlay$PWD/steps.c" @out/steps.ldflags -o app
    sed '/^NVGEN_2/,$d' "$ROOT/runtime/libnvgen.map" >first.map
    cc -shared -Wl,--whole-archive "$BUILD/lib/libnvgen.a" -Wl,--no-whole-archive,-Bsymbolic-functions,--version-script=first.map -o libnvgen.so.1
    refuses 1 "libnvgen.so.1: version \`NVGEN_2' not found (required by ./app)" ./app
}
