#!/usr/bin/env bats
# nvgen run, where the program links another ABI than that of the header that comes first.
# shellcheck disable=SC2154,SC2016

load support/common

# make_library PREFIX SONAME PARAMETERS ARGUMENTS: libnet in PREFIX, and the program PREFIX/app, which prints 42.
make_library() {
    mkdir -p "$1/include" "$1/lib/pkgconfig"
    echo "long net_send($3);" >"$1/include/net.h"
    echo "long net_send($3) { return *size + (long)weight; }" | cc -shared -fPIC -xc - -Wl,-soname,"$2" -o "$1/lib/$2"
    ln -s "$2" "$1/lib/${2%.*}"
    printf '#include <net.h>\n#include <stdio.h>\nint main(void) { printf("%%ld\\n", net_send(%s)); }' "$4" |
        cc -xc - -I"$1/include" -xnone "$1/lib/$2" -Wl,-rpath,'$ORIGIN/lib' -o "$1/app"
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
