#!/usr/bin/env bats
# The recorder under daemons and workers, and on file systems and clocks that a mock stands in for.
# shellcheck disable=SC2154,SC2016

load support/common

setup_file() {
    export WORKER=$BATS_FILE_TMPDIR/worker MOCK=$BATS_FILE_TMPDIR/system.so
    cc -D_GNU_SOURCE "${STRICT[@]}" -isystem "$NVTX" "$CASES/record/worker.c" -o "$WORKER"
    cc -D_GNU_SOURCE "${STRICT[@]}" -shared -fPIC "$CASES/record/system.c" -o "$MOCK"
}

# on SYSTEM COMMAND...
on() {
    SYSTEM=$1 LD_PRELOAD=$MOCK ASAN_OPTIONS=verify_asan_link_order=0:${ASAN_OPTIONS:-} "${@:2}"
}

await() {
    "$WORKER" "@$1"
    [ -e "$1" ]
}

PROBLEMS='[.problems[] | [.kind, .label, .count]]'

@test "a daemon stays with its own trace when a later run moves that aside" {
    nvgen run -- "$WORKER" daemon @go late +ended 3>&-
    nvgen run -- "$WORKER" +go @ended second
    same "$(calls late nvgen.trace.old) $(calls late) $(calls second)" "1 0 1"

    rm go ended
    refuses 0 "some processes yet to end" nvgen run -- "$WORKER" early daemon early +ready @go many +ended 3>&-
    await ready
    nvgen run -- true
    refuses 0 "or its .old, so this trace is" nvgen run -- "$WORKER" +go @ended
    prints '[2001,[]]' report '[(.ranges | length), .problems]' nvgen.trace.old
}

@test "a daemon whose trace is gone writes in no other, and not in its own files" {
    nvgen run -- "$WORKER" daemon reuse @go late +ended 3>&-
    nvgen run -- true
    nvgen run -- "$WORKER" +go @ended
    same "$(calls late) $(calls late nvgen.trace.old) $(cat data)" "0 0 mine"
}

@test "a worker that may not write the trace is named, and its descriptor 2 is left alone" {
    for first in parent pause; do
        refuses 0 "warning: not recorded: worker may not write in the trace" \
            nvgen run --quiet -- "$WORKER" $first fork reuse drop lost
        prints '[["unrecorded","worker may not write in the trace",1]]' report "$PROBLEMS"
        prints mine cat data
    done
    nvgen run -- sh -c '"$WORKER" fork early drop many'
    prints '[1,[]]' report '[(.ranges[] | select(.label == "early") | .calls), [.problems[].kind] - ["truncated"]]'
}

@test "a worker that clears its environment keeps its rank, and a program started without one is named" {
    nvgen run -- env PMI_RANK=1 PMI_SIZE=2 "$WORKER" parent fork clearenv child
    same "$(for file in nvgen.trace/*.nvt; do od -An -j28 -N4 -td4 "$file"; done | xargs)" "1 1"
    ln -s "$WORKER" other
    nvgen run -- sh -c '"$WORKER" title +1 @go & env -i "$WORKER" lost +2 @go & env -u NVTX_INJECTION64_PATH ./other +3 @go &
        "$WORKER" first @1 @2 @3 searched +go; wait'
    prints "[\"other was started without nvgen's environment\",\"worker was started without nvgen's environment\"]" \
        report '[.problems[].label] | sort'
    refuses 0 "not recorded: worker cannot find the trace" nvgen run -- env NVGEN_TRACE=/nowhere "$WORKER" lost
}

@test "the runtime's warnings go to the stderr that the program began with, if anybody reads it" {
    use_geo
    cat >main.c <<'END'
#include <fcntl.h>
#include <unistd.h>
int geo_tick(int);
int main(int argc, char **argv) { if (argc > 1) close(2), creat(argv[1], 0644); geo_tick(0); }
END
    cc main.c -L. -lgeo -o app
    refuses 0 "NVGEN_DEPTH=x is not" env NVGEN_DEPTH=x nvgen run geo.h -- ./app
    NVGEN_DEPTH=x nvgen run geo.h -- ./app data
    NVGEN_DEPTH=x nvgen run geo.h -- sh -c 'exec ./app closed 2>&-'
    prints "" cat data closed
    NVGEN_DEPTH=x nvgen run geo.h -- "$PYTHON" -c 'import os, subprocess
reader, writer = os.pipe()
os.close(reader)
subprocess.run("./app", stderr=writer, check=True)'
}

@test "two runs at once stay apart under NFS's rules, and where there are no locks" {
    for system in nfs no-locks; do
        on $system nvgen run -o $system -- "$WORKER" first +$system.began @$system.go many 2>first.log &
        await $system.began
        on $system nvgen run -o $system -- "$WORKER" second +$system.go 2>second.log
        wait $!
        has "$(cat first.log)" "2000  mark #"
        has "$(cat second.log)" "1 range in 1 process"
        omits truncated cat first.log
    done
}

@test "with no locks, three runs at once keep their traces, and a killed run's is used again" {
    for job in 1 2 3; do
        on no-locks nvgen run --quiet -- "$WORKER" first +began$job @go &
        jobs+=($!)
        await began$job
    done
    touch go
    wait "${jobs[@]}"
    prints 3 bash -c 'ls nvgen.trace/*.nvt nvgen.trace.*-*/*.nvt | wc -l'
    run -137 on no-locks nvgen run -o killed -- sh -c 'kill -9 $PPID'
    on no-locks nvgen run -o killed -- "$WORKER" first
    prints "killed killed.old" echo killed*
    rm killed/rank-0.done
    echo '0-1 another-host:1' >killed/rank-0.run
    refuses 0 "another run is recording" on no-locks nvgen run -o killed -- true
}

@test "over NFS a rank sends its files before it says that it is done, and a late quota kills nobody" {
    PMI_RANK=1 PMI_SIZE=2 on nfs nvgen run -- "$WORKER" first
    prints sent echo sent*
    on quota nvgen run -- "$WORKER" first many
    same "$(calls first) $(report "$PROBLEMS")" '1 [["truncated","",1]]'
}

@test "the processor's counter is used only if the kernel trusts it, and a jump is reported" {
    counts_nanoseconds() {
        [ "$(od -An -j40 -N8 -tu8 nvgen.trace/*.nvt | tr -d ' ')" = $((1 << 32)) ]
    }
    for clocks in 'hpet acpi_pm ' 'hyperv_clocksource_tsc_page ' ''; do
        echo "$clocks" >clocks
        on other nvgen run -- "$WORKER" first
        counts_nanoseconds
    done
    echo 'kvm-clock tsc ' >clocks
    on jump nvgen run -- "$WORKER" first pause many
    prints '[]' report .notes
    grep -qw nonstop_tsc /proc/cpuinfo || return 0
    run ! counts_nanoseconds
    refuses 0 "clock jumped" on jump nvgen run -- "$WORKER" first +jumped
}
