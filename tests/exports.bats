#!/usr/bin/env bats
# Libraries with no header.
# shellcheck disable=SC2154,SC2034,SC2016

load support/common

CALLS='scale()scale()turn()swap()sum()visit(visit())escape()fail()'

# library FILE SOURCE FLAGS...
library() {
    cc -w -shared -fPIC -xc - -o "$1" "${@:3}" <<<"$2"
}

# use_calls COMPILER WIDTH FLAGS...
use_calls() {
    "$1" -O2 "-DWIDTH=$2" "${@:3}" -DLIBRARY -shared -fPIC "$CASES/exports/calls.c" -o libcalls.so
    "$1" -O2 "-DWIDTH=$2" "${@:3}" -c "$CASES/exports/calls.c" -o main.o
    "$1" main.o -L. -lcalls -o plain
}

# forwards COMMAND...
forwards() {
    prints "$EXPECTED" env "$@"
    prints "$EXPECTED" spy "$@"
    same "$(shape | sed 's/calls:://g')" "$CALLS"
}

outcomes() {
    listed '"\(.name)=\(.label // (.reason | sub(":.*"; "")))"' "$@" | paste -sd,
}

@test "a function whose address its library takes is left alone, unless a rule names it" {
    source='int tick(void) { return 1; } int tock(void) { return 2; } int (*table[])(void) = {tock};
        int is_tick(int (*f)(void)) { return f == tick; }'
    library libclock.so "$source" -Wl,-Bsymbolic-functions
    cc -xc - -fPIE -pie -L. -lclock -o app <<<'int tick(void), is_tick(int (*)(void)); int main(void) { return 4 + is_tick(tick); }'
    run -5 nvgen run --all -L. -lclock -- ./app
    has "$output" "1 selected function of clock cannot be wrapped"
    expected="is_tick=clock::is_tick,table=data,tick=address taken,tock=clock::tock"
    same "$(outcomes --all -L. -lclock)" "$expected"
    echo 'tick scoped' >tick.rules
    has "$(outcomes --all --rules tick.rules -L. -lclock)" "tick=clock::tick"
    library libclock.so "$source"
    has "$(outcomes --all --mode preload -L. -lclock)" "tick=clock::tick"
    c++ -O2 -shared -fPIC -xc++ - -o libzoo.so <<<'struct Cat { virtual int speak(); virtual ~Cat(); };
        int Cat::speak() { return 1; } Cat::~Cat() {}
        extern "C" { static int own(Cat *) __attribute__((alias("_ZN3Cat5speakEv"))); } void *guess() { return (void *)own; }' -w
    has "$(labels --all --library libzoo.so)" zoo::Cat::speak
    for model in small tiny; do
        aarch64-linux-gnu-gcc -O2 -mcmodel=$model -shared -fPIC -xc - -o libclock.so \
            <<<"static int own(void) __attribute__((alias(\"tick\"))); ${source/== tick/== own}"
        same "$(CC=aarch64-linux-gnu-gcc outcomes --all --library libclock.so)" "$expected"
    done
}

@test "vectors, x87, structs, variadics, callbacks, longjmp and errno pass in link, preload and ship mode" {
    flags=(16)
    if grep -qw avx /proc/cpuinfo; then flags=(32 -mavx); fi
    if grep -qw avx512f /proc/cpuinfo; then flags=(64 -mavx512f); fi
    use_calls cc "${flags[@]}"
    EXPECTED=$(./plain)
    for mode in link preload ship; do
        nvgen build --all -L. -lcalls --mode $mode -o $mode -- "${STRICT[@]}"
    done
    cc main.o @link/calls.ldflags -L. -lcalls -o linked
    forwards ./linked
    forwards LD_PRELOAD="$PWD/preload/libcalls.nvgen.so" ./plain
    cc -O2 "-DWIDTH=${flags[0]}" "${flags[@]:1}" -DLIBRARY -shared -fPIC "$CASES/exports/calls.c" @ship/calls.ldflags -o ship/libcalls.so
    forwards LD_LIBRARY_PATH=ship ./plain
    prints "$EXPECTED" nvgen run --all -L. -lcalls -- ./plain
    same "$(calls calls::visit)" 2
    prints "no findings" nvgen check --all -L. -lcalls --coverage --binary linked --baseline link/calls.nvgen.json
    refuses 1 "it has no wrapper of calls" nvgen check --all -L. -lcalls --binary plain
}

@test "and on processors with no xgetbv, or no way to ask which registers are in use" {
    [ "$(uname -m)" = x86_64 ] || skip "needs x86-64"
    for pair in Nehalem:16:-msse2 SandyBridge:32:-mavx; do
        IFS=: read -r processor width flag <<<"$pair"
        use_calls cc "$width" "$flag"
        EXPECTED=$(qemu-x86_64 -cpu "$processor" ./plain)
        nvgen build --all --library libcalls.so
        cc main.o @nvgen.out/calls.ldflags -L. -lcalls -o linked
        forwards qemu-x86_64 -cpu "$processor" ./linked
    done
}

@test "C++ gives the ranges that its header gives, with variants and thunks as one, and exceptions" {
    cp "$CASES"/classes/* .
    c++ -c main.cpp
    for compiler in g++ clang++; do
        $compiler -shared -fPIC zoo.cpp -o libzoo.so
        c++ main.o -L. -lzoo -o plain
        nvgen build --all --mode preload zoo.hpp -L. -lzoo -o header
        nvgen build --all --mode preload -L. -lzoo -o symbols
        spy LD_PRELOAD="$PWD/header/libzoo.nvgen.so" ./plain
        expected=$(shape)
        # A symbol does not say that it is private or inline.
        jq -r '.functions[] | select(.label) | "\"label:\(.label)\" scoped"' header/zoo.nvgen.json >same.rules
        nvgen build --mode preload -L. -lzoo --rules same.rules -o same
        prints "$(./plain)" spy LD_PRELOAD="$PWD/same/libzoo.nvgen.so" ./plain
        same "$(shape)" "$expected"
        prints "$(./plain)" spy LD_PRELOAD="$PWD/symbols/libzoo.nvgen.so" ./plain
        balanced
    done
    has "$(listed 'select(.name == "zoo::Both::~Both") | .symbols[]' --all -L. -lzoo --mode preload --used-by plain)" _ZThn
}

@test "templates, operators, conversions, tags, inline namespaces, lambdas and result types split into labels" {
    for compiler in g++ clang++; do
        $compiler -std=c++17 -shared -fPIC "$CASES/exports/names.cpp" -o libgeo.so
        same "$(listed '.label // empty' --all -L. -lgeo | sort)" "$(sed -n 's|^ *// \(geo::\)|\1|p' "$CASES/exports/names.cpp" | sort)"
    done
    same "$(listed 'select(.name | test("^(other::borrowed|std::vector::vector)$")) | .reason' --all -L. -lgeo | uniq)" \
        "another library's inline function or template"
    prints internal listed 'select(.name == "geo::detail::helper") | .level' --all -L. -lgeo
    prints "(const char *const *, const std::string &)" listed 'select(.name == "geo::geo") | .parameters' --all -L. -lgeo
}

@test "Fortran's procedures get their source names, and rules take either" {
    cat >solver.f90 <<'END'
module grid
contains
  real function refine(x)
    refine = 2 * x
  end function
end module
subroutine solve(text, x)
  use grid
  character(*) text
  x = refine(x) + len(text)
end subroutine
END
    gfortran -shared -fPIC solver.f90 -o libsolver.so
    gfortran -ffree-form -xf95 - -L. -lsolver -o app <<<'x = 1; call solve("abc", x); print *, x; end'
    prints "$(./app)" spy nvgen run --all -L. -lsolver -- ./app
    same "$(shape)" 'solver::solve(solver::grid::refine())'
    printf 'solve_ mark\ngrid::refine label=finer\n' >a.rules
    prints "solver::finer solver::solve" labels -L. -lsolver --rules a.rules
    library libf.so 'void mesh_mp_split_(){} void _QMmeshSpartPjoin(){} void _QPplain(){} void getc_(){} void getc(){} void Init_(){}'
    prints "f::Init_ f::getc f::getc_ f::mesh::part::join f::mesh::split f::plain" labels --all -L. -lf
}

@test "rules pick by name, overload and label; an expression asks for a header, once" {
    c++ -shared -fPIC -xc++ - -o libgeo.so <<<'namespace geo { void put(const char *) {} void put(int) {} void get() {} void drop() {} }'
    printf 'file library=libgeo.so name=G\n"geo::put(const char *)" level=user\nlabel:G::get mark\n' >a.rules
    same "$(listed '"\(.label) \(.kind) \(.level)"' --rules a.rules | paste -sd,)" 'null null null,G::get mark api,G::put scoped user,null null null'
    has "$(nvgen list --rules a.rules)" "not selected: name it in a rule"
    printf '\ngeo::* args=*\n' >b.rules
    refuses 1 "b.rules:2:13: error: an expression needs the prototype of 'geo::drop'" nvgen list -L. -lgeo --rules b.rules
    same "$(grep -c error: <<<"$output")" 1
    echo 'absent scoped' >c.rules
    refuses 1 "no rule selects one of its functions" nvgen build -L. -lgeo --rules c.rules
}

@test "data and what no wrapper may stand under are skipped, with the reason" {
    library libx.so 'int count; __thread int own; void my_setjmp(){} void vfork(){} void jump_fcontext(){} void dlopen(){} void mcount(){}
        void _Unwind_Resume(){} void _ZGVdN4v_sin(){} void __tls_get_addr(){} void __rust_probestack(){} void _init(){} void malloc(){}
        void good(){} __asm__(".globl table\ntable:");' -nostartfiles -fno-builtin
    same "$(outcomes --all -L. -lx | tr , '\n' | sort)" "$(sort <<'END'
count=data
own=thread-local data
table=no type
my_setjmp=returns twice
vfork=returns twice
jump_fcontext=switches stacks
dlopen=looks at its caller
mcount=looks at its caller
_Unwind_Resume=looks at its caller
_ZGVdN4v_sin=calling convention
__tls_get_addr=calling convention
__rust_probestack=calling convention
_init=start-up
malloc=allocator
good=x::good
END
)"
    has "$(nvgen list --all -L. -lx)" "x: 1 of 12 functions wrapped"
    echo 'count scoped' >a.rules
    refuses 1 "a.rules:1:1: error: cannot wrap 'count' in link mode (data" nvgen list -L. -lx --rules a.rules
}

@test "a Qt class's members that may be signals are skipped" {
    c++ -shared -fPIC -xc++ - -o libq.so <<<'struct Timer { Timer(); virtual int qt_metacall(); void timeout(); };
        Timer::Timer() {} int Timer::qt_metacall() { return 0; } void Timer::timeout() {}'
    prints "q::Timer::Timer q::Timer::qt_metacall" labels --all -L. -lq
    has "$(nvgen list --all -L. -lq)" "may be a Qt signal"
}

@test "aliases are one range, and versions and ifuncs reach the function that the program was linked to" {
    echo 'V1 { global: *; }; V2 { global: pick; } V1;' >map
    library libnet.so 'int PNet_Send() { return 1; } int Net_Send() __attribute__((weak, alias("PNet_Send")));
        int folded() __attribute__((alias("PNet_Send")));
        static int fast() { return 2; } static void *choose() { return fast; } int tuned() __attribute__((ifunc("choose")));
        __attribute__((symver("pick@V1"))) int first() { return 3; } __attribute__((symver("pick@@V2"))) int second() { return 4; }' \
        -Wl,--version-script=map
    cc -w -xc - -L. -lnet -o app <<<'__asm__(".symver old, pick@V1");
        int main() { int a = Net_Send(), b = PNet_Send(), c = folded(), d = tuned(), e = old(); printf("%d%d%d%d%d%d", a, b, c, d, e, pick()); }'
    echo 'Net_* also=P*' >a.rules
    prints 111234 spy nvgen run --all -L. -lnet --rules a.rules -- ./app
    same "$(shape)" 'net::Send()net::Send()net::folded()net::tuned()net::pick()net::pick()'
    has "$(nvgen list --all -L. -lnet)" "same symbol as Net_Send: its calls show as net::Send"
    for pair in 'skip=' 'mark=!net::PNet_Send'; do
        echo "PNet_Send ${pair%=*}" >a.rules
        prints 111234 spy nvgen run --all -L. -lnet --rules a.rules -- ./app
        has "$(shape)" "net::Send()${pair#*=}net::folded()"
    done
}

@test "NAME comes from the soname, the file's name, or what a linker script leads to; each -l is a library" {
    for pair in libfftw3.so.3=fftw3 libpython3.11.so.1.0=python3.11 libgtk-3.so.0=gtk-3 libstdc++.so.6=stdc++ libSDL2-2.0.so.0=SDL2-2.0 libsolid.so=solid; do
        library file.so 'void f(){}' -Wl,-soname,"${pair%=*}"
        prints "${pair#*=}::f" labels --all --library file.so
    done
    library libbare.so.9 'void old(){}'
    library libbare.so.10 'void new(){}'
    prints bare::new labels --all -L. -lbare
    library 'my plugin.so' 'void g(){}'
    echo 'INPUT(file.so)' >libscript.so
    cc -c -xc - -o h.o <<<'void h(void){} __attribute__((visibility("hidden"))) void inner(void){}'
    ar rc libold.a h.o
    prints "solid::f old::h my plugin::g" labels --all -L. -lscript -lold --library 'my plugin.so'
    prints "both::f both::g" labels --all --name both -L. -lscript --library 'my plugin.so'
    nvgen build --all -L. -lold
    cc -w -xc - -xnone @nvgen.out/old.ldflags libold.a -o app <<<'int main() { h(); }'
    spy ./app
    same "$(shape)" 'old::h()'
}

@test "--used-by leaves what is called" {
    library libx.so 'void a(){} void b(){} int c;'
    cc -w -xc - -L. -lx -o app <<<'int main() { b(); }'
    prints b=x::b outcomes --all -L. -lx --used-by app
    refuses 1 "calls none of its functions" nvgen list --all -L. -lx --used-by /bin/true
}

@test "what cannot work without a header says so" {
    library libx.so 'void a(){}'
    refuses 1 "an overlay puts guards into sources" nvgen build --all -L. -lx --mode overlay
    refuses 1 "-p gives the flags for a header" nvgen list --all -L. -lx -p .
    refuses 2 "pass --all and a library" nvgen list -L. -lx
    refuses 1 "cannot find the library -labsent" nvgen list --all -labsent
    library libdata.so 'int a;'
    refuses 1 "it exports no function of its own" nvgen build --all -L. -ldata
    clang --target=riscv64-linux-gnu -c -xc - -o riscv.o <<<'void a(void){}'
    refuses 1 "'riscv.o' is not for x86-64 or AArch64" nvgen list --all --library riscv.o
    clang --target=aarch64-linux-gnu -c -xc - -o arm.o <<<'void a(void){}'
    CC='clang --target=x86_64-linux-gnu' refuses 1 "is for aarch64, but the compiler is for x86_64" nvgen build --all --library arm.o
    cc -flto -c -xc - -o lto.o <<<'void a(void){}'
    refuses 1 "is compiled with -flto" nvgen list --all --library lto.o
    head -c 2000 libx.so >libcut.so
    refuses 1 "is damaged" nvgen list --all -L. -lcut
}

@test "the C library itself, with a shell that forks and jumps" {
    run -0 --separate-stderr nvgen run --quiet --all -lc -- bash -c 'echo a | cat; (exit 3); echo $?'
    same "$output|$stderr" $'a\n3|'
    [ "$(calls c::fork)" -gt 1 ]
}

@test "libclang is not loaded" {
    LD_DEBUG=files nvgen list --all -lz 2>loaded
    has "$(cat loaded)" libelf
    omits libclang cat loaded
}
