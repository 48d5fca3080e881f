#!/usr/bin/env bash
# Prints the time that one call gains under the idle tool, beside NVTX3 by hand.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
export NVTX_INJECTION64_PATH=$PWD/tool.so

# measure COMPILER-ARGUMENTS...: the least of seven runs.
measure() {
    c++ -O2 -pthread timed.o "$@" -o timed
    for _ in 1 2 3 4 5 6 7; do ./timed call 10000000 1; done | sort -g | sed -n 1p
}

# row TITLE NANOSECONDS
row() {
    awk -v title="$1" -v own="$2" -v plain="$plain" -v peer="$peer" \
        'BEGIN { printf "| %s | %.1f | %.1f |\n", title, own - plain, (own - plain) / (peer - plain) }'
}

cc -O2 -shared -fPIC -isystem "$nvtx" "$here/idle_tool.c" -o tool.so
cc -O2 -c "$here/timed.c"
echo work_one >work.rules
"$nvgen" build --quiet --all -o link "$here/work.h"
"$nvgen" build --quiet --mode overlay --name work --rules work.rules -o overlay "$here/work.cpp"
read -ra runtime <<<"$("$nvgen" --print cflags) $("$nvgen" --print libs)"
guarded=(@overlay/work.cflags "overlay/overlay$(realpath "$here")/work.cpp" @overlay/work.ldflags)
scoped=(-DBY_HAND=3 "$here/work.cpp" "${runtime[@]}")
by_hand=1 peer_name='nvtxRangePushA and nvtxRangePop'
[ ! -e "$nvtx/nvtx3/nvtx3.hpp" ] || by_hand=2 peer_name=NVTX3_FUNC_RANGE_IN
plain=$(measure "$here/work.cpp")
peer=$(measure -isystem "$nvtx" -DBY_HAND=$by_hand "$here/work.cpp")

printf '| time that a call gains, idle tool | ns | ratio |\n|---|--:|--:|\n'
row "by hand, $peer_name" "$peer"
row wrapper "$(measure @link/work.ldflags "$here/work.cpp")"
row guard "$(measure "${guarded[@]}")"
row NVGEN_SCOPE "$(measure "${scoped[@]}")"
if grep -qw avx512f /proc/cpuinfo; then
    # Under gcc, code with AVX2 and no AVX-512 takes the trampolines that keep AVX-512's registers.
    row 'guard, AVX-512 path forced' "$(measure -mavx2 "${guarded[@]}")"
    row 'NVGEN_SCOPE, AVX-512 path forced' "$(measure -mavx2 "${scoped[@]}")"
    row 'guard, -mavx512f' "$(measure -mavx512f "${guarded[@]}")"
else
    echo 'skipped: the AVX-512 path needs a processor that has it'
fi
