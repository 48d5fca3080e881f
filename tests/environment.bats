#!/usr/bin/env bats
# What a program does to its environment and to the loader's message before its first range.
# shellcheck disable=SC2154

load support/common

AT=$BATS_FILE_TMPDIR
STEPS=$AT/steps

setup_file() {
    cd "$AT" || return
    cc "$CASES/tools/steps.c" -I"$BUILD/include" -L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lnvgen -o steps
    cc -D_GNU_SOURCE -shared -fPIC "$CASES/tools/kokkos_tool.c" -o kokkos.so
    cc -shared -fPIC "$CASES/tools/roctx.c" -o libroctx64.so.4
}

@test "clearenv loses neither the recorder nor its rank, its timeline or a switch" {
    NVGEN_FILTER=-App::b nvgen run --timeline -- env PMI_RANK=1 PMI_SIZE=2 "$STEPS" clearenv a b
    same "$(calls App::a) $(calls App::b)" "1 0"
    same "$(nvgen report --format chrome | jq -c '[.traceEvents[] | select(.name == "App::a")] | length > 0')" true
    has "$(nvgen report --by rank)" "rank 1"
}

@test "clearenv loses no wrapped call, in any mode, nor a payload" {
    echo 'int next(int x); // nvgen: scoped args=x' >g.h
    cc -shared -fPIC -xc - -o libg.so <<<'int next(int x) { return x + 1; }'
    printf '#include <nvtx3/nvToolsExt.h>\nint next(int); int main(int c, char **v) { if (c > 1) nvtxMarkA(*v); clearenv(); return next(-1); }' >main.c
    cc -isystem "$NVTX" main.c -L. -lg -o plain
    nvgen run --timeline g.h -- ./plain
    same "$(nvgen report --format chrome | jq -c '[.traceEvents[] | select(.name == "g::next") | .args.x // empty]')" "[-1]"
    # With libnvgen.a the program has two copies of NVTX, and both must work.
    nvgen gen -o out g.h
    cc -isystem "$NVTX" -I"$BUILD/include" main.c out/g.nvgen.c -Wl,--wrap=next "$BUILD/lib/libnvgen.a" -L. -lg -o linked
    nvgen run -- ./linked
    same "$(calls g::next)" 1
    nvgen run -- ./linked mark
    same "$(calls g::next) $(calls ./linked)" "1 1"
}

@test "every back end keeps its tool and the switches" {
    spy NVGEN_DEPTH=1 "$STEPS" -NVTX_INJECTION64_PATH -NVGEN_DEPTH within a
    same "$(shape)" "App::within()"
    prints "<App::within()>" env NVGEN_LEVEL=user KOKKOS_TOOLS_LIBS="$AT/kokkos.so" "$STEPS" clearenv within a
    prints "App::a()" env NVGEN_TO=roctx LD_LIBRARY_PATH="$AT" NVGEN_FILTER="$(printf 'other%d,' {1..9000})App::a" "$STEPS" clearenv a b
}

@test "a variable that the program sets before its first range counts" {
    spy NVGEN_LEVEL=user "$STEPS" NVGEN_LEVEL=api a
    same "$(shape)" "App::a()"
    for earlier in "-u NVTX_INJECTION64_PATH" "NVTX_INJECTION64_PATH=$BUILD/lib/nvgen/recorder.so"; do
        # shellcheck disable=SC2086
        spy $earlier "$STEPS" NVTX_INJECTION64_PATH="$SPY" a
        same "$(shape)" "App::a()"
    done
    prints "<App::a()>" "$STEPS" KOKKOS_TOOLS_LIBS="$AT/kokkos.so" a
    prints "<App::a()>" env KOKKOS_TOOLS_LIBS="$AT/kokkos.so" "$STEPS" KOKKOS_TOOLS_LIBS="$AT/kokkos.so;next.so" a
    mkdir first second
    NVGEN_TRACE=first NVTX_INJECTION64_PATH=$BUILD/lib/nvgen/recorder.so "$STEPS" NVGEN_TRACE=second a
    same "$(calls App::a second)" 1
    prints "" ls first
}

@test "the first range leaves a message in dlerror as it was, and adds none" {
    mkdir trace
    for tool in NVGEN_TO= "NVTX_INJECTION64_PATH="{"$SPY","$BUILD/lib/nvgen/recorder.so",./missing.so} \
        KOKKOS_TOOLS_LIBS={"$AT/kokkos.so",./missing.so} NVGEN_TO=roctx; do
        with=(env "$tool" LD_LIBRARY_PATH="$AT" SPY_LOG=spy.log NVGEN_TRACE=trace "$STEPS")
        has "$("${with[@]}" ./absent.so a dlerror)" "[./absent.so: cannot open"
        has "$("${with[@]}" a dlerror)" "[no message]"
    done
    same "$(count App::a) $(calls App::a trace)" "2 2"
}

@test "a tool is not started before the first range" {
    spy "$STEPS"
    [ ! -s spy.log ]
}

@test "the runtime uses none of glibc's private names" {
    nm -D "$(cc -print-file-name=libc.so.6)" | sed -n 's/.* \(.*\)@@GLIBC_PRIVATE$/\1/p' | grep '^_' | sort -u >private
    [ "$(wc -l <private)" -gt 50 ]
    strings "$BUILD"/lib/{libnvgen.so.3,nvgen/recorder.so,nvgen/kokkos.so} -d | sort -u >used
    prints "" comm -12 private used
}
