#!/usr/bin/env bats
# run --auto and list --used-by. tests/auto has real programs.
# shellcheck disable=SC2016,SC2154

load support/common

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_btl=self,vader

UNSEEN='; add a library that is loaded later with -l, and a child program with --used-by'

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

# Under the spy.
auto() {
    spy nvgen run --auto "$@"
}

@test "it wraps the calls of a program and of its libraries, in one object, and says so in one line" {
    use_layers
    run -0 --separate-stderr auto -- ./app
    same "$output $stderr" "42 nvgen: note: --auto wraps 2 functions of top, low$UNSEEN"
    same "$(shape)" 'top::twice(low::add())'
    [[ $(auto --quiet --used-by app -- sh -c 'echo "$LD_PRELOAD"' 2>&1) =~ ^[^:]*/libauto.nvgen.so$ ]]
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

    cat >counted <<<$'#!/bin/sh\necho >>compiled\nexec cc "$@"' && chmod +x counted
    CC=$PWD/counted auto -- ./link
    rm compiled
    CC=$PWD/counted auto -- ./link
    [ ! -e compiled ]
    library "my lib/libpick.so" 'int pick(void) { return 7; } void *malloc(unsigned long n) { extern void *__libc_malloc(unsigned long); return __libc_malloc(n); }'
    CC=$PWD/counted run -0 auto -- ./link
    has "$output" "finds no call into a library"
    has "$output" "libpick.so' replaces malloc, and is left out"
}

@test "a script stands for its interpreter, and --used-by names what it starts" {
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
    run -0 auto -- ./script
    has "$output" "$UNSEEN"
    run -0 auto --used-by app -- ./script
    same "$output" $'nvgen: note: --auto wraps 2 functions of top, low\n42'
    same "$(shape)" 'top::twice(low::add())'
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

@test "a name that stands for two functions is left alone, with the reason" {
    echo 'A1 { global: *; }; A2 { global: get; } A1;' >a && echo 'B { global: *; };' >b
    library liba.so 'int both(void) { return 1; } int get(void) { return 2; }'
    library libb.so 'int both(void) { return 3; }' -Wl,--version-script=b
    library libvia.so 'int both(void); int via(void) { return both(); }' libb.so
    program app 'int both(void), get(void), via(void); int main(void) { printf("%d %d %d\n", both(), get(), via()); }' liba.so libvia.so
    library liba.so 'int both(void) { return 1; } int old(void) { return 2; } int new(void) { return 4; }
        __asm__(".symver old, get@A1\n.symver new, get@@A2");' -Wl,--version-script=a
    prints "1 2 3" ./app
    prints "1 2 3" auto -- ./app
    same "$(shape)" 'via::via()'
    same "$(listed 'select(.reason) | "\(.name) \(.reason | sub(":.*"; ""))"' --used-by app)" $'both defined twice\nget several versions'
}

@test "a function whose address a library compares is left alone, with the reason" {
    source='int tick(void) { return 1; } int tock(void) { return 2; } int is_tick(int (*f)(void)) { return f == tick; }'
    library libclock.so "$source" -Wl,-Bsymbolic-functions
    program app 'int tick(void), tock(void), is_tick(int (*)(void)); int (*volatile later)(void) = tock;
        int main(void) { int known = is_tick(tick); printf("%d %d\n", known, later()); }' -fPIE -pie libclock.so
    run -0 auto -- ./app
    has "$output" "says why not 1 more$UNSEEN"$'\n1 2'
    same "$(shape)" 'clock::is_tick()clock::tock()'
    has "$(listed 'select(.name == "tick") | .reason' --used-by app)" "address taken"

    # With no PLT a call reads the address too, but does not keep it.
    program direct 'int tick(void); int main(void) { printf("%d\n", tick()); }' -fno-plt libclock.so
    prints 1 auto -- ./direct
    same "$(shape)" 'clock::tick()'
    program both 'int tick(void), is_tick(int (*)(void)); int main(void) { return tick() + is_tick(tick); }' -fno-plt -fPIE -pie libclock.so
    run -2 auto -- ./both
    same "$(shape)" 'clock::is_tick()'

    # Nothing is known of a plugin that only -l speaks for.
    program host 'int main(void) { return ((int (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "start"))(); }' -include dlfcn.h
    library plugin.so 'int tick(void), is_tick(int (*)(void)); int start(void) { return 4 + is_tick(tick); }' libclock.so
    run -5 auto -lclock -- ./host
    same "$(shape)" 'clock::is_tick()'

    library libclock.so "$source"
    prints "1 2" auto -- ./app
    same "$(labels --used-by app)" "clock::is_tick clock::tick clock::tock"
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

@test "-l adds a library that is loaded later, with what that calls" {
    use_layers
    program host 'int main(void) { printf("%d\n", ((int (*)(int))dlsym(dlopen("./plugin.so", RTLD_NOW), "start"))(2)); }' -include dlfcn.h
    library plugin.so 'int twice(int); int start(int a) { return twice(a); }' libtop.so.2
    for added in -ltop "--library libtop.so.2" "--used-by plugin.so"; do
        read -ra words <<<"$added"
        prints 4 auto "${words[@]}" -- ./host
        same "$(shape)" 'top::twice(low::add())'
    done
    refuses 1 "cannot find the library -labsent" auto -labsent -- ./host
}

@test "throttling is on unless NVGEN_THROTTLE says otherwise, and tune's rules apply" {
    use_layers
    program hot 'int twice(int); int main(void) { for (int i = 0; i < 200000; i++) twice(i); }' libtop.so.2
    nvgen run --auto -- ./hot
    [ "$(calls low::add)" -lt 200000 ]
    NVGEN_THROTTLE=off nvgen run --auto -- ./hot
    same "$(calls low::add)" 200000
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
    same "$(shape)" 'Geo::a()geo::c()'
}

@test "shipped rules serve a library whose header can be read, and symbols serve otherwise" {
    program app 'int main(void) { sqlite3 *db; sqlite3_open(":memory:", &db); sqlite3_mutex_free(0); return sqlite3_close(db); }' -include sqlite3.h -lsqlite3
    run -0 auto --show -- ./app
    same "$output" "nvgen: note: --auto wraps 2 functions of SQLite$UNSEEN"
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

    CC=absent run -0 --separate-stderr nvgen run --auto -- ./app
    same "$output" 42
    has "$stderr" "need a C compiler, and there is no 'absent'"
    CC=false run -0 --separate-stderr nvgen run --auto -- ./app
    same "$output" 42
    has "$stderr" "the command runs without it"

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
        same "$(grep 'auto wraps' <<<"$stderr")" "nvgen: note: --auto wraps 2 functions of top, low$UNSEEN"
        same "$output $(calls low::add)" $'42\n42\n42 3'
    done
    has "$(auto -- timeout 9 ./app git 2>&1)" "wraps 2 functions of top, low"
    library other/libown.so 'int add(int a, int b) { return a - b; }'
    program child 'int add(int, int); __attribute__((weak)) int twice(int); int main(void) { printf("%d %d\n", add(5, 3), !twice); }' \
        -fPIE -pie other/libown.so "-Wl,-rpath,$PWD/other"
    prints $'42\n2 1' auto --used-by app -- sh -c './app; ./child'
}
