#!/usr/bin/env bats
# Programs that link another ABI than that of the header that comes first.
# shellcheck disable=SC2154,SC2016

load support/common

# make_library PREFIX SONAME PARAMETERS ARGUMENTS: libnet in PREFIX, and the program PREFIX/app, which prints 42.
make_library() {
    mkdir -p "$1/include" "$1/lib/pkgconfig"
    echo "long net_send($3);" >"$1/include/net.h"
    echo "long net_send($3) { return *size + (long)weight; }" | cc -shared -fPIC -xc - -Wl,-soname,"$2" -o "$1/lib/$2"
    ln -s "$2" "$1/lib/${2%.*}"
    printf '#include <net.h>\n#include <stdio.h>\nint main(void) { printf("%%ld\\n", net_send(%s)); }' "$4" >"$1/app.c"
    cc "$1/app.c" -I"$1/include" "$1/lib/$2" -Wl,-rpath,'$ORIGIN/lib' -o "$1/app"
    local library=${2%.so*}
    printf 'Name: n\nDescription: n\nVersion: 1\nCflags: -I%s/include\nLibs: -L%s/lib -l%s\n' "$PWD/$1" "$PWD/$1" "${library#lib}" >"$1/lib/pkgconfig/$1.pc"
}

# The second has its pointer elsewhere, so that the first one's header would read through a 2.
two_libraries() {
    make_library one libnet.so.1 'const int *size, long weight' '&(int){40}, 2'
    make_library two "$1" 'long weight, const long *size' '2, &(long){40}'
    printf 'file header=net.h library=net pkg=one,two\nnet_send args=size(*size)\n' >net.rules
    export PKG_CONFIG_LIBDIR=$PWD/one/lib/pkgconfig
}

# sends PAYLOAD COMMAND...: the call has its result, its range and that payload.
sends() {
    run -0 --separate-stderr spy SPY_PLAIN=1 nvgen run --rules net.rules -- "${@:2}"
    same "$(uniq <<<"$output") $(awk -F'\t' '$3 == "push" { print $5, $9 }' spy.log | uniq)" "42 net::send $1"
    [ -z "$1" ] || same "$stderr" ""
}

@test "the header is that of the linked version, by pkg-config or by the library's prefix, also behind a launcher" {
    two_libraries libnet.so.2
    sends 40 one/app
    sends 40 two/app
    ln -s two/app linked
    OMPI_MCA_plm_rsh_agent='' sends 40 mpirun --allow-run-as-root --oversubscribe -n 2 linked
    mv two/lib/pkgconfig elsewhere
    rm -r "$NVGEN_CACHE"
    PATH=$PWD/two:$PATH sends 40 env app
    mv two/include two/headers
    sed -i s/include/headers/ elsewhere/two.pc
    PKG_CONFIG_LIBDIR=$PKG_CONFIG_LIBDIR:$PWD/elsewhere sends 40 two/app
}

@test "a library of another name is known by its functions" {
    two_libraries libnetch.so.1
    sends 40 two/app
    make_library other libnetwork.so.1 'const int *size, long weight' '0, 0'
    echo 'void unrelated(void) {}' | cc -shared -fPIC -xc - -Wl,-soname,libnetwork.so.1 -o other/lib/libnetwork.so.1
    run -0 --separate-stderr nvgen run --rules net.rules -- true other/app
    lacks "$stderr" "the command loads"
}

@test "with no header for the linked version, or with two versions, calls pass untouched, and each run says so" {
    two_libraries libnet.so.2
    sends "" sh -c '"$0" && "$1"' one/app two/app
    has "$stderr" "one/lib/libnet.so.1 and $PWD/two/lib/libnet.so.2"
    rm -r two/include two/lib/pkgconfig
    for _ in built cached; do
        sends "" two/app
        has "$stderr" "the command loads $PWD/two/lib/libnet.so.2, but net.h goes with libnet.so.1; its calls get ranges, but no arguments"
    done
    run -0 --separate-stderr nvgen run --all one/include/net.h --library one/lib/libnet.so -- two/app
    same "$output $(calls net::send)" "42 1"
    has "$stderr" "goes with libnet.so.1"
}

@test "a version that comes in a child process is forwarded untouched, also behind a tool that stands in for it" {
    two_libraries libnet.so.2
    sends 40 sh -c one/app\;
    sends "" sh -c two/app\;
    has "$stderr" "two/lib/libnet.so.2 is loaded, but the header goes with libnet.so.1; its calls get ranges, but no arguments"
    cc -shared -fPIC -xc - -o tool.so <<<'#include <dlfcn.h>
long net_send(long a, long b) { return ((long (*)(long, long))dlsym(RTLD_NEXT, "net_send"))(a, b); }'
    sends 40 sh -c 'LD_PRELOAD=$LD_PRELOAD:./tool.so one/app'
    sends "" sh -c 'LD_PRELOAD=$LD_PRELOAD:./tool.so two/app'
    spy SPY_PLAIN=1 nvgen run --rules net.rules --pkg two/lib/pkgconfig/two.pc -- sh -c two/app\;
    same "$(awk -F'\t' '$3 == "push" { print $9 }' spy.log)" 40
}

@test "plugins may bring either version in turn, and one warning serves for all calls" {
    two_libraries libnetch.so.1
    for version in one two; do
        cc -shared -fPIC -Dmain=work $version/app.c -I$version/include $version/lib/libnet*.so -Wl,-rpath,'$ORIGIN/lib' -o $version/plugin.so
    done
    cc -xc - -o host <<<'#include <dlfcn.h>
int main(int count, char **words) {
    for (int i = 1; i < count; i++) {
        void *plugin = dlopen(words[i], RTLD_NOW);
        ((void (*)(void))dlsym(plugin, "work"))();
        if (i < 4) dlclose(plugin);
    }
}'
    run -0 --separate-stderr spy SPY_PLAIN=1 nvgen run --rules net.rules -- ./host {one,two,one,one,two}/plugin.so
    same "$(uniq <<<"$output") $(awk -F'\t' '$3 == "push" { print $9 }' spy.log | paste -sd,) ${#stderr_lines[@]}" "42 40,,40,40, 1"
    has "$stderr" "libnetch.so.1 is loaded"
}

@test "built wrappers check the version too, in C and C++, and keep arguments that the header lacks" {
    make_library one libnet.so.1 'const int *size, long weight' '&(int){40}, 2'
    make_library two libnet.so.2 'long a, long b, long c, long d, long e, long f, double weight, const long *size' '1, 1, 1, 1, 1, 1, 2, &(long){40}'
    echo 'extern "C" long net_send(const int *size, long weight);' >net.hpp
    echo 'net_send args=size(*size)' >net.rules
    for header in one/include/net.h net.hpp; do
        for mode in link preload; do
            nvgen build --mode $mode --name net --rules net.rules $header -Lone/lib -lnet -- "${STRICT[@]}"
            for version in one two; do
                cc $version/app.c -I$version/include @nvgen.out/net.ldflags -L$version/lib -lnet -lstdc++ -Wl,-rpath,'$ORIGIN/lib' -o $version/built
            done
            run -0 spy SPY_PLAIN=1 one/built
            same "$output $(awk -F'\t' '$3 == "push" { print $9 }' spy.log)" "42 40"
            run -0 --separate-stderr spy two/built
            same "$output $(shape)" "42 net::send()"
            has "$stderr" "libnet.so.2 is loaded"
            run -0 two/built
            same "$output" 42
        done
    done
}
