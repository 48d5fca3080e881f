#!/usr/bin/env bats
# run --auto and list --used-by. tests/auto has real programs.
# shellcheck disable=SC2016,SC2153,SC2154

load support/common

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_btl=self,vader

# library PATH SOURCE FLAGS...
library() {
    mkdir -p "$(dirname "$1")"
    cc -shared -fPIC -x c - -x none "${@:3}" "-Wl,-soname,$(basename "$1")" -o "$1" <<<"$2"
}

# program NAME SOURCE FLAGS...
program() {
    cc -include stdio.h -x c - -x none "${@:3}" -o "$1" <<<"$2"
}

# ./app calls libtop, which calls liblow.
use_layers() {
    library liblow.so.1 'int add(int a, int b) { return a + b; } int unused(void) { return 0; } int table[2];'
    library libtop.so.2 'int add(int, int); extern int table[]; int twice(int a) { return add(a, a) + *table; }' liblow.so.1
    program app 'int twice(int); int main(void) { printf("%d\n", twice(21)); return 0; }' libtop.so.2
}

# ./host PLUGIN prints the plugin's start(2).
use_host() {
    program host 'int main(int n, char **v) { printf("%d\n", ((int (*)(int))dlsym(dlopen(v[1], RTLD_LAZY), "start"))(2)); }' -include dlfcn.h
}

# Under the spy.
auto() {
    spy nvgen run --auto "$@"
}

@test "it wraps the calls of a program and of its libraries, with no compiler, and says so in one line" {
    use_layers
    CC=absent run -0 --separate-stderr auto -- ./app
    same "$output $stderr" "42 nvgen: note: --auto wrapped the calls into low, top"
    same "$(shape)" 'top::twice(low::add())'
    same "$(labels --used-by app)" "top::twice low::add"
    has "$(nvgen list --used-by app)" "wraps 2 functions of top, low."

    program idle 'int twice(int); int main(int n, char **v) { return n > 5 ? twice(n) : 3; }' libtop.so.2
    run -3 nvgen run --auto --timeline -- ./idle
    lacks "$output" "got no call"
}

@test "it follows run paths and LD_LIBRARY_PATH, runs the program once, and notices another library" {
    unset LD_LIBRARY_PATH
    mark='__attribute__((constructor)) static void mark(void) { fputs("x", fopen("runs", "a")); }'
    library "my lib/libpick.so" "$mark int pick(void) { return 1; }" -include stdio.h
    library other/libextra.so 'int extra(void) { return 2; }'
    library other/libpick.so 'int extra(void); int pick(void) { return extra(); }' other/libextra.so
    mkdir bin
    program bin/app 'int pick(void); int main(void) { printf("%d\n", pick()); }' "my lib/libpick.so" '-Wl,--enable-new-dtags,-rpath,$ORIGIN/../my lib'
    ln -s bin/app link
    PATH=$PWD:$PATH prints 1 auto -- link
    same "$(shape) $(<runs)" 'pick::pick() x'
    LD_LIBRARY_PATH=other prints 2 auto -- ./link
    same "$(shape)" 'pick::pick(extra::extra())'
    prints 2 auto -- env LD_LIBRARY_PATH=other ./link
    same "$(shape)" 'pick::pick(extra::extra())'

    before=$(ls -liR --full-time "$NVGEN_CACHE"/*/)
    auto -- ./link
    same "$(ls -liR --full-time "$NVGEN_CACHE"/*/)" "$before"
    library "my lib/libpick.so" 'int pick(void) { return 7; } void *malloc(unsigned long n) { extern void *__libc_malloc(unsigned long); return __libc_malloc(n); }'
    run -0 nvgen run --auto -- ./link
    has "$output" "found no call into a library"
    has "$output" "libpick.so' replaces malloc, and is left out"
}

@test "it follows a script into its interpreter and into what that starts" {
    use_layers
    for line in "$PWD/app" " $PWD/app -x" "/usr/bin/env app" "/usr/bin/env -S A=1 app -x" "/usr/bin/env -Sapp -x" "$PWD/first"; do
        printf '#!%s\n' "$PWD/app" >first
        printf '#!%s\n' "$line" >script
        chmod +x first script
        PATH=$PWD:$PATH prints 42 auto -- ./script
        same "$(shape)" 'top::twice(low::add())'
    done
    same "$(labels --used-by script)" "top::twice low::add"
    printf '#!/bin/sh\n./app\n' >script
    for words in "" "--used-by app"; do
        read -ra options <<<"$words"
        run -0 auto "${options[@]}" -- ./script
        same "$output" $'42\nnvgen: note: --auto wrapped the calls into low, top'
        same "$(shape)" 'top::twice(low::add())'
    done
}

@test "each symbol goes to the library that provides it, in its version, and the C library keeps its own" {
    echo 'V1 { global: *; }; V2 { global: get; } V1;' >versions
    echo 'W1 { global: *; }; W2 { global: put; } W1;' >others
    two='int old(void) { return 1; } int new(void) { return 2; } __asm__(".symver old, NAME@X1\n.symver new, NAME@@X2");'
    library libget.so "$(sed 's/NAME/get/g; s/X/V/g' <<<"$two") int both(void) { return 3; } int atoi(const char *s) { return 4; }" -Wl,--version-script=versions
    library libput.so "$(sed 's/NAME/put/g; s/X/W/g' <<<"$two") int both(void) { return 5; }" -Wl,--version-script=others
    program app '__asm__(".symver put, put@W1"); int get(void), put(void), both(void), atoi(const char *);
        int main(void) { int a = get(), b = put(), c = both(); printf("%d %d %d %d\n", a, b, c, atoi("9")); }' -fno-builtin libget.so libput.so
    prints "2 1 3 4" auto -- ./app
    same "$(shape)" 'get::get()put::put()get::both()'
}

@test "a name that stands for two functions shows under each one's library" {
    echo 'A1 { global: *; }; A2 { global: get; } A1;' >a && echo 'B { global: *; };' >b
    library liba.so 'int both(void) { return 1; } int get(void) { return 2; }'
    library libb.so 'int both(void) { return 3; }' -Wl,--version-script=b
    library libvia.so 'int both(void); int via(void) { return both(); }' libb.so
    program app 'int both(void), get(void), via(void); int main(void) { printf("%d %d %d\n", both(), get(), via()); }' liba.so libvia.so
    library liba.so 'int both(void) { return 1; } int old(void) { return 2; } int new(void) { return 4; }
        __asm__(".symver old, get@A1\n.symver new, get@@A2");' -Wl,--version-script=a
    prints "1 2 3" ./app
    prints "1 2 3" auto -- ./app
    same "$(count a::both) $(count b::both) $(count a::get) $(count)" "1 1 1 4"
    same "$(labels --used-by app)" "a::both a::get via::via b::both"
}

@test "a function's address stays what it is, and calls through it are listed with the reason" {
    library libclock.so 'int tick(void) { return 1; } int tock(void) { return 2; } int is_tick(int (*f)(void)) { return f == tick; }' -Wl,-Bsymbolic-functions
    program app 'int tick(void), tock(void), is_tick(int (*)(void)); int (*volatile later)(void) = tock;
        int main(void) { int known = is_tick(tick); printf("%d %d\n", known, tick() + later()); }' -fPIE -pie libclock.so
    run -0 nvgen run --auto -- ./app
    same "${lines[0]} $(calls clock::tick) $(calls clock::tock)" "1 3 1 0"
    has "$output" "some calls of clock::tick, clock::tock may be missing; 'nvgen.trace/rank-0.unreached.txt' says why"
    has "$(cat nvgen.trace/rank-0.unreached.txt)" "clock::tock, in $PWD/app: its address is taken, and a call through a pointer gets no range"
    same "$(labels --used-by app)" "clock::is_tick clock::tick"
    has "$(listed 'select(.name == "tock") | .reason' --used-by app)" "address taken"
    nvgen run --auto -- ./app # the list is part of a trace, which may be replaced
    nvgen run --auto -- ./app
}

@test "a function that cannot be wrapped is listed with its reason, also in a library that comes late" {
    library libco.so 'int co_switch(void) { return 1; }'
    library plugin.so 'int co_switch(void); int start(int n) { return n + co_switch(); }' libco.so
    use_host
    nvgen run --auto -- ./host ./plugin.so
    has "$(cat nvgen.trace/rank-0.unreached.txt)" "co_switch, in $PWD/./plugin.so: switches stacks"
}

@test "C++: virtual calls get ranges, an exception passes, and the runtimes have none" {
    echo 'namespace zoo { struct Cat { Cat(); virtual int speak(int); }; }' >zoo.hpp
    c++ -shared -fPIC -include zoo.hpp -include stdexcept -x c++ - -o libzoo.so <<<'
        zoo::Cat::Cat() {} int zoo::Cat::speak(int) { throw std::runtime_error("hiss"); }'
    c++ -fopenmp -include zoo.hpp -include iostream -include omp.h -x c++ - -L. -lzoo -o app <<<'
        int main() { try { (new zoo::Cat)->speak(omp_get_level()); } catch (std::exception &e) { std::cout << e.what(); } }'
    prints hiss auto -- ./app
    same "$(shape)" 'zoo::Cat::Cat()zoo::Cat::speak()'
    prints hiss auto -lgomp -- ./app
    same "$(count gomp::omp_get_level)" 1
}

@test "it follows dlopen, with or without the options that name what comes late" {
    use_layers
    use_host
    for flags in "" -fno-plt -nostartfiles -Wl,--build-id=none; do
        library plugin.so 'int twice(int); int start(int a) { return twice(a); }' libtop.so.2 $flags
        CC=absent prints 4 auto -- ./host ./plugin.so
        same "$(shape)" 'top::twice(low::add())'
    done
    for added in -ltop "--library libtop.so.2" "--used-by plugin.so"; do
        read -ra words <<<"$added"
        prints 4 auto "${words[@]}" -- ./host ./plugin.so
        same "$(shape)" 'top::twice(low::add())'
    done
    refuses 1 "cannot find the library -labsent" auto -labsent -- ./host
}

@test "a library's calls to itself and a plugin's calls into its host get a range only with -l" {
    library libhost.so 'int api(int a) { return a; } int inner(int a) { return a; }
        int load(const char *name) { return ((int (*)(int))dlsym(dlopen(name, RTLD_NOW), "start"))(inner(2)); }' -include dlfcn.h
    library liblow.so 'int add(int a, int b) { return a + b; }'
    library plugin.so 'int api(int), own(int), add(int, int); int start(int a) { return add(api(a), own(a)); }' libhost.so liblow.so
    program app 'int load(const char *); int own(int a) { return a; } int main(void) { printf("%d\n", load("./plugin.so")); }' -rdynamic libhost.so
    prints 4 auto -- ./app
    same "$(shape)" 'host::load(low::add())'
    prints 4 auto -lhost -- ./app
    same "$(shape)" 'host::load(host::inner()host::api()low::add())'
}

@test "calls through ctypes get their range, and ctypes sees the function's own address" {
    library libcalc.so 'int solve(int n) { return n + 1; } void *where(void) { return solve; }' -Wl,-Bsymbolic
    script='import ctypes
calc = ctypes.CDLL("libcalc.so")
calc.where.restype = ctypes.c_void_p
print(sum(calc.solve(i) for i in range(100)), calc.where() == ctypes.cast(calc.solve, ctypes.c_void_p).value)'
    prints "5050 True" auto -- "$PYTHON" -c "$script"
    same "$(count calc::solve)" 100
    echo 'int solve(int n); // nvgen: args=n' >calc.h
    prints "5050 True" spy nvgen run calc.h -- "$PYTHON" -c "$script"
    same "$(count calc::solve) $(count)" "100 100"
}

@test "a function that the user has named, and that the program looks up with dlsym, is listed" {
    library libcalc.so 'int start(int n) { return n; }'
    use_host
    echo 'int start(int n); // nvgen: scoped' >calc.h
    for options in calc.h "--auto -lcalc"; do
        read -ra words <<<"$options"
        nvgen run "${words[@]}" -- ./host libcalc.so
        has "$(cat nvgen.trace/rank-0.unreached.txt)" "calc::start, in $PWD/host: it is looked up with dlsym"
    done
}

@test "the program sees no extra child, signal or descriptor while tables are written" {
    use_layers
    library plugin.so 'int twice(int); int start(int a) { return twice(a); }' libtop.so.2
    program app 'static int signals; static void count(int signal) { signals++; }
        int main(void) {
            for (int i = 1; i < 32; i++) signal(i, count);
            int before = dup(0), result = ((int (*)(int))dlsym(dlopen("./plugin.so", RTLD_LAZY), "start"))(2);
            printf("%d %d %d %d %d\n", result, dup(0) - before, signals, wait(0), dlerror() != 0);
        }' -include dlfcn.h -include signal.h -include unistd.h -include sys/wait.h
    prints "4 1 0 -1 0" nvgen run --auto -- ./app
    same "$(calls low::add)" 1
}

@test "a function that is named like one of the C library's is listed, unless that one is obsolete" {
    library libsim.so 'int step(void) { return 0; } int sync(void) { return 0; }' -fno-builtin
    program app 'int step(void), sync(void); int main(void) { return step() + sync(); }' -fno-builtin libsim.so
    nvgen run --auto -- ./app
    same "$(calls sim::step) $(calls sim::sync)" "1 0"
    has "$(cat nvgen.trace/rank-0.unreached.txt)" "sync, in $PWD/app: the C library or another runtime defines it too"
    nvgen run --auto -lsim -- ./app
    same "$(calls sim::sync)" 1
}

@test "plugins keep their ranges after clearenv, chdir and a failed dlopen, and dlmopen is listed" {
    library liblow.so 'int add(int a, int b) { return a + b; }' -Wl,--build-id=none
    library plugin.so 'int add(int, int); int start(int a) { return add(a, a); }' liblow.so -Wl,--build-id=none
    library broken.so 'extern int absent; int *use = &absent;'
    program app 'int main(void) {
        char *broken = realpath("broken.so", 0);
        clearenv();
        dlmopen(LM_ID_NEWLM, "./plugin.so", RTLD_NOW);
        int (*start)(int) = dlsym(dlopen("./plugin.so", RTLD_LAZY), "start");
        if (unlink("liblow.so") || chdir("/") || dlopen(broken, RTLD_NOW) || !dlopen("libm.so.6", RTLD_NOW)) return 1;
        printf("%d\n", start(1) + start(2)); }' -D_GNU_SOURCE -include dlfcn.h -include stdlib.h -include unistd.h
    prints 6 nvgen run --auto -- ./app
    same "$(calls low::add)" 2
    has "$(cat nvgen.trace/rank-0.unreached.txt)" "./plugin.so, in $PWD/app: it is opened with dlmopen"
}

@test "two plugins may open each other in turn" {
    library liblow.so 'int add(int a, int b) { return a + b; }'
    for name in a b; do
        library $name.so 'int add(int, int); void *load(const char *name) { void *volatile other = dlopen(name, RTLD_LAZY); add(1, 2); return other; }' \
            -include dlfcn.h liblow.so
    done
    program app 'static void *load(void *from, const char *name) { return ((void *(*)(const char *))dlsym(from, "load"))(name); }
        int main(void) { void *a = dlopen("./a.so", RTLD_LAZY), *b = load(a, "./b.so"); dlclose(a); return !load(load(b, "./a.so"), "./b.so"); }' -include dlfcn.h
    auto -- timeout -s KILL 60 ./app
    same "$(count low::add)" 3
}

@test "a fatal signal ends a process that waits for a table, and the wait is not its range's time" {
    library plugin.so 'int sqlite3_sleep(int); int start(int a) { return sqlite3_sleep(a); }' -lsqlite3
    program app 'int main(void) { FILE *pid = fopen("pid", "w"); fprintf(pid, "%d", getpid()); fclose(pid);
        nvtxRangePushA("load"); dlsym(dlopen("./plugin.so", RTLD_LAZY), "start"); pause(); }' \
        -include dlfcn.h -include unistd.h -I"$NVTX" -include nvtx3/nvToolsExt.h
    # This compiler signals the program, and does not answer until that is gone.
    cat >slow <<'END'
#!/bin/sh
case "$*" in *.nvgen.so*)
    sleep 0.5
    kill "$(cat pid)"
    timeout 10 tail -s 0.05 --pid "$(cat pid)" -f /dev/null && echo ended >seen
    sleep 0.5
    exit 1 ;;
esac
exec cc "$@"
END
    chmod +x slow
    CC=./slow NVGEN_CACHE=$PWD/cache run -143 nvgen run --auto -- ./app
    prints ended cat seen
    prints true report '.overhead_ns > 5e8 and .ranges[0].total_ns < .overhead_ns'
    [[ $output =~ includes\ ([0-9.]+)\ s ]]
    prints true report "${BASH_REMATCH[1]} <= .wall_ns / 1e9 + 0.005"
}

@test "a process that outlives run does not hang, and says what it leaves out" {
    use_layers
    library plugin.so 'int twice(int); int start(int a) { return twice(a); }' libtop.so.2
    use_host
    mkfifo go printed
    auto -- sh -c '(read -r _ <go; ./host ./plugin.so >printed 2>errors) >/dev/null 2>&1 3>&- &'
    echo >go
    same "$(timeout 60 cat printed)" 4
    has "$(<errors)" "cannot reach 'nvgen run', which has ended"
}

@test "a library that was replaced after it was loaded is left out, with the reason" {
    use_host
    cc -shared -fPIC -xc - -o plugin.so <<<'int start(int a) { return a; }'
    program app 'int main(void) { char path[99]; int file = open("plugin.so", O_RDONLY); sprintf(path, "/proc/self/fd/%d", dup2(file, 77));
        printf("%d\n", ((int (*)(int))dlsym(dlopen(path, RTLD_NOW), "start"))(2)); }' -include dlfcn.h -include fcntl.h -include unistd.h
    refuses 0 "'/proc/self/fd/77' is left out: that file is gone, or is not the one that was loaded" auto -- ./app
    same "${lines[0]}" 2
}

@test "a function that has a guard gets no second range, and its neighbour gets one" {
    printf '%s\n' 'namespace geo {' 'int guarded(int n); // nvgen: scoped' 'int guarded(double n);' \
        '// nvgen: scoped' 'template <class T> T twice(T n) { return n + n; }' 'extern template int twice(int);' '}' 'extern "C" int geo_c(int n); // nvgen: scoped' >geo.hpp
    printf '%s\n' '#include "geo.hpp"' 'int geo::guarded(int n) { return n; }' 'int geo::guarded(double) { return 0; }' \
        'template int geo::twice(int);' 'int geo_c(int n) { return n; }' >geo.cpp
    overlay --name Own geo.hpp geo.cpp
    c++ -O2 -s -shared -fPIC "${FLAGS[0]}" "$COPY/geo.cpp" "${FLAGS[1]}" -o libgeo.so
    c++ -include geo.hpp -xc++ - -L. -lgeo -o app <<<'int main() { geo::guarded(0); geo::guarded(0.0); geo::twice(0); return geo_c(0); }'
    auto -- ./app
    same "$(shape)" 'Own::guarded()geo::guarded()Own::twice()Own::geo_c()'
}

@test "throttling is on unless NVGEN_THROTTLE says otherwise, and tune's rules apply" {
    use_layers
    program hot 'int twice(int); int main(void) { for (int i = 0; i < 200000; i++) twice(i); }' libtop.so.2
    nvgen run --auto -- ./hot
    prints '[200000,true]' report '.ranges[] | select(.label == "low::add") | [.calls, .throttled]'
    NVGEN_THROTTLE=off nvgen run --auto -- ./hot
    prints '[200000,false]' report '.ranges[] | select(.label == "low::add") | [.calls, .throttled]'
    printf '%s\n' 'label:low::add skip' 'twice label="a \\ \"b\"??/"' 'absent skip' >own.rules
    run -0 auto --rules own.rules -- ./app
    has "$output" "own.rules:3:"
    lacks "$output" "own.rules:1:"
    has "$(shape)" 'top::a '
    has "$(shape)" '??/()'
}

@test "a library that is named keeps its own labels and skips, and each call is counted once" {
    library libgeo.so 'int geo_a(void) { return 1; } int geo_b(void) { return 2; } int geo_c(void) { return 3; }'
    printf '%s\n' '// nvgen: file name=Geo' '// nvgen: scoped' 'int geo_a(void);' '// nvgen: skip' 'int geo_b(void);' 'int geo_c(void);' >geo.h
    program app 'int main(void) { geo_a(); geo_b(); geo_c(); }' -include geo.h libgeo.so
    auto geo.h -- ./app
    same "$(shape)" 'Geo::a()Geo::c()'
}

@test "shipped rules serve a library whose header can be read, and symbols serve otherwise" {
    program app 'int main(void) { sqlite3 *db; sqlite3_open(":memory:", &db); sqlite3_mutex_free(0); return sqlite3_close(db); }' -include sqlite3.h -lsqlite3
    run -0 auto --show -- ./app
    same "$output" "nvgen: note: --auto wrapped the calls into SQLite"
    has "$(shape)" 'SQLite::open'
    has "$(shape)" ':memory:'
    omits mutex shape
    mkdir broken && echo '#include <absent.h>' >broken/sqlite3.h
    run -0 auto -Ibroken -- ./app
    has "$output" "sqlite3 gets ranges without arguments"
    has "$(shape)" 'sqlite3::open('
    rm broken/sqlite3.h
    auto -Ibroken -- ./app
    has "$(shape)" 'SQLite::open('
    echo '#include <absent.h>' >broken/sqlite3.h # hides the one that the cached wrappers are from
    auto -Ibroken -- ./app
    has "$(shape)" 'sqlite3::open('
}

@test "a compiler that fails or a libclang that crashes costs a library its arguments, and is tried once" {
    program app 'int main(void) { sqlite3 *db; sqlite3_open(":memory:", &db); return sqlite3_close(db); }' -include sqlite3.h -lsqlite3
    printf '#!/bin/sh\ncase "$*" in *.nvgen.so*) echo >>builds; echo refused >&2; exit 1;; esac\nexec cc "$@"' >failing
    chmod +x failing
    mkdir crashing && echo '#pragma clang __debug parser_crash' >crashing/sqlite3.h
    for options in "" -Icrashing; do
        CC=./failing run -0 auto ${options:+"$options"} -- ./app
        has "$output" "sqlite3 gets ranges without arguments"
        same "$(shape) $(wc -l <builds)" 'sqlite3::open()sqlite3::close() 1'
    done

    use_layers
    echo 'int twice(int a);' >top.h
    printf 'file name=Top header=top.h library=top\ntwice args=a\n' >top.rules
    ln -s libtop.so.2 libtop.so
    rm builds
    CC=./failing run -0 auto --rules top.rules -- ./app
    lacks "$output" refused
    same "$(shape) $(wc -l <builds)" 'top::twice(low::add()) 1'
    CC=./failing refuses 1 refused auto --all top.h -- ./app
    same "$(wc -l <builds)" 2
}

@test "a library shows under one NAME, and shipped rules reach one that comes late" {
    library plugin.so 'int start(int a) {
        void *db; extern int sqlite3_open(const char *, void **), sqlite3_close(void *), sqlite3Strlen30(const char *);
        sqlite3_open(":memory:", &db); sqlite3_close(db); return sqlite3Strlen30("four"); }' -lsqlite3
    use_host
    for options in "" "--rules sqlite3"; do
        read -ra words <<<"$options"
        prints 4 auto --show "${words[@]}" -- ./host ./plugin.so
        has "$(shape)" 'SQLite::open(filename=:memory:)'
        has "$(shape)" 'SQLite::Strlen30()'
        omits sqlite3:: shape
        CC=absent run -0 auto "${words[@]}" -- ./host ./plugin.so
        same "$(grep -c "there is no C compiler" <<<"$output")" 1
        same "$(shape)" 'sqlite3::open()sqlite3::close()sqlite3::Strlen30()'
    done
}

@test "calls of BLAS through a table of pointers get their range, with or without a compiler" {
    program app 'double cblas_dasum(int, const double *, int), (*volatile table[])(int, const double *, int) = {cblas_dasum};
        int main(void) { printf("%g\n", table[0](2, (double[]){1, -2}, 1)); }' -lblas
    for compiler in cc absent; do
        CC=$compiler prints 3 auto -- ./app
        same "$(count blas::cblas_dasum)" 1
    done
}

@test "rules of the user's whose header is missing leave their library to its symbols" {
    use_layers
    printf 'file name=Top header=absent.h library=top\ntwice args=a\n' >top.rules
    run -0 auto --rules top.rules -- ./app
    has "$output" "the library of 'top.rules' goes by its symbols"
    same "$(shape)" 'top::twice(low::add())'
}

@test "a program that is out of reach gets a message, and runs" {
    use_layers
    program static 'int main(void) { return 3; }' -static
    refuses 3 "'./static' is linked statically" nvgen run --auto -- ./static
    refuses 1 "is linked statically" nvgen list --used-by static
    aarch64-linux-gnu-gcc -x c - -o foreign <<<'int main(void) { return 0; }'
    run nvgen run --auto -- ./foreign
    has "$output" "built for another architecture"
    echo 'exit 4' >bare && chmod +x bare
    refuses 4 "nor a script that starts with #!" nvgen run --auto -- ./bare
    run -127 nvgen run --auto -- ./absent
    same "$output" "nvgen: error: cannot run './absent': No such file or directory"
    cc -c -x c - -o part.o <<<'int part;'
    refuses 1 "is not linked yet" nvgen list --used-by part.o
    refuses 1 "cannot find the program 'absent'" nvgen list --used-by absent

    # Only root can give a file away; for anyone else the system has such a program.
    setuid=$(command -v su)
    [ "$UID" != 0 ] || { cp /bin/true setuid && chown nobody setuid && chmod u+s setuid && setuid=./setuid; }
    refuses 0 "is setuid" nvgen run --auto -- "$setuid" --help
}

@test "under a launcher and around it: one line, the application's libraries, and other children unharmed" {
    use_layers
    launch=(mpirun --oversubscribe -n 3)
    for way in "${launch[*]} nvgen run --auto --" "nvgen run --auto -- ${launch[*]}"; do
        read -ra words <<<"$way"
        run -0 --separate-stderr "${words[@]}" ./app
        same "$(grep 'auto wrapped' <<<"$stderr")" "nvgen: note: --auto wrapped the calls into low, top"
        same "$output $(calls low::add)" $'42\n42\n42 3'
    done
    has "$(auto -- timeout 9 ./app git 2>&1)" "calls into low, top"
    library other/libown.so 'int add(int a, int b) { return a - b; }'
    program child 'int add(int, int); __attribute__((weak)) int twice(int); int main(void) { printf("%d %d\n", add(5, 3), !twice); }' \
        -fPIE -pie other/libown.so "-Wl,-rpath,$PWD/other"
    prints $'42\n2 1' auto --used-by app -- sh -c './app; ./child'
}
