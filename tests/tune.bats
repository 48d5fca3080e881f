#!/usr/bin/env bats
# nvgen tune, the report's note on overhead, and the rules by label that tune prints.
# shellcheck disable=SC2154

load support/common

# A program that does little but call three functions, and then sleeps for so many ms.
use_busy() {
    cat >busy.hpp <<'END'
// nvgen: file name=Busy scoped
namespace busy {
struct cell {
    int operator+(int); int operator*(int); int operator*=(int); int operator[](int); int operator,(int); explicit operator unsigned long();
};
int hot(int); int warm(int); int cold(int);
}
END
    cat >busy.cpp <<'END'
#include "busy.hpp"
namespace busy {
int cell::operator*(int n) { return n; } int cell::operator*=(int n) { return n; } int cell::operator[](int n) { return n; }
int cell::operator+(int n) { return n; } int cell::operator,(int n) { return n; } cell::operator unsigned long() { return 1; }
int hot(int n) { return n; } int warm(int n) { return n; } int cold(int n) { return n; }
}
END
    printf '#include "busy.hpp"\n#include <unistd.h>\n#include <nvtx3/nvToolsExt.h>\nint main() { using namespace busy; cell c; %s }\n' "$1" >main.cpp
    c++ -shared -fPIC busy.cpp -o libbusy.so
    c++ -isystem "$NVTX" main.cpp -L. -lbusy -o app
}

recorded() {
    report '[.ranges[].label] | sort | join(" ")'
}

@test "tune picks the fewest labels, and its rules and its filter leave the rest" {
    use_busy 'for (int i = 0; i < 2000000; i++) hot(i); for (int i = 0; i < 1000000; i++) warm(i); cold(1); usleep(100000);'
    run -0 nvgen run busy.hpp -- ./app
    [[ $output =~ Recording\ took\ about\ [0-9]+%\ of\ the\ run,\ most\ for\ Busy::hot.*\'nvgen\ tune\' ]]
    run -0 --separate-stderr nvgen tune --budget 0.1%
    echo "$output" >hot.rules
    prints $'label:Busy::hot skip # 2000000 calls\nlabel:Busy::warm skip # 1000000 calls' sed 's/  */ /g; s/, [0-9.]* .s each$//' hot.rules
    has "$stderr" "skipping 2 labels should save about "
    filter=$(nvgen tune --filter --budget 0.1)
    same "$filter" -Busy::hot,-Busy::warm
    run -0 nvgen tune --budget 100
    [[ $output == "nvgen: note: nothing to skip: recording the calls took about "*"% of the run" ]]

    run -0 nvgen run --rules hot.rules busy.hpp -- ./app
    lacks "$output" "Recording took"
    lacks "$output" warning
    same "$(recorded)" '"Busy::cold"'
    NVGEN_FILTER=$filter nvgen run busy.hpp -- ./app
    same "$(recorded)" '"Busy::cold"'
}

@test "skips by label hold before other rules, and may leave nothing" {
    use_busy 'hot(1); warm(1);'
    echo 'label:Busy::hot skip' >hot.rules
    echo 'busy::* scoped' >all.rules
    nvgen run --rules hot.rules --rules all.rules busy.hpp -- ./app
    same "$(recorded)" '"Busy::warm"'
    echo 'label:Busy::* skip' >hot.rules
    run -0 nvgen run --rules hot.rules busy.hpp -- ./app
    has "$output" "warning: the rules by label skip all that was selected"
    nvgen build --rules hot.rules -o out busy.hpp
    c++ -isystem "$NVTX" main.cpp @out/Busy.ldflags -L. -lbusy -o linked
    spy ./linked
    prints "" shape
}

@test "the run includes the time before the first range" {
    use_busy 'usleep(600000); for (int i = 0; i < 20000; i++) hot(i);'
    run -0 nvgen run busy.hpp -- ./app
    lacks "$output" "Recording took"
    prints "" nvgen tune
}

@test "labels that look like globs or syntax skip only themselves" {
    use_busy 'for (int i = 0; i < 500000; i++) { c * i; c[i]; (c, i); (unsigned long)c; } c *= 1; c + 1; usleep(20000);'
    nvgen run -o 'my trace' busy.hpp -- ./app 2>log
    has "$(cat log)" "my trace"
    mkdir sub && cp -r 'my trace' sub/nvgen.trace
    has "$(nvgen report sub/nvgen.trace)" "nvgen tune sub/nvgen.trace"
    nvgen tune --budget 0.1 'my trace' >hot.rules
    run -0 nvgen run --rules hot.rules busy.hpp -- ./app
    lacks "$output" warning
    same "$(recorded)" '"Busy::cell::operator*= Busy::cell::operator+"'
    NVGEN_FILTER=$(nvgen tune --filter --budget 0.1 'my trace') nvgen run busy.hpp -- ./app
    same "$(recorded)" '"Busy::cell::operator*= Busy::cell::operator+"'
}

@test "tune says when the ranges to blame are not nvgen's, and refuses what is no whole trace" {
    use_busy 'for (int i = 0; i < 1000000; i++) { nvtxRangePushA("Hand::step"); nvtxRangePop(); }'
    nvgen run --quiet -- ./app
    run -0 --separate-stderr nvgen tune
    same "$output" ""
    has "$stderr" "above the budget of 2%: the other ranges are not nvgen's"
    refuses 2 "--budget takes a number from 0 to 100, not 'much'" nvgen tune --budget much
    refuses 1 "there is no trace 'absent'" nvgen tune absent
    refuses 1 "app: error: this is not a trace" nvgen tune app
    truncate -s 300 nvgen.trace/*.nvt
    run -1 --separate-stderr nvgen tune
    same "$output" ""
    has "$stderr" "'nvgen.trace' is damaged, and would give wrong rules"
    nvgen run --quiet -- true
    refuses 1 "holds no range" nvgen tune
}

@test "a rule by label picks functions, phases and spans, in its turn among the others" {
    cat >a.h <<END
typedef struct a_mesh a_mesh;
// nvgen: begin=mesh(n)
int a_mesh_make(a_mesh *mesh, int n) $LOOP
// nvgen: end=mesh(n)
int a_mesh_drop(a_mesh *mesh, int n) $LOOP
int a_tiny(void) { return 1; }
int a_steps(int n) {
    // nvgen: phase first
    n++;
    // nvgen: phase second
    return n;
}
END
    echo '#include <a.h>
int main(void) { a_mesh_make(0, 0); a_mesh_drop(0, 0); a_tiny(); a_steps(1); }' >main.c
    shape_with() {
        printf '%s\n' "$@" >a.rules
        overlay --quiet --rules a.rules a.h -I.
        cc "${FLAGS[0]}" main.c "${FLAGS[1]}" -o app
        spy ./app
        shape
    }
    prints 'a::mesh::make()a::mesh::drop()a::tiny()a::steps::second()' shape_with 'label:a::tiny' 'label:a::mesh skip' 'label:a::steps::first skip' 'label:other::f skip'
    prints 'a::mesh::make()a::steps::first()a::steps::second()' shape_with 'label:a::mesh::* skip' 'a_mesh_make scoped' 'label:a::mesh skip'
    echo 'label:a::mesh::drop skip
label:a::absent skip
*::tiny' >a.rules
    run -0 nvgen list --mode overlay --rules a.rules a.h
    has "$output" "a.rules:1:1: warning: without 'a_mesh_drop', spans stay open; skip label:a::mesh too"
    has "$output" "a.rules:2:1: warning: 'label:a::absent' matches nothing"
    has "$output" "a.rules:3:1: warning: '*::tiny' matches nothing"

    echo 'namespace label { int f(); int g(); }' >b.hpp
    for rule in label::f label:label::f; do
        echo $rule >b.rules
        prints label::f labels --rules b.rules b.hpp
    done
}
