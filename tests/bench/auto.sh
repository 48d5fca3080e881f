#!/usr/bin/env bash
# Prints what `run --auto` takes on programs with many libraries, beside uftrace.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
libraries=50 exported=200 imported=40

# The program prints how long after its first argument's moment its first call had returned, and
# then calls the first IMPORTS of each library in turn, for ROUNDS: app MOMENT ROUNDS IMPORTS.
for ((library = 0; library < libraries; library++)); do
    seq $exported | sed "s/.*/int part${library}_f&(int x) { return x + &; }/" |
        cc -x c -shared -fPIC - -o "libpart$library.so"
done
for ((number = 1; number <= imported; number++)); do
    seq 0 $((libraries - 1)) | sed "s/.*/CALL(part&_f$number)/"
    echo "NEXT($number)"
done >calls.h
cc -O1 -I. -x c - -x none "$PWD"/libpart*.so -o app <<'END'
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#define CALL(name) { extern int name(int); sum = name(sum) & 0xffff; }
#define NEXT(number) if (number == imports) continue;
int main(int argc, char **argv)
{
    struct timespec now;
    int sum = argc, imports = atoi(argv[3]);
    CALL(part0_f1)
    clock_gettime(CLOCK_REALTIME, &now);
    printf("%.3f\n", (double)(now.tv_sec * 1000000000 + now.tv_nsec - atoll(argv[1])) / 1e6);
    for (int round = atoi(argv[2]); round > 0; round--) {
#include "calls.h"
    }
}
END

cached() { "$nvgen" run --auto --quiet -- "$@"; }
first() { NVGEN_CACHE=$(mktemp -d -p .) cached "$@"; }
peer() { uftrace record --force --no-event "$@"; }

start() {
    "$1" ./app "$(date +%s%N)" 0 1
}

whole() {
    local began=$EPOCHREALTIME
    "$@" >/dev/null
    awk -v began="${began/,/.}" -v ended="${EPOCHREALTIME/,/.}" 'BEGIN { print (ended - began) * 1000 }'
}

# row NAME MEASURE ARGUMENTS...: the least of five for each way to run it, which take turns.
row() {
    cached "${@:3}" 2>/dev/null >&2
    for _ in 1 2 3 4 5; do
        for way in env first cached peer; do
            echo "$way $("$2" $way "${@:3}" 2>errors || cat errors >&2)"
        done
    done | awk -v row="$1" 'NF != 2 { exit failed = 1 } !($1 in least) || $2 < least[$1] { least[$1] = $2 }
        END { if (failed) exit 1
              printf "| %s | %.1f | %.0f | %.1f | %.1f | %.2f | %.2f |\n", row, least["env"], least["first"], least["cached"],
                     least["peer"], least["first"] / least["peer"], least["cached"] / least["peer"] }'
}

printf '| ms | plain | first --auto | cached | uftrace | first / uftrace | cached / uftrace |\n|---|--:|--:|--:|--:|--:|--:|\n'
calls=2000000
row "$libraries libraries, until the first call returns" start ./app 0 0 1
row "a whole run, $libraries functions in turn" whole ./app 0 $((calls / libraries)) 1
NVGEN_THROTTLE=off row "the same, not throttled" whole ./app 0 $((calls / libraries)) 1
row "a whole run, $((libraries * imported)) functions in turn" whole ./app 0 $((calls / libraries / imported)) $imported
row "\`curl --version\`" whole curl --version
