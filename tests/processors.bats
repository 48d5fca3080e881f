#!/usr/bin/env bats
# What the runtime owes to particular processors: wide registers, control-flow protection, and
# nothing at all on a GPU.
# shellcheck disable=SC2154,SC2046,SC2086

load support/common

need_x86_64() {
    [ "$(uname -m)" = x86_64 ] || skip "needs x86-64"
}

# qemu has none.
need_avx512() {
    grep -qw avx512f /proc/cpuinfo || skip "needs AVX-512"
}

# build_masks COMPILER FLAGS...
build_masks() {
    [ -e masks.c ] || { cp "$CASES/registers/masks.c" . && overlay masks.c; }
    "$@" "${FLAGS[0]}" "$COPY/masks.c" "${FLAGS[1]}" -o app
}

@test "zmm16 to zmm31 and the masks survive a guard and a scope in a function with a target attribute" {
    need_avx512
    for compiler in 'gcc -O2' 'g++ -O2' 'clang -O2' 'gcc -O2 -mavx512f'; do
        build_masks $compiler
        prints "0 0 0 0 0 0 2" spy ./app
        same "$(shape)" 'Wide::guard()Wide::guard_args()Wide::scope()Wide::guard()Wide::guard_args()Wide::scope()'
    done
}

@test "the trampolines that keep those registers are used only where the compiler cannot save them" {
    need_x86_64
    forms() {
        nm -u app | sed -n 's/.*_trampoline_\(.\).*/\1/p' | sort -u
    }
    build_masks gcc -O2
    prints i forms
    build_masks gcc -O2 -mavx512f
    prints f forms
    build_masks clang -O2
    prints f forms
    gcc -O2 $(nvgen --print cflags) "$CASES/hand/main.c" $(nvgen --print libs) -o app
    prints f forms
}

@test "512-bit arguments and results pass through the thunk" {
    need_avx512
    cat >mix.h <<'END'
typedef double wide __attribute__((vector_size(64)));
wide mix(wide a, wide b, wide c, wide d, wide e, wide f, wide g, wide h, wide on_stack);
END
    cat >mix.c <<'END'
wide mix(wide a, wide b, wide c, wide d, wide e, wide f, wide g, wide h, wide on_stack) {
    return a + b + c + d + e + f + g + h + on_stack;
}
END
    cat >main.c <<'END'
int main(void) {
    wide a = {1, 2, 3, 4, 5, 6, 7, 8};
    int wrong = 0;
    for (int call = 0; call < 2; call++) {
        wide sum = mix(a, 2 * a, 4 * a, 8 * a, 16 * a, 32 * a, 64 * a, 128 * a, 256 * a);
        for (int i = 0; i < 8; i++) wrong |= sum[i] != 511 * a[i];
    }
    return wrong;
}
END
    nvgen build --all mix.h
    cc -mavx512f -include mix.h main.c @nvgen.out/mix.ldflags mix.c -o app
    has "$(nm -u app)" nvgen_thunk_wide
    ./app
    spy ./app
    same "$(shape)" "mix::mix()mix::mix()"
}

@test "a single bit in the upper half of any one 256-bit argument or result passes through the thunk" {
    grep -qw avx /proc/cpuinfo || skip "needs AVX"
    echo 'typedef double wide __attribute__((vector_size(32)));
wide pick(int which, wide a, wide b, wide c, wide d, wide e, wide f, wide g, wide h);' >pick.h
    echo 'wide pick(int which, wide a, wide b, wide c, wide d, wide e, wide f, wide g, wide h) {
    return (wide[]){a, b, c, d, e, f, g, h}[which];
}' >pick.c
    echo 'int main(void) {
    for (int i = 0; i < 16; i++) {
        wide v[8] = {0};
        v[i / 2][2 + i % 2] = -0.0;
        wide picked = pick(i / 2, v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]);
        if (__builtin_memcmp(&picked, &v[i / 2], sizeof picked)) return 1;
    }
}' >main.c
    nvgen build --all pick.h
    cc -O1 -mavx -include pick.h main.c @nvgen.out/pick.ldflags pick.c -o app
    has "$(nm -u app)" nvgen_thunk_wide
    spy ./app
    same "$(count)" 16
}

@test "the runtime has no xsave" {
    need_x86_64
    objdump -d --no-show-raw-insn "$BUILD/lib/libnvgen.so.3" | cut -sf2 | cut -d' ' -f1 | sort -u >instructions
    has "$(cat instructions)" xgetbv
    omits xsave cat instructions
    omits xrstor cat instructions
}

# unprotected ARCHIVE FEATURES: the members whose note lacks them.
unprotected() {
    readelf -nW "$1" | FEATURES=$2 awk '/^File: / { sub(/.*\(/, ""); sub(/\)/, ""); lacking[member = $0] }
        index($0, "feature: " ENVIRON["FEATURES"]) { delete lacking[member] }
        END { for (member in lacking) print member; exit !member }'
}

@test "the assembly says that it is ready for IBT and SHSTK, or BTI and PAC" {
    assembly=$(cd "$ROOT/runtime" && basename -s .S ./*/*.S | sed 's/$/.o/')
    has "$assembly" switch_stack.o
    unprotected "$BUILD/test/aarch64/lib/libnvgen.a" "BTI, PAC" >lacking
    [ "$(uname -m)" != x86_64 ] || unprotected "$BUILD/lib/libnvgen.a" "IBT, SHSTK" >>lacking
    prints "" comm -12 <(sort <<<"$assembly") <(sort -u lacking)
}

# build_runtime CC CFLAGS: libnvgen.a alone, in ./built.
build_runtime() {
    make -s -C "$ROOT" BUILD="$PWD/built" CC="$1" AR="${1%gcc}ar" CFLAGS="$2" LDFLAGS= SANITIZE= "$PWD/built/lib/libnvgen.a" >/dev/null
}

@test "with -fcf-protection every object says so, and each entry has a landing pad" {
    need_x86_64
    build_runtime gcc -fcf-protection
    prints "" unprotected built/lib/libnvgen.a "IBT, SHSTK"
    readelf -sW built/lib/libnvgen.a | awk '$4 == "FUNC" && $5 == "GLOBAL" && $6 == "DEFAULT" { print $8 }' | sort >entries
    has "$(cat entries)" nvgen_thunk_wide
    objdump -d built/lib/libnvgen.a | awk '/endbr64/ && name { print name } { name = /^0.*>:$/ ? substr($2, 2, length($2) - 3) : "" }' | sort >landing
    prints "" comm -23 entries landing
}

@test "so it is with -mbranch-protection, and an exception passes a variadic call with signed returns" {
    protect=-mbranch-protection=standard
    build_runtime aarch64-linux-gnu-gcc "$protect -mno-outline-atomics"
    prints "" unprotected built/lib/libnvgen.a "BTI, PAC"
    # What the system links into a library may have no landing pads, and would switch BTI off.
    echo 'int atexit(void *handler) { return 0; } int pthread_atfork(void *a, void *b, void *c) { return 0; }' >stubs.c
    aarch64-linux-gnu-gcc $protect -shared -fPIC -nostartfiles stubs.c -Wl,--whole-archive built/lib/libnvgen.a -Wl,--no-whole-archive \
        -Wl,-z,now,-Bsymbolic-functions,-soname,libnvgen.so.3,--version-script="$ROOT/runtime/libnvgen.map" -o built/lib/libnvgen.so.3
    ln -s libnvgen.so.3 built/lib/libnvgen.so
    has "$(readelf -n built/lib/libnvgen.so.3)" "feature: BTI, PAC"
    echo 'extern "C" int risky(int count, ...);' >risky.hpp
    echo 'extern "C" int risky(int count, ...) { if (count) throw count; return 7; }' >risky.cpp
    cat >main.cpp <<'END'
#include "risky.hpp"
int main() {
    int sum = 0;
    for (int count = 0; count < 4; count++)
        try { sum += risky(count % 2, 1.5); } catch (int thrown) { sum += thrown; }
    return sum != 16;
}
END
    CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ nvgen build --all --runtime built/lib --cflags $protect risky.hpp
    aarch64-linux-gnu-g++ $protect -O2 main.cpp @nvgen.out/risky.ldflags risky.cpp -o app
    SPY=$BUILD/test/aarch64/spy.so spy qemu-aarch64 -cpu max -L /usr/aarch64-linux-gnu ./app
    same "$(shape)" 'risky::risky()risky::risky()risky::risky()risky::risky()'
}

# Every form that device code may hold, in a function that FOR_BOTH marks.
write_ranges() {
    cat >ranges.cpp <<'END'
#include <nvgen.hpp>
FOR_BOTH int both(int x) {
    NVGEN_SCOPE("App", 1, nullptr);
    NVGEN_SCOPEF("App", 1, "%d", x);
    nvgen::scoped_range range{"App", 1, "object"};
    NVGEN_MARK("App", 1, "mark");
    NVGEN_START("App", 1, "id", x);
    NVGEN_END(x);
    NVGEN_SET_LEVEL(NVGEN_LEVEL_API);
    return x;
}
END
}

# only_returns FLAGS...: on the device, that function's code is a return and nothing else.
only_returns() {
    clang++ "${STRICT[@]}" -O1 $(nvgen --print cflags) -S -emit-llvm "$@" ranges.cpp -o device.ll
    same "$(sed -n '/^define .*both/,/^}/p' device.ll | awk '/^ / { print $1 }')" ret
    omits nvgen cat device.ll
}

HOST_SHAPE='App::both(App::0(App::object(!App::markApp::id{})))'

@test "HIP: nothing on the device, and ranges on the host" {
    write_ranges
    echo '__attribute__((global)) void kernel(int *x);
int main() { return both(0); }' >>ranges.cpp
    hip=(-x hip -nogpulib -nogpuinc --offload-arch=gfx906 '-DFOR_BOTH=__attribute__((host, device))')
    only_returns "${hip[@]}" --cuda-device-only -fgpu-rdc
    clang++ "${STRICT[@]}" -O1 $(nvgen --print cflags) "${hip[@]}" --cuda-host-only -c ranges.cpp
    c++ ranges.o $(nvgen --print libs) -o app
    spy ./app
    same "$(shape)" "$HOST_SHAPE"
}

@test "SYCL: nothing on the device" {
    write_ranges
    only_returns -fsycl -DFOR_BOTH=
}

@test "OpenMP offload: nothing on NVIDIA's and AMD's devices" {
    write_ranges
    echo '#pragma omp declare target to(both)' >>ranges.cpp
    for device in nvptx64-nvidia-cuda amdgcn-amd-amdhsa; do
        only_returns -DFOR_BOTH= -fopenmp -Xclang -fopenmp-is-device --target=$device -nogpulib -ffreestanding \
            -isystem "$(clang -print-resource-dir)/include" \
            -Xclang -aux-triple -Xclang "$(clang -dumpmachine)"
    done
}
