#!/usr/bin/env bats
# Reports of a job that has not ended.
# shellcheck disable=SC2154,SC2016

load support/common

setup_file() {
    export STUCK=$BATS_FILE_TMPDIR/stuck
    cc -D_GNU_SOURCE -pthread -I"$NVTX" "$CASES/record/stuck.c" -o "$STUCK"
}

teardown() {
    cat ready-* 2>/dev/null | xargs -r kill -KILL 2>/dev/null || true
}

# eventually COMMAND...
eventually() {
    for _ in {1..600}; do
        if "$@"; then return; fi
        sleep 0.05
    done
    echo "never true: $*" && false
}

# start COMMAND...: records it in the background, and leaves the pid of `run` in RUN.
start() {
    nvgen run --quiet -- "$@" >/dev/null 2>&1 3>&- &
    RUN=$!
    eventually test -s ready-0
}

has_ended() {
    [ "$(report .running)" = false ]
}

PROBLEMS='[.problems[] | "\(.kind) \(.label)"] | sort'

@test "a running job says which call each thread is in, and its open calls are a problem only once it is killed" {
    before=$(date +%s%N)
    start "$STUCK" threads
    same "$(report '.running, has("status"), [.positions[] | .path], .positions[1].name')" $'true\nfalse\n[["solve"],["lock"]]\n"worker"'
    same "$(report "$PROBLEMS")" '["unclosed left"]'
    same "$(report "[.positions[] | .since_unix_ns > $before, .for_ns > 0, .pid == $(cat ready-0)] | all")" true
    run -0 nvgen report
    has "$output" 'nvgen: still running'
    has "$output" "process $(cat ready-0): solve"
    has "$output" '(worker): lock'
    has "$output" "$(date -d "@$(report '.positions[0].since_unix_ns / 1e9 | floor')" +%T)  process"
    refuses 1 "'nvgen.trace' is still running" nvgen diff --fail-above 5 nvgen.trace nvgen.trace

    # A copy names a pid that is alive, as a trace does whose pid has come round again.
    cp -r nvgen.trace copy
    same "$(report '.running, has("positions")' copy)" $'false\nfalse'

    kill -KILL "$(cat ready-0)"
    wait "$RUN" || same $? 137
    same "$(report '[.running, .status]') $(report "$PROBLEMS")" '[false,137] ["unclosed left","unclosed lock","unclosed request","unclosed solve"]'
    has "$(nvgen report)" 'killed by signal 9'
}

@test "a job whose run was killed is running for as long as its process is, and its open call goes on growing" {
    start sh -c '"$0"; :' "$STUCK"
    kill -KILL "$RUN"
    wait "$RUN" || true
    first=$(report '.positions[0].for_ns')
    same "$(report "[.running, .problems, .positions[0].path, .positions[0].for_ns > $first]")" '[true,[],["solve","receive"],true]'
    kill -KILL "$(cat ready-0)"
    eventually has_ended
    has "$(nvgen report)" 'has no recorded end'
    refuses 1 "'nvgen.trace' has no recorded end" nvgen diff --fail-above 5 nvgen.trace nvgen.trace
}

@test "a script is running between its programs, and a child of fork does not keep its parent alive" {
    start sh -c '"$0" end; echo $$ >ready-0; exec sleep 120' "$STUCK"
    same "$(report '[.running, .positions]')" '[true,[]]'
    teardown
    wait "$RUN" || true
    rm ready-0
    start "$STUCK" orphan
    wait "$RUN"
    same "$(report '[.running, (.positions[] | .pid, .path)]')" "[true,$(cat ready-0),[\"solve\",\"receive\"]]"
    has "$(report "$PROBLEMS")" 'unclosed solve'
    # What outlives its command is a daemon, whose waiting adds nothing to the figures.
    refuses 0 'The command has ended, but' nvgen diff --fail-above 0 nvgen.trace nvgen.trace
}

@test "a process on another host runs while its file is locked, and otherwise nothing is claimed" {
    start "$STUCK"
    cp -r nvgen.trace far
    file=$(echo far/*.nvt)
    printf 'elsewhere\0' | dd of="$file" bs=1 seek=80 conv=notrunc status=none
    same "$(report .running far)" false
    has "$(nvgen report far)" 'on a host that cannot be seen from here'
    run -0 flock --shared "$file" nvgen report far
    has "$output" 'on elsewhere: solve > receive'
    has "$output" 'run on other hosts'
    lacks "$output" unclosed
}

@test "among many ranks in one call, the text and the page show the one that is elsewhere, and the one that has ended" {
    start sh -c 'for rank in $(seq 0 53); do
        case $rank in 7) place=end ;; 52) place=outside ;; *) place=receive ;; esac
        SLURM_STEP_NUM_TASKS=54 SLURM_PROCID=$rank "$0" $place &
        [ $rank != 7 ] || wait $!
    done; wait' "$STUCK"
    for rank in {0..6} {8..53}; do eventually test -s "ready-$rank"; done
    run -0 nvgen report
    has "$output" "rank 0, process $(cat ready-0): solve > receive"
    has "$output" "rank 52, process $(cat ready-52): (outside any range)"
    has "$output" '(48 more): solve > receive'
    has "$output" 'No running process was found for rank 7.'
    same "$(nvgen report --min-percent 0 | grep -c ': solve > receive')" 52
    nvgen report --format html -o page.html
    prints 'solve › receive true' "$PYTHON" "$CASES/page/browser.py" <<'END'
@open page.html
say(one("#positions td.wide").textContent, texts("#notes li").includes("still running"));
END
}
