#!/usr/bin/env bats
# Throttling and the cost of recording, in programs that move the clocks themselves.
# shellcheck disable=SC2046

load support/common

setup_file() {
    cc -O2 "${STRICT[@]}" -rdynamic -I"$BUILD/include" "$CASES/throttle/clocked.c" $(nvgen --print libs) -o "$BATS_FILE_TMPDIR/clocked"
    cd "$BATS_FILE_TMPDIR" || return
    cc -O1 -shared -fPIC "$CASES/throttle/library.c" -o libk.so
    echo 'void k_leaf(long), pass_time(long); void middle_call(long ns) { k_leaf(ns); pass_time(ns); }' |
        cc -x c -shared -fPIC - -x none "$PWD/libk.so" -o libmiddle.so
    echo 'void middle_call(long), pass_time(long); void top_call(long ns) { middle_call(ns); middle_call(ns); pass_time(ns); }' |
        cc -x c -shared -fPIC - -x none "$PWD/libmiddle.so" -o libtop.so
    { echo 'void pass_time(long);'; seq 400 | sed 's/.*/void m_f&(long ns) { pass_time(ns); }/'; } | cc -x c -shared -fPIC - -o libmany.so
    { seq 400 | sed 's/.*/void m_f&(long);/'; echo 'void many_functions(long ns) {'; seq 400 | sed 's/.*/m_f&(ns);/'; echo '}'; } >many.c
    cc -O1 -rdynamic -pthread "$CASES/throttle/staged.c" many.c "$PWD"/lib{k,top,many}.so -o staged
}

# ranges THROTTLE CALLS NS [PERIOD FIRST LONG_NS]: how many of the calls got a range.
ranges() {
    spy "NVGEN_THROTTLE=$1" "$BATS_FILE_TMPDIR/clocked" "${@:2}" >reads
    count App::call
}

@test "calls just under the limit are throttled at the very call, and few of them read the precise clock" {
    prints 10000 ranges on 12000 4700
    [ "$(<reads)" -lt 1300 ]
}

@test "calls just over the limit stay, even if the coarse clock never moves during one" {
    prints 12000 ranges on 12000 5100
    FROZEN=1 prints 12000 ranges on 12000 5100
}

@test "one long call counts once, whether or not it is a sample" {
    for first in $(seq 0 20); do
        prints 11000 ranges on 11000 100 99999 "$first" 64000000
        prints 10000 ranges on 11000 100 99999 "$first" 40000000
    done
}

@test "the samples keep step with no period of the calls" {
    for period in 2 3 16 32; do
        for first in 0 1; do
            FROZEN=1 prints 11000 ranges on 11000 0 $period $first $((6000 * period))
            FROZEN=1 prints 10000 ranges on 11000 0 $period $first $((4000 * period))
        done
    done
}

@test "figures that are too small for an estimate have every call timed" {
    prints 126 ranges 100,5 200 0 999 7 626000
    same "$(<reads)" $((2 * 126 + 2)) # the runtime also times its start
    prints 12001 ranges 10000,0.5 13000 0 99999 7 6000000
}

# A recorded call reads the clock twice there, and so costs 50 ns.
staged() {
    nvgen run --auto --quiet -- "$BATS_FILE_TMPDIR/staged" "$@"
}

# figure LABEL FIELD
figure() {
    report ".ranges[] | select(.label == \"$1\") | .$2"
}

# near PERCENT EXPECTED ACTUAL
near() {
    echo "expected $2 within $1%, got $3"
    [ $((100 * ($3 > $2 ? $3 - $2 : $2 - $3))) -le $(($1 * $2)) ]
}

@test "under the recorder a throttled range keeps its calls and its time, and its caller its own" {
    staged leaf 1000000 200 own 1 50000000
    same "$(calls k::leaf) $(figure k::leaf throttled) $(figure k::around throttled)" "1000000 true false"
    [ "$(figure k::leaf timed_calls)" -lt 70000 ]
    near 1 200000000 "$(figure k::leaf total_ns)"
    near 1 50000000 "$(figure k::around self_ns)"
    near 1 $((50 * $(figure k::leaf timed_calls))) "$(report .overhead_ns)"
    [[ $(nvgen report) =~ ~200\ ms.*~200\ ms\ +1000000\ +k::leaf\ \(throttled\) ]]
    [[ $(nvgen diff nvgen.trace nvgen.trace) =~ ~200\ ms\ +~200\ ms ]]
    NVGEN_THROTTLE=off staged leaf 10 100
    nvgen diff --format html -o page.html nvgen.trace.old nvgen.trace
    prints throttled "$PYTHON" "$CASES/page/browser.py" <<'END'
@open page.html
for (const tag of all("#ranges .tag")) say(tag.textContent);
END
}

@test "a throttled function that grows slow, or has rare long calls, still shows" {
    staged leaf 500000 100 leaf 100 5000000 own 1 500000000
    near 1 550000000 "$(figure k::leaf total_ns)"
    near 1 500000000 "$(figure k::around self_ns)"
    staged rare 20000000 100 own 1 500000000
    same "$(figure k::leaf throttled)" true
    near 15 4000000000 "$(figure k::leaf total_ns)"
}

@test "a few long calls after many short ones are not missed, wherever the sample falls" {
    for short in 500000 500020 500040; do
        staged leaf $short 100 slow 4 200000000 own 1 500000000
        near 2 850000000 "$(figure k::leaf total_ns)"
        near 2 500000000 "$(figure k::around self_ns)"
    done
}

@test "lone long calls that the sample misses are shown as uncertain, with their time" {
    staged lone 3 20000000 leaf 20000 100 other 10 5000000 own 1 1000
    near 2 68000000 "$(figure k::leaf 'total_ns + .uncertain_ns')"
    near 2 "$(figure k::around self_ns)" "$(figure k::leaf uncertain_ns)"
    has "$(nvgen report)" 'Uncertain: k::leaf (may have another '
    has "$(nvgen report --format html)" 'Uncertain: k::leaf (may have another '
    # No timed call comes after this one.
    staged leaf 100000 100 lone 1 100000000
    near 2 112000000 "$(figure k::leaf 'total_ns + .uncertain_ns')"
}

@test "lone long calls that the sample meets are estimated, from no more time than has passed in its gaps" {
    for calls in 130 150 170 190; do
        staged lone $calls 1000000 own 1 2000000000
        [ "$(figure k::leaf total_ns)" -le $((calls * 3030000)) ]
        [ "$(figure k::around self_ns)" -ge 1990000000 ]
    done
    staged lone 1000 1000000
    near 20 3000000000 "$(figure k::leaf total_ns)"
}

@test "time is not uncertain if other ranges explain it, or if the sample had many chances to meet it" {
    staged leaf 200000 100 other 10 20000000 leaf 200000 100 own 1 1000
    same "$(figure k::leaf uncertain_ns)" null
    omits Uncertain nvgen report
    staged rest 1000 1000000
    near 2 1000000000 "$(figure k::around self_ns)"
    [ "$(figure k::leaf uncertain_ns)" -lt 300000000 ]
}

@test "a very short function is not charged with the cold start of its samples" {
    staged cold 1 60 leaf 4000000 10 own 1 500000000
    near 10 40000000 "$(figure k::leaf total_ns)"
    near 1 500000000 "$(figure k::around self_ns)"
}

@test "ranges inside a call that is only counted keep their calls and their place" {
    staged top 300000 100 own 1 50000000
    same "$(report '[.ranges[] | [.label, .calls, .throttled]] | sort')" \
        '[["k::around",1,false],["k::leaf",600000,true],["middle::call",600000,true],["top::call",300000,true]]'
    same "$(report '[.tree[] | recurse(.children[]) | [.label, .calls, (.children | length)]]')" \
        '[["k::around",1,1],["top::call",300000,1],["middle::call",600000,1],["k::leaf",600000,0]]'
    near 5 150000000 "$(figure top::call total_ns)"
    near 5 60000000 "$(figure k::leaf self_ns)"
    near 15 50000000 "$(figure k::around self_ns)"
}

@test "auto throttles nothing while recording costs under 1% of the run, and counts all ranges together" {
    staged own 1 3000000000 leaf 400000 10 other 400000 6000
    same "$(report '[.ranges[] | select(.throttled)]')" '[]'
    staged leaf 1000000 100 other 300 100
    same "$(figure k::leaf throttled) $(figure k::other throttled)" "true false"
    # Recording one of these costs 0.025% of the run, and recording all of them 10%.
    staged many 10000 500
    near 1 2000000000 "$(report '[.ranges[] | select(.domain == "many") | .total_ns] | add')"
    [ "$(report .overhead_ns)" -lt 40000000 ]
}

@test "counted calls stay right in threads, across a fork and after SIGKILL" {
    staged leaf 100000 100 threads 200000 100 threads 200000 100
    same "$(calls k::leaf) $(figure k::leaf throttled)" "1300000 true"
    staged leaf 100000 100 fork 200000 100
    same "$(nvgen report --by rank --format json | jq -c '[.parts[].ranges[] | select(.label == "k::leaf") | .calls] | sort')" '[200000,300000]'
    near 2 50000000 "$(figure k::leaf total_ns)"
    run -137 staged leaf 300000 100 kill 0 0
    same "$(calls k::leaf)" 300000
    near 2 30000000 "$(figure k::leaf total_ns)"
}

# unthrottled NAME STEP...
unthrottled() {
    NVGEN_THROTTLE=off nvgen run --auto --quiet -o "$1" -- "$BATS_FILE_TMPDIR/staged" "${@:2}"
}

# failed_ranges ARGUMENTS...: the wall time is real, and so tells nothing here.
failed_ranges() {
    nvgen diff --fail-above 20 --format json -o diff.json "$@" 2>errors || has "$(<errors)" 'grew by more'
    jq -r '[.ranges[] | select(.failed) | .label] | sort | join(" ")' diff.json
}

@test "the gate fails a range that is 50% slower, however much the recording of its calls cost" {
    unthrottled old leaf 100000 10 own 1 1000000
    unthrottled caller leaf 100000 10 own 1 2000000
    unthrottled calls leaf 100000 15 own 1 500000
    prints k::around failed_ranges old caller
    prints k::leaf failed_ranges old old --vs calls calls
    has "$(nvgen diff --fail-above 20 old calls 2>&1)" 'Several runs on each side'
    # Very short calls pass only if an old run has shown such a time.
    prints '' failed_ranges old calls --vs calls
    has "$(nvgen diff --fail-above 20 old calls --vs calls 2>&1)" '--fail-above passed k::leaf,'
    prints k::around failed_ranges old caller --vs caller
}

# overrate TRACE: doubles the costs in its trace_costs record, as a busy moment would have.
overrate() {
    "$PYTHON" - "$1"/*.nvt <<'END'
import struct, sys
with open(sys.argv[1], "r+b") as file:
    data, at = file.read(), 256
    while struct.unpack_from("I", data, at)[0] != 16:
        at += struct.unpack_from("I", data, at + 4)[0]
    file.seek(at + 8)
    file.write(struct.pack("12I", *(2 * cost for cost in struct.unpack_from("12I", data, at + 8))))
END
}

@test "a cost of recording that was measured too high neither hides a regression nor feigns one" {
    unthrottled old leaf 100000 100 own 1 4000000
    unthrottled slow leaf 100000 100 own 1 8000000
    cp -r old same
    overrate slow
    prints k::around failed_ranges old slow
    overrate old
    prints '' failed_ranges old same
}

@test "recording is only what has come off the times, even if its cost was measured too high" {
    unthrottled nvgen.trace leaf 100000 10
    before=$(report '.overhead_ns + .domains[0].self_ns')
    overrate nvgen.trace
    near 2 "$before" "$(report '.overhead_ns + .domains[0].self_ns')"
}

@test "a program with a short thread for each task is throttled too" {
    staged tasks 10000 100
    same "$(calls k::leaf)" 2000000
    [ "$(figure k::leaf timed_calls)" -lt 600000 ]
}

@test "a job that stops in a call that is only counted is located, and a hidden crash there fails the gate" {
    staged other 300000 100 leaf 300000 100 stop 1 "$(kill -l STOP)" >/dev/null 2>&1 3>&- &
    for _ in {1..600}; do
        [ "$(calls k::leaf 2>/dev/null)" != 300001 ] || break
        sleep 0.05
    done
    text=$(nvgen report) position=$(report '.positions[] | [.path, .throttled_call]')
    nvgen report --format html -o page.html
    kill -KILL "$(report '.positions[0].pid')"
    wait $! || true
    has "$(nvgen report)" 'A process ended in or after a throttled call of k::leaf.'
    same "$position" '[["k::around"],"k::leaf"]'
    has "$text" 'k::around > k::leaf (throttled; may have returned)'
    run -0 "$PYTHON" "$CASES/page/browser.py" <<'END'
@open page.html
for (const cell of all("#positions td.wide")) say(cell.textContent);
END
    has "$output" 'k::leaf (throttled; may have returned)'

    echo 'int raise(int); void k_leaf(long); void pass_time(long signal) { if (signal) raise(signal); }
          int main(int count, char **words) { for (int i = 0; i < 300000; i++) k_leaf(0); k_leaf(words[1][0] - 48); }' |
        cc -x c -rdynamic - -x none "$BATS_FILE_TMPDIR/libk.so" -o crash
    for signal in 0 9; do nvgen run --auto --quiet -o "by-$signal" -- sh -c "./crash $signal; true"; done
    refuses 1 'has a process that died in' nvgen diff --fail-above 100000 by-0 by-9
    nvgen diff --fail-above 100000 by-9 by-0
}

@test "first calls and the wait for a late library are nvgen's time, and not their caller's" {
    echo 'int plugin_f(void) { return 1; }' | cc -x c -shared -fPIC - -o libplugin.so
    NVGEN_THROTTLE=off staged many 1 0 load 0 0 own 1 1000000
    near 1 5000000000 "$(report .overhead_ns)"
    near 10 1000000 "$(figure k::around total_ns)"
    near 10 1000000 "$(figure k::around per_call.max_ns)"
}

@test "expressions are nvgen's time, and tune blames their range" {
    printf 'void pass_time(long);\nvoid k_leaf(long ns);\nvoid k_other(long ns);\nvoid k_around(void (*work)(void));\n' >k.h
    echo 'static inline long take(long ns) { pass_time(ns); return ns; }' >>k.h
    printf '%s\n' 'k_leaf args=slow(take(10000))' 'k_other args=quick(take(500))' k_around >k.rules
    nvgen run --quiet --rules k.rules k.h -- "$BATS_FILE_TMPDIR/staged" leaf 1000 100 other 10000 100 own 1 10000000
    near 3 15550000 "$(report .overhead_ns)"
    near 3 10000000 "$(figure k::around self_ns)"
    prints -k::leaf,-k::other nvgen tune --filter
}
