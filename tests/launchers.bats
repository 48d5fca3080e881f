#!/usr/bin/env bats
# Ranks under each launcher, which these tests stand in for by setting its variables.
# shellcheck disable=SC2154,SC2016

load support/common

setup_file() {
    export APP=$BATS_FILE_TMPDIR/app
    cc -I"$NVTX" -x c -o "$APP" - <<'END'
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>
int main(int argc, char **argv)
{
    nvtxRangePushA(argv[1]);
    usleep(1000);
    nvtxRangePop();
}
END
}

# In these, @ stands for the rank and % for the launch.
SLURM='SLURM_PROCID=@ SLURM_STEP_NUM_TASKS=3 SLURM_JOB_ID=7 SLURM_STEP_ID=%'
ONE_SLURM_NODE='SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 SLURM_JOB_ID=7'
LAUNCHERS=(
    'RANK=@ WORLD_SIZE=3 TORCHELASTIC_RUN_ID=%'
    'OMPI_COMM_WORLD_RANK=@ OMPI_COMM_WORLD_SIZE=3 PMIX_RANK=@ PMIX_NAMESPACE=%'
    'MV2_COMM_WORLD_RANK=@ MV2_COMM_WORLD_SIZE=3 MPIRUN_ID=%'
    'PMIX_RANK=@ PMIX_NAMESPACE=%'
    'PALS_RANKID=@ PALS_APID=%'
    'PALS_RANKID=@ PALS_APID=% PMI_RANK=@ PMI_SIZE=3'
    'FLUX_TASK_RANK=@ FLUX_JOB_SIZE=3 FLUX_JOB_ID=%'
    "$SLURM"
    "$SLURM PMIX_RANK=@ PMIX_NAMESPACE=%"
    "$SLURM OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=1 PMIX_RANK=0 PMIX_NAMESPACE=@"
    "$SLURM RANK=0 WORLD_SIZE=8"
    "$ONE_SLURM_NODE SLURM_STEP_ID=% PMI_RANK=@ PMI_SIZE=3"
    "$ONE_SLURM_NODE SLURM_STEP_ID=% RANK=@ WORLD_SIZE=3 TORCHELASTIC_RUN_ID=none"
    "$ONE_SLURM_NODE SLURM_STEP_ID=0 FLUX_TASK_RANK=@ FLUX_JOB_SIZE=3 FLUX_JOB_ID=%"
)

# as_rank LAUNCHER RANK LAUNCH COMMAND...
as_rank() {
    local variables=${1//@/$2}
    # shellcheck disable=SC2086
    env ${variables//%/$3} "${@:4}"
}

RANKS='[.ranks, (.ranges | sort_by(.label)[] | [.label, .calls, .max_rank])]'

@test "each launcher's ranks share one trace and one report, and the next launch has a new one" {
    for launcher in "${LAUNCHERS[@]}"; do
        echo "$launcher"
        for _ in first second; do
            launch=$((launch + 1))
            for rank in 2 1; do
                run -0 as_rank "$launcher" $rank $launch nvgen run -- "$APP" "r$rank"
                same "$output" ""
            done
            refuses 0 "in 3 processes" as_rank "$launcher" 0 $launch nvgen run -- "$APP" r0
            lacks "$output" warning
            prints '[3,["r0",1,0],["r1",1,1],["r2",1,2]]' report "$RANKS"
        done
    done
}

@test "the recorder knows the ranks of a launcher that nvgen run starts, even as a rank itself" {
    export -f as_rank
    for launcher in "${LAUNCHERS[@]}"; do
        echo "$launcher"
        nvgen run --quiet -- bash -ec 'for rank in 0 1 2; do as_rank "$0" $rank 1 "$APP" r$rank; done' "$launcher"
        prints '[3,["r0",1,0],["r1",1,1],["r2",1,2]]' report "$RANKS"
    done
    for node in 1 0; do
        as_rank "${SLURM/=3/=2}" $node 1 nvgen run --quiet -- bash -ec \
            'for rank in $1 $(($1 + 2)); do as_rank "$0" $rank 1 "$APP" r$rank; done' "${LAUNCHERS[0]/=3/=4}" $node
    done
    prints '[4,["r0",1,0],["r1",1,1],["r2",1,2],["r3",1,3]]' report "$RANKS"
}

@test "launches that share a job id, or have none, get a trace each" {
    for launcher in 'PMI_RANK=@ PMI_SIZE=2' "$ONE_SLURM_NODE SLURM_STEP_ID=0 PMI_RANK=@ PMI_SIZE=2" \
        'RANK=@ WORLD_SIZE=2 TORCHELASTIC_RUN_ID=same' 'PALS_RANKID=@ PALS_APID=1'; do
        for label in first second; do
            as_rank "$launcher" 1 0 nvgen run -- "$APP" $label
            refuses 0 "in 2 processes" as_rank "$launcher" 0 0 nvgen run -- "$APP" $label
            lacks "$output" warning
        done
        same "$(calls first nvgen.trace.old) $(calls first) $(calls second)" "2 0 2"
    done
    for size in 2 3; do
        for rank in $(seq $((size - 1)) -1 0); do PMI_RANK=$rank PMI_SIZE=$size nvgen run -- "$APP" sized; done
        prints $size calls sized
    done
}

@test "a rank that is several runs ahead meets the others in each trace, and a failed launch is forgotten" {
    export PMI_SIZE=2
    for label in a b c; do PMI_RANK=1 nvgen run -- "$APP" $label; done
    for label in a b c; do
        PMI_RANK=0 refuses 0 "in 2 processes" nvgen run -- "$APP" $label
        [ $label = a ] || has "$output" "so this trace is"
    done
    same "$(calls a) $(calls b nvgen.trace.*-1) $(calls c nvgen.trace.*-2)" "2 2 2"
    PMI_RANK=0 nvgen run -- sh -c 'touch nvgen.trace/rank-1.done; exec "$APP" failed'
    touch -d '-2 minutes' nvgen.trace
    for rank in 1 0; do PMI_RANK=$rank nvgen run -- "$APP" again; done
    same "$(calls failed) $(calls again)" "0 2"
}

@test "with no size, rank 0 still waits for the ranks that run" {
    PALS_APID=1 PALS_RANKID=1 nvgen run -- sh -c 'touch started; sleep 1; "$APP" late' &
    until [ -e started ]; do sleep 0.01; done
    refuses 0 "in 2 processes" env PALS_APID=1 PALS_RANKID=0 nvgen run -- "$APP" early
    wait $!
}

@test "a batch script, a job of one rank and stray or damaged variables make no parallel job" {
    for variables in 'SLURM_PROCID=0 SLURM_JOB_ID=7' 'RANK=1 WORLD_SIZE=2' 'PMI_RANK=x PMI_SIZE=2' \
        'PMI_RANK=2 PMI_SIZE=2' 'PMI_RANK=-1 PMI_SIZE=2' 'PMIX_RANK=99999999999 PMIX_NAMESPACE=n' \
        'PMIX_RANK=0 PMIX_NAMESPACE=n SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1'; do
        for _ in first second; do
            refuses 0 "in 1 process" as_rank "$variables" 0 0 nvgen run -- "$APP" alone
            lacks "$output" warning
        done
        prints 0 report .ranks
    done
}
