#!/usr/bin/env bats
# nvgen run, the recorder, and nvgen report.
# shellcheck disable=SC2154,SC2016

load support/common

TREE='def show: map("\(.label)*\(.calls)(\(.children | show))") | sort | join(""); .tree | show'

use_plain_geo() {
    use_geo
    cc main.o -L. -lgeo -o app
}

use_hazards() {
    cp "$CASES"/hazards/* .
    nvgen build hz.h
    cc -c hz.c
    c++ -I"$BUILD/include" main.cpp @nvgen.out/Hz.ldflags hz.o -o app
}

@test "run keeps stdout, prints the tree on stderr, and report prints it again" {
    use_plain_geo
    run -0 --separate-stderr nvgen run geo.h -- ./app
    same "$output" "12 1.5 2 12 7"
    grep -E ' 1  Geo::mesh::refine$' <<<"$stderr"
    grep -E ' 2    Geo::mesh::split$' <<<"$stderr"
    has "$stderr" "Geo::solve [Solver]"
    same "$(nvgen report --view top-down nvgen.trace)" "$stderr"
    same "$(report "$TREE")" '"Geo::mesh::create*1()Geo::mesh::refine*1(Geo::mesh::split*2())"'
    same "$(report '[.format, .processes, .memory, .problems, .peak_rss_bytes > 100000]')" '[1,1,[],[],true]'
    same "$(report '.ranges[] | select(.kind != "scoped") | [.domain, .label, .calls]')" '["Solver","Geo::solve",1]
["Geo","Geo::tick",1]'
    nvgen report --format json -o saved.json nvgen.trace
    same "$(jq .processes saved.json)" 1
}

@test "run passes on stdin, the exit status and signals" {
    same "$(nvgen run -- cat <<<hello)" hello
    run -7 nvgen run -- sh -c 'exit 7'
    run -139 nvgen run -- sh -c 'kill -SEGV $$'
    run -5 nvgen run -- sh -c 'trap "exit 5" TERM; kill $PPID; while :; do sleep 0.1; done'
    refuses 127 "cannot run 'no-such-program'" nvgen run -- no-such-program
}

@test "self and total time add up, and recursion counts once" {
    cat >main.c <<'END'
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>
int main(void) {
    nvtxRangePushA("outer");
    nvtxRangePushA("outer");
    nvtxRangePushW(L"inn\u00e9r");
    usleep(20000);
    nvtxRangePop(), nvtxRangePop(), nvtxRangePop();
}
END
    cc -I"$NVTX" main.c -o app
    nvgen run -- ./app
    same "$(report "$TREE")" '"outer*1(outer*1(innér*1()))"'
    same "$(report '.tree[0] as $top | .ranges[0] | [.label, .calls, .total_ns == $top.total_ns]')" '["outer",2,true]'
    same "$(report '([.ranges[].self_ns] | add) == .tree[0].total_ns and .ranges[1].total_ns >= 19000000')" true
}

@test "misuse of NVTX shows under problems" {
    cat >main.c <<'END'
#include <nvtx3/nvToolsExt.h>
int main(void) {
    nvtxDomainHandle_t domain = nvtxDomainCreateA("D");
    nvtxRangeId_t id = nvtxRangeStartA("span");
    nvtxDomainRangeEnd(domain, id);
    nvtxRangeEnd(id);
    nvtxRangePushA("open");
    nvtxDomainRangePop(domain);
}
END
    cc -I"$NVTX" main.c -o app
    nvgen run -- ./app
    same "$(report '[.problems[] | [.kind, .domain, .label, .count]] | sort')" \
        '[["unclosed","","open",1],["unknown_end","","",1],["unmatched_pop","D","",1],["wrong_domain","","span",1]]'
}

@test "the recorder adds up threads, survives kill -9, and counts a forked call once" {
    use_hazards
    nvgen run -- ./app threads
    same "$(report "$TREE")" '"Hz::call*800(Hz::variadic*800(Hz::leaf*800()))"'
    run -137 nvgen run -- ./app kill
    same "$(calls Hz::leaf)" 2
    same "$(report '.problems')" '[{"kind":"unclosed","domain":"Hz","label":"Hz::call","count":1}]'
    nvgen run -- ./app fork_inside
    same "$(report "[.processes, .problems, ($TREE)]")" '[2,[],"Hz::call*1(Hz::leaf*2())Hz::leaf*3()"]'
    for scenario in errno forks signals recursion; do
        nvgen run --quiet -- ./app $scenario
        has "$(nvgen report --format json)" '"problems": []'
    done
}

@test "a trace's size follows the paths, not the calls or the threads" {
    use_geo
    cat >main.c <<'END'
#include <pthread.h>
int geo_tick(int);
static void *work(void *none) { for (int i = 0; i < 1000; i++) geo_tick(i); return none; }
int main(int argc, char **argv) { pthread_t t; for (int i = 0; i < 1000 * argc; i++) pthread_create(&t, 0, work, 0), pthread_join(t, 0); }
END
    cc main.c -L. -lgeo -o app
    nvgen run geo.h -- ./app
    same "$(calls Geo::tick)" 1000000
    nvgen run -o more geo.h -- ./app twice
    same "$(calls Geo::tick more)" 2000000
    same "$(cat more/*.nvt | wc -c)" "$(cat nvgen.trace/*.nvt | wc -c)"
    [ "$(cat nvgen.trace/* | wc -c)" -lt 140000 ]
}

@test "a file that cannot grow gives truncated, and the program runs on" {
    use_hazards
    nvgen run --quiet -- sh -c 'ulimit -f 128 && exec ./app recursion'
    has "$(nvgen report --format json | tail -1)" '"kind": "truncated"'
}

@test "wrappers are cached, and a changed header or flag renews them" {
    use_plain_geo
    printf '#!/bin/sh\necho "$*" >>compiles\nexec cc "$@"\n' >logging-cc
    chmod +x logging-cc
    export CC=$PWD/logging-cc
    nvgen run geo.h -- ./app
    rm compiles
    nvgen run -o other geo.h -- ./app
    [ ! -e compiles ]
    same "$(calls Geo::mesh::refine other)" 1
    sed -i 's/name=Geo/name=geo/' geo.h
    nvgen run geo.h -- ./app
    same "$(calls geo::mesh::refine)" 1
    nvgen run --all geo.h -- ./app
    same "$(calls geo::version)" 1
}

@test "run says so when the wrappers got no call" {
    use_geo
    cc main.o geo.c -o app
    refuses 0 "the wrappers of Geo got no call" nvgen run geo.h -- ./app
    has "$output" "static linking"
}

@test "under another tool, run only adds the wrappers" {
    use_plain_geo
    spy nvgen run geo.h -- ./app
    same "$(shape)" "$GEO_INNER"
    [ ! -e nvgen.trace ]
}

@test "an earlier trace moves aside, and nothing else is touched" {
    use_plain_geo
    nvgen run geo.h -- ./app
    nvgen run -- true
    same "$(calls Geo::tick nvgen.trace.old) $(calls Geo::tick)" "1 0"
    touch nvgen.trace.old/notes
    refuses 1 "no part of a trace" nvgen run -- touch ran
    mkdir mine
    touch mine/notes
    refuses 1 "is not a trace" nvgen run -o mine -- touch ran
    refuses 1 "is not a trace" nvgen run -o geo.h -- touch ran
    same "$(ls mine)" notes
    [ -e nvgen.trace.old/notes ]
    [ ! -e ran ]
}

@test "a damaged, foreign or newer file is named, and the others are still reported" {
    use_plain_geo
    nvgen run geo.h -- ./app
    good=$(echo nvgen.trace/*.nvt)
    echo junk >nvgen.trace/foreign.nvt
    head -c 400 "$good" >nvgen.trace/short.nvt
    cp "$good" nvgen.trace/newer.nvt
    printf '\x02' | dd of=nvgen.trace/newer.nvt bs=1 seek=8 conv=notrunc
    refuses 1 "foreign.nvt: error: this is not a file that nvgen recorded" nvgen report nvgen.trace
    has "$output" "short.nvt: error: this file is damaged"
    has "$output" "newer.nvt: error: this file has format 2"
    has "$output" "Geo::mesh::split"
    refuses 1 "is not a trace" nvgen report .
    refuses 1 "there is no trace 'none'" nvgen report none
}

@test "a stored trace of each format opens whole" {
    for trace in "$ROOT"/tests/traces/format-*/; do
        same "$(report "$TREE" "$trace")" '"Geo::mesh::create*1()Geo::mesh::refine*1(Geo::mesh::split*2())"'
        same "$(report '[.ranges[] | [.label, .calls, .total_ns]]' "$trace")" "$(cat "${trace%/}.ranges")"
    done
}

@test "a stored trace with a window, a throttled range and a timeline opens whole" {
    trace=$ROOT/tests/traces/window-0.3.0
    same "$(report '[.window, .wall_ns, .outside_ns, .overhead_ns, [.ranges[] | [.label, .calls, .timed_calls, .total_ns]]]' "$trace")" \
        "$(cat "$trace.figures")"
    prints 17 jq '[.traceEvents[] | select(.name == "Geo::mesh::refine" and .ph != "E")] | length' <(nvgen report --format chrome "$trace")
}

@test "while a run prepares its command, the earlier trace is not shown as its own, and is safe if it is killed" {
    use_plain_geo
    nvgen run --quiet geo.h -- ./app
    printf '#!/bin/sh\nnvgen report >>answers 2>&1; echo "status $?" >>answers\n[ -z "$VICTIM" ] || kill -KILL "$VICTIM"\nexec cc "$@"\n' >asking-cc
    chmod +x asking-cc
    CC=$PWD/asking-cc nvgen run --quiet --auto geo.h -- sh -c 'nvgen report >started'
    has "$(sort -u answers)" $'the new run has not started its command yet; ask again when it has\nstatus 1'
    omits Geo:: cat answers
    has "$(<started)" 'The command is still running.'
    nvgen run --quiet geo.h -- ./app
    run -137 sh -c 'VICTIM=$$ CC=$PWD/asking-cc NVGEN_CACHE=$PWD/cold exec nvgen run geo.h -- ./app'
    same "$(calls Geo::mesh::refine)" 1
}

@test "recording leaves the floating-point flags alone, and a closed pipe the status" {
    use_geo
    printf '#include <fenv.h>\nint geo_tick(int); int main(void) { geo_tick(0); return fetestexcept(FE_ALL_EXCEPT); }' >main.c
    cc main.c -L. -lgeo -lm -o app
    nvgen run geo.h -- ./app
    same "$(calls Geo::tick)" 1
    nvgen run geo.h -- sh -c './app; sleep 0.2' 2>&1 | true
    same "${PIPESTATUS[0]}" 0
}

@test "a rank waits while another has moved the trace aside, however the trace is named" {
    ln -s trace/ link
    for name in trace trace/ link; do
        mkdir .trace.lock
        nvgen run --quiet -o $name -- test -e turn &
        sleep 0.3
        mkdir trace
        touch turn
        rmdir .trace.lock
        wait $!
        rm -r trace turn
    done
}

@test "a command that never starts pushes out no trace" {
    use_plain_geo
    refuses 127 "cannot run" nvgen run -- ./ap
    [ ! -e nvgen.trace ]
    nvgen run geo.h -- ./app
    refuses 127 "cannot run" nvgen run -- ./ap
    same "$(echo nvgen.trace*) $(calls Geo::tick)" "nvgen.trace 1"
    nvgen run geo.h -- sh -c './app; ./app'
    before=$(find nvgen.trace* | sort)
    printf '#!/absent/sh\n' >script
    chmod +x script
    mv libgeo.so gone.so
    refuses 127 "cannot run" nvgen run -- ./script
    refuses 126 "cannot run" nvgen run -- ./geo.h
    refuses 127 "is still the earlier trace" nvgen run -- ./app
    refuses 127 "is still the earlier trace" nvgen run -- sh -c ./ap
    for rank in 1 0; do PMI_RANK=$rank PMI_SIZE=2 refuses 127 "cannot run" nvgen run -- ./ap; done
    same "$(find nvgen.trace* | sort)" "$before"

    # A launcher has a status of its own for this, so its run counts, but only once.
    for _ in 1 2 3; do run -1 nvgen run -- false; done
    same "$(calls Geo::tick) $(calls Geo::tick nvgen.trace.old)" "0 2"
    prints "" find . -name .displaced
}

@test "a trace with the user's files in it is not moved, whatever they are called" {
    nvgen run -- true
    for name in report.html job.done rank-0.run.bak .notes; do
        touch nvgen.trace/$name
        refuses 1 "holds '$name', which is no part of a trace" nvgen run -- touch ran
        rm nvgen.trace/$name
    done
    prints "nvgen.trace" ls
}

@test "nsys's files are private from their first byte, and its command keeps its umask and TMPDIR" {
    need_nsys
    mkdir tmp
    umask 027
    cat >leaks <<'END'
find . \( -type d ! -perm /g=x,o=x -prune \) -o -type f -perm /g=r,o=r -print0 | xargs -0r grep -l "$TOKEN"
umask
echo "$TMPDIR"
END
    chmod 755 .
    export TOKEN=secret-$RANDOM-$RANDOM TMPDIR=$PWD/tmp
    prints "0027"$'\n'"$TMPDIR" nvgen run --quiet --gpu -- sh leaks
    grep -q "$TOKEN" nvgen.trace/rank-0.sqlite
    prints $'600\n600' stat -c %a nvgen.trace/rank-0.{sqlite,nsys-rep}
    prints "" find tmp nvgen.trace -mindepth 1 -type d
}

use_jumps() {
    cat >j.h <<'END'
int j_read(void (*fail)(void));
int j_protect(void (*work)(void));
END
    cat >j.c <<'END'
#include "j.h"
int j_read(void (*fail)(void)) { for (int i = 0; i < 2; i++) fail(); return 0; }
int j_protect(void (*work)(void)) { for (int i = 0; i < 1; i++) work(); return 0; }
END
    cat >main.c <<'END'
#include "j.h"
#include <nvtx3/nvToolsExt.h>
#include <setjmp.h>
#include <stdlib.h>
#include <unistd.h>
static sigjmp_buf target;
static void fail(void) { siglongjmp(target, 1); }
static void quit(void) { exit(0); }
static void work(void) { if (!sigsetjmp(target, 0)) j_read(fail); nvtxRangePushA("after"); usleep(20000); nvtxRangePop(); }
int main(int argc, char **argv) { return argc > 1 ? j_read(quit) : j_protect(work); }
END
}

@test "a call that longjmp leaves ends at the jump" {
    use_jumps
    cc -shared -fPIC j.c -o libj.so
    for options in -O0 '-O2 -D_FORTIFY_SOURCE=2 -Wl,-z,now' '-O2 -fno-plt'; do
        # shellcheck disable=SC2086
        cc $options -I"$NVTX" main.c -L. -lj -Wl,-rpath,"$PWD" -o app
        for wrappers in --auto '--all j.h'; do
            # shellcheck disable=SC2086
            nvgen run --quiet $wrappers -- ./app
            prints '[[],"j::protect*1(after*1()j::read*1())"]' report "[.problems, ($TREE)]"
        done
    done
    nvgen run --quiet --auto -- ./app quit
    prints '[]' report .problems

    # Only a jump that was seen keeps a later call from deeper in the stack out of the one that was left.
    sed -i 's/nvtxRangePushA("after");.*nvtxRangePop();/void idle(void), *volatile room = alloca(999); j_protect(idle);/' main.c
    echo 'void idle(void) {}' >>main.c
    aarch64-linux-gnu-gcc -shared -fPIC j.c -o libj.so
    aarch64-linux-gnu-gcc -I"$NVTX" main.c -L. -lj -Wl,-rpath,"$PWD" -o app
    CC=aarch64-linux-gnu-gcc nvgen build --mode preload --all --runtime "$BUILD/test/aarch64/lib" j.h
    SPY=$BUILD/test/aarch64/spy.so spy qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_PRELOAD="$PWD/nvgen.out/libj.nvgen.so" ./app
    prints 'j::protect(j::read()j::protect())' shape
}

@test "where the jump is not seen, the call ends at its last event, and is a problem" {
    use_jumps
    sed -i 's/nvtxRangePushA("after"); \(.*\) nvtxRangePop();/\1/' main.c
    nvgen build --all j.h
    cc -I"$NVTX" main.c j.c @nvgen.out/j.ldflags -o linked
    overlay --all j.h j.c
    cc -I"$NVTX" main.c "$COPY/j.c" "${FLAGS[@]}" -o guarded
    for app in guarded linked; do
        nvgen run --quiet --timeline -- ./$app
        prints '[["abandoned","j::read",1]]' report '[.problems[] | [.kind, .label, .count]]'
        prints '["j::protect",true,0]' report '.tree[0] | [.label, .self_ns > 19000000, .children[0].total_ns]'
    done
    nvgen run --quiet -- ./linked quit
    prints '[["unclosed","j::read",1]]' report '[.problems[] | [.kind, .label, .count]]'
}

@test "a run says when the level has hidden a range, and only then" {
    cat >w.c <<'END'
#include <nvgen.h>
// nvgen: level=internal
static int guarded(int n) { int s = 0; while (n--) s += n; return s; }
int wrapped(void);
int main(int argc, char **argv)
{
    for (int i = 0; i < 3; i++) { NVGEN_SCOPEF("W", NVGEN_LEVEL_API, "on %d", i); }
    if (*argv[1] == 'g') guarded(argc);
    if (*argv[1] == 'w') wrapped();
    if (*argv[1] == 'c') { NVGEN_SCOPE("W", NVGEN_LEVEL_ALL, "constant"); }
    if (*argv[1] == 'f') { NVGEN_SCOPEF("W", NVGEN_LEVEL_ALL, "formatted %d", argc); }
    NVGEN_SET_LEVEL(NVGEN_LEVEL_NONE);
    NVGEN_SCOPE("W", NVGEN_LEVEL_API, "off");
}
END
    echo 'int wrapped(void); // nvgen: level=internal' >lib.h
    cc -shared -fPIC -xc - -o liblib.so <<<'int wrapped(void) { return 0; }'
    overlay w.c
    cc -I"$BUILD/include" "$COPY/w.c" "${FLAGS[@]}" -L. -llib -Wl,-rpath,"$PWD" -o app
    for way in guard wrapper constant formatted; do
        refuses 0 "NVGEN_LEVEL=all shows them" nvgen run lib.h -- ./app $way
        prints 3 report '[.ranges[].calls] | add'
        NVGEN_LEVEL=all nvgen run --quiet lib.h -- ./app $way
        prints '[4,[]]' report '[([.ranges[].calls] | add), .notes]'
    done
    nvgen run --quiet -- ./app none
    prints '[]' report .notes
    NVGEN_LEVEL=user refuses 0 "NVGEN_LEVEL=all shows them" nvgen run -- ./app none
    NVGEN_LEVEL=none refuses 0 "NVGEN_LEVEL=none hides" nvgen run -- ./app none
}
