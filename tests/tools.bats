#!/usr/bin/env bats
# Other tools: Kokkos' events as NVTX ranges, and nvgen's ranges in a Kokkos tool or in ROCTx.
# shellcheck disable=SC2154,SC2016

load support/common

AT=$BATS_FILE_TMPDIR
TOOL=$AT/tool.so
KINDS='App::all(App::take(size=64)()App::block{App::give()}App::0%s()App::1%s()!App::done)'

setup_file() {
    cd "$AT" || return
    cp "$CASES"/tools/* .
    unset CC CXX CFLAGS
    cc -D_GNU_SOURCE -shared -fPIC kokkos_tool.c -o tool.so
    cc -shared -fPIC roctx.c -o roctx.so
    overlay kinds.c -I"$BUILD/include"
    cc "${FLAGS[0]}" "$COPY/kinds.c" "${FLAGS[1]}" -o kinds
    c++ -isystem /usr/include/trilinos -I"$BUILD/include" kernels.cpp -ltrilinos_kokkoscore \
        -L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lnvgen -o kernels
}

# warns OUTPUT WARNING VARIABLE... COMMAND: the program runs on, with that one line on stderr.
warns() {
    run -0 --separate-stderr env "${@:3}"
    same "$output ${#stderr_lines[@]}" "$1 1"
    has "$stderr" "$2"
}

@test "--kokkos gives any NVTX tool each of Kokkos' events, nested with nvgen's" {
    spy nvgen run --kokkos -- "$AT/kernels"
    balanced
    same "$(shape | sed 's/Kokkos::[A-Za-z_:]*(Host{)//')" \
        'App::all(App::solve(step(a(Host{)b(Host{)App::inner()}c(Host{)fill()deep_copy(c on Host, a on Host)()sum()scan()!499500throws())}})section{}section{}App::stop(})App::late())'
    same "$(awk -F'\t' '$3 == "push" && $5 ~ /^(step|b|fill|deep|sum|scan)/ { print $4, $8 }' spy.log | paste -sd,)" \
        "Kokkos region,Kokkos allocation,Kokkos parallel_for,Kokkos deep_copy,Kokkos parallel_reduce,Kokkos parallel_scan"
}

@test "--kokkos gives a kernel with no label the name of its type, and leaves a label that only looks mangled" {
    cat >main.cpp <<'END'
#include <Kokkos_Core.hpp>
namespace heat {
struct Edge {};
template <int N> struct Step { void operator()(int) const {} void operator()(Edge, int) const {} };
}
struct Last {};
struct Axpy { void operator()(int) const {} void operator()(Last, int) const {} };
int main(int argc, char **argv) {
    Kokkos::ScopeGuard guard(argc, argv);
    for (int i = 0; i < 2; i++) Kokkos::parallel_for(1, heat::Step<3>());
    Kokkos::parallel_for(Kokkos::RangePolicy<heat::Edge>(0, 1), heat::Step<3>());
    Kokkos::parallel_for(1, [](int) {});
    for (const char *label : {"i", "2nd", "Newton", "N4heat4EdgeE/x", "3D:x", "3Axp", "2nd"}) Kokkos::parallel_for(label, 1, heat::Step<3>());
    Kokkos::parallel_for(1, Axpy());
    Kokkos::parallel_for(Kokkos::RangePolicy<Last>(0, 1), Axpy());
}
END
    c++ -isystem /usr/include/trilinos main.cpp -ltrilinos_kokkoscore -o app
    spy nvgen run --kokkos -- ./app
    has "$(shape)" 'heat::Step<3>()heat::Step<3>()heat::Step<3>/heat::Edge()main::{lambda(int)#1}()i()2nd()Newton()N4heat4EdgeE/x()3D:x()3Axp()2nd()Axpy()Axpy/Last()'
}

@test "--kokkos records the views that are alive at the peak, and leaves nothing open" {
    nvgen run --kokkos -- "$AT/kernels"
    same "$(report '.memory[] | [.domain, .label, .peak_bytes, (.at_peak[] | .path[2:], .bytes)]')" \
        '["Kokkos","Host",408000,["step","b"],400000,["step","a"],8000]'
    same "$(report .problems) $(calls section)" "[] 2"
}

@test "--kokkos makes Kokkos wait for kernels only under the recorder" {
    script='import ctypes, os
settings = ctypes.create_string_buffer(b"\2", 256)
ctypes.CDLL(os.environ["KOKKOS_TOOLS_LIBS"]).kokkosp_request_tool_settings(1, settings)
print(settings.raw[0])'
    prints 1 nvgen run --quiet --kokkos -- "$PYTHON" -c "$script"
    prints 0 spy nvgen run --kokkos -- "$PYTHON" -c "$script"
}

@test "--kokkos spares a newer Kokkos the old variable, and says when it replaces a tool or gets nothing" {
    echo 'const char *option = "--kokkos-tools-libs"; int system(const char *); int main(void) { return system("env"); }' >new.c
    cc new.c -o new
    KOKKOS_PROFILE_LIBRARY=$TOOL run -0 --separate-stderr nvgen run --kokkos -- env ./new
    same "$(grep ^KOKKOS_ <<<"$output")" "KOKKOS_TOOLS_LIBS=$(realpath "$BUILD")/lib/nvgen/kokkos.so"
    has "$stderr" "replaces the one in KOKKOS_PROFILE_LIBRARY"
    has "$stderr" "Kokkos sent no event"
}

@test "both ways at once, each range counts once" {
    for to in "" kokkos; do
        NVGEN_TO=$to KOKKOS_TOOLS_LIBS=$TOOL prints "" nvgen run --kokkos -- "$AT/kernels"
        same "$(calls App::solve) $(calls App::inner) $(calls step) $(calls fill) $(report .problems)" "1 1 1 1 []"
    done
    same "$(report '[.ranges[].domain] | unique')" '["Kokkos"]'
}

@test "a Kokkos program's tool gets nvgen's ranges from its start to its end, and no others" {
    prints '<App::solve(step(App::inner()!499500))section{}{}App::stop()>' env KOKKOS_PROFILE_LIBRARY="$TOOL" "$AT/kernels"
    prints '<step(!499500)section{}{}>' env NVGEN_TO=nvtx KOKKOS_PROFILE_LIBRARY="$TOOL" "$AT/kernels"
    has "$(KOKKOS_TOOLS_LIBS="$TOOL" "$AT/kernels" 2>&1)" "an old one reads only KOKKOS_PROFILE_LIBRARY"
    has "$(KOKKOS_TOOLS_LIBS="" KOKKOS_PROFILE_LIBRARY="$TOOL" "$AT/kernels")" App::solve
}

@test "with no Kokkos, nvgen starts and ends the tool; an NVTX tool comes first unless NVGEN_TO says otherwise" {
    prints "<$KINDS>" env KOKKOS_TOOLS_LIBS="$TOOL;second.so" "$AT/kinds"
    prints "<$KINDS>" spy NVGEN_TO=kokkos KOKKOS_PROFILE_LIBRARY="$TOOL" "$AT/kinds"
    [ ! -s spy.log ]
    prints "" spy KOKKOS_TOOLS_LIBS="$TOOL" "$AT/kinds"
    same "$(shape)" "$KINDS"
    prints "" env NVGEN_LEVEL=none KOKKOS_TOOLS_LIBS="$TOOL" "$AT/kinds"
}

@test "what a Kokkos tool cannot take is left out, with one warning" {
    warns "<$KINDS>" "other threads" KOKKOS_TOOLS_LIBS="$TOOL" "$AT/kinds" threads
    cc -D_GNU_SOURCE -DREGIONS_ONLY -shared -fPIC "$AT/kokkos_tool.c" -o regions.so
    warns '<App::all(App::take(size=64)()App::give()App::0%s()App::1%s())>' "kinds that it lacks" KOKKOS_TOOLS_LIBS=./regions.so "$AT/kinds"
}

@test "a tool is left alone where a Kokkos that nvgen cannot reach will start it, or has" {
    cat >hidden.c <<'END'
#include <nvgen.h>
const char *message = "Error: Unable to load KokkosP library: ";
int main(void) { NVGEN_SCOPE("App", 1, 0); }
END
    cc -I"$BUILD/include" hidden.c "$BUILD/lib/libnvgen.a" -o hidden
    warns "" "hides its Kokkos" KOKKOS_TOOLS_LIBS="$TOOL" ./hidden
    warns "" "hides its Kokkos" KOKKOS_TOOLS_LIBS="$TOOL" LD_PRELOAD="$TOOL" "$AT/kinds"
    sed -i /message/d hidden.c
    cc -I"$BUILD/include" hidden.c "$BUILD/lib/libnvgen.a" -o plain
    prints '<App::main()>' env KOKKOS_TOOLS_LIBS="$TOOL" ./plain
}

@test "ROCTx gets every kind of range, under each of its names, and only when it is asked for" {
    for name in librocprofiler-sdk-roctx.so{.1,} libroctx64.so{.4,}; do
        cp "$AT/roctx.so" "$name"
        prints "$KINDS" env NVGEN_TO=roctx "$AT/kinds"
        prints "" "$AT/kinds"
        rm "$name"
    done
    prints "${KINDS%)}App::worker()App::worker())" env NVGEN_TO=roctx LD_PRELOAD="$AT/roctx.so" "$AT/kinds" threads
}

@test "wrappers with arguments work with a tool that takes labels alone" {
    use_geo
    sed -i '0,/nvgen: scoped$/s//& args=levels/' geo.h
    nvgen build -o out geo.h
    cc main.o @out/Geo.ldflags -L. -lgeo -o app
    cp "$AT/roctx.so" libroctx64.so.4
    for to in roctx kokkos; do
        same "$(NVGEN_TO=$to KOKKOS_TOOLS_LIBS=$TOOL ./app | tr -d '<>0-9. \n')" "$GEO_OUTER"
        has "$(NVGEN_SHOW=1 NVGEN_TO=$to KOKKOS_TOOLS_LIBS=$TOOL ./app)" 'Geo::mesh::refine(levels=2)()'
    done
}

@test "a back end that is missing or unknown gets one line, and the program runs on" {
    warns "" "KOKKOS_TOOLS_LIBS is not set" NVGEN_TO=kokkos "$AT/kinds"
    warns "" "absent.so: cannot open" KOKKOS_TOOLS_LIBS=./absent.so "$AT/kinds"
    for name in librocprofiler-sdk-roctx.so{.1,} libroctx64.so{.4,}; do
        cp "$TOOL" "$name" # hides any real one
    done
    warns "" "ROCTx is missing" NVGEN_TO=roctx "$AT/kinds"
    warns "" "NVGEN_TO=itt is not nvtx, kokkos or roctx" NVGEN_TO=itt SPY_LOG=spy.log NVTX_INJECTION64_PATH="$SPY" "$AT/kinds"
    same "$(shape)" "$KINDS"
}

@test "--auto leaves Kokkos' hooks alone, so its regions and kernels are as with --kokkos alone" {
    for options in --kokkos "--auto --kokkos"; do
        # shellcheck disable=SC2086
        nvgen run --quiet $options -- "$AT/kernels"
        same "$(calls step) $(calls fill) $(calls sum) $(calls scan) $(calls section) $(report .problems)" "1 1 1 1 2 []"
    done
    same "$(calls trilinos_kokkoscore::initialize)" 1
    omits Region report '[.ranges[].label]'
}

@test "no mode wraps what opens or closes a range for Kokkos, ROCTx or NVTX" {
    cat >hooks.h <<'END'
extern "C" {
int roctxRangePushA(const char *);
int nvtxRangePop(void);
void kokkosp_begin_parallel_for(void);
int nvtxRangePopular(void);
}
namespace Kokkos { namespace Profiling { void popRegion(); struct ScopedRegion { ScopedRegion(); }; } }
namespace nvtx3 { inline namespace v1 { void end_range(int); } }
namespace own { void popRegion(); }
END
    cat >hooks.cpp <<'END'
#include "hooks.h"
int roctxRangePushA(const char *) { return 1; }
int nvtxRangePop(void) { return 2; }
void kokkosp_begin_parallel_for(void) {}
int nvtxRangePopular(void) { return 3; }
void Kokkos::Profiling::popRegion() {}
Kokkos::Profiling::ScopedRegion::ScopedRegion() {}
void nvtx3::end_range(int) {}
void own::popRegion() {}
END
    c++ -shared -fPIC hooks.cpp -o libhooks.so
    for how in "-x c++ hooks.h --mode "{link,preload,ship} "--mode overlay hooks.cpp --root ." "-L. -lhooks --mode "{link,preload}; do
        # shellcheck disable=SC2086
        same "$(listed 'select(.reason // "" | startswith("profiling interface")) | .name' --all $how | LC_ALL=C sort | paste -sd' ')" \
            "Kokkos::Profiling::ScopedRegion::ScopedRegion Kokkos::Profiling::popRegion kokkosp_begin_parallel_for nvtx3::end_range nvtxRangePop roctxRangePushA"
    done
    echo 'nvtxRangePop scoped' >named.rules
    run -0 --separate-stderr labels --all --rules named.rules -L. -lhooks
    same "$output" "hooks::nvtxRangePopular hooks::popRegion"
    has "$stderr" "named.rules:1:1: warning: 'nvtxRangePop' gets no range"
}
