#!/usr/bin/env bats
# What differs between versions of Nsight Systems, with a stand-in and with small databases that
# have the values of real ones. `make test-nsys` runs real versions.

load support/common

TID=$((7 << 24 | 7)) PID=$((7 << 24))
NORMALIZED=1798752283700775602

use_stand_in() {
    export NSYS=$CASES/gpu/nsys.sh SPY FLAGS=$PWD/flags LACKS=$*
    echo '#include <nvtx3/nvToolsExt.h>
        int main(void) {
            nvtxDomainHandle_t domain = nvtxDomainCreateA("App");
            nvtxDomainRangePushEx(domain, &(nvtxEventAttributes_t){NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                .messageType = NVTX_MESSAGE_TYPE_ASCII, .message.ascii = "work"});
            nvtxDomainRangePop(domain);
        }' >app.c
    cc -I"$NVTX" app.c -o app
}

# export_of FILE VERSION SHIFT [USER'S PART OF IT]: a capture of 5000 ns, in which "main" and "never"
# do not end, as that version exports it. In a sandbox, the system's clock has only just started.
# A capture that is "unstopped" lacks the note of its end.
export_of() {
    local shift=${3:-0} settings=META_DATA_EXPORT zero=3000 system=90000 main='10, 5000' never=5000
    local notes='CREATE TABLE DIAGNOSTIC_EVENT (timestamp); INSERT INTO DIAGNOSTIC_EVENT VALUES (8), (5003);'
    case $2 in
    2022.4 | 2023.1) settings=EXPORT_META_DATA notes='' ;;
    2024.1) notes='' ;;
    2025.1-unstopped) main='10, 7000' never=7000 notes=${notes/'(8), (5003)'/'(0), (9)'} ;;
    2026.1) zero=90000 main='90010, 90900' never=95000 ;;
    2026.1-sandbox) zero=1500 system=1500 main='1510, 5500' never=6500 ;;
    esac
    rm -f "$1"
    sqlite3 -bail "$1" <<SQL
BEGIN;
$(<"$CASES/gpu/schema.sql")
$notes
CREATE TABLE ANALYSIS_DETAILS (duration, startTime, stopTime);
INSERT INTO ANALYSIS_DETAILS VALUES (5000, $zero + $shift, $zero + 5000 + $shift);
CREATE TABLE TARGET_INFO_SESSION_START_TIME (utcEpochNs, systemClockNs);
INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES ($NORMALIZED, $system);
CREATE TABLE $settings (name, value);
INSERT INTO $settings VALUES ('EXPORT_CONFIG_TIME_SHIFT', '$shift'), ('EXPORT_PARAM_TIME_SHIFT', '${4:-0}');
INSERT INTO StringIds VALUES (1, 'saxpy');
INSERT INTO NVTX_EVENTS (start, end, eventType, text, globalTid) VALUES ($main, 59, 'main', $TID),
    (20, $never, 60, 'never', $TID), (100, 900, 59, 'step', $TID), (3500, 4000, 59, 'late', $TID);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId) VALUES (200, 210, $TID, 1), (300, 310, $TID, 2);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId, correlationId, globalPid, demangledName)
    VALUES (250, 350, 0, 7, 1, $PID, 1), (600, 640, 0, 7, 2, $PID, 1);
UPDATE NVTX_EVENTS SET start = start + $shift, end = end + $shift;
UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET start = start + $shift, end = end + $shift;
UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET start = start + $shift, end = end + $shift;
COMMIT;
SQL
}

@test "nsys gets each flag that its help lists, and none that it does not" {
    use_stand_in
    nvgen run --gpu --quiet -- ./app
    wanted='^--\(cuda-graph-trace=node\|sample=none\|cpuctxsw=none\|quiet=true\|include-json=true\)$'
    prints 5 grep -c "$wanted" flags
    for LACKS in --include-json --sample '--include-json --quiet --cuda-graph-trace --sample --cpuctxsw'; do
        rm flags
        nvgen run --gpu --quiet -- ./app
        same "$(grep -c "$wanted" flags)" $((5 - $(wc -w <<<"$LACKS")))
        same "$(calls work) $(calls work nvgen.trace/rank-0.nsys-rep)" "1 1"
    done
}

@test "--window is refused before the run if nsys cannot capture one" {
    for flag in --capture-range --capture-range-end --nvtx-capture; do
        use_stand_in $flag
        refuses 1 "--window needs nsys's $flag, which" nvgen run --gpu --window work:1-1 -- touch ran
        [ ! -e ran ]
        [ ! -e nvgen.trace ]
    done
}

@test "a run that nsys could not make a report of is kept, private, and can be read once imported" {
    use_stand_in importer
    refuses 1 "QdstrmImporter -i rank-0.qdstrm" nvgen run --gpu -- ./app
    prints 600 stat -c %a nvgen.trace/rank-0.qdstrm
    cp nvgen.trace/rank-0.{qdstrm,nsys-rep}
    prints 1 calls work
    LACKS='' nvgen run --gpu --quiet -- ./app
    [ -f nvgen.trace.old/rank-0.qdstrm ]
}

@test "every version's export has the capture's wall time, and its ranges that never ended" {
    for version in 2022.4 2024.1 2024.3 2025.1-unstopped 2026.1 2026.1-sandbox; do
        export_of r.sqlite $version
        same "$version $(report '[.wall_ns, .notes, (.ranges[] | [.label, .total_ns, .gpu_ns]), [.problems[].label]]' r.sqlite)" \
            "$version "'[5000,[],["main",3990,140],["never",3980,140],["step",800,140],["late",500,0],["main","never"]]'
    done
}

@test "an export without notes is cut to a window only if its settings say so" {
    export_of r.sqlite 2024.1
    sqlite3 r.sqlite "DELETE FROM NVTX_EVENTS WHERE text != 'step'; INSERT INTO META_DATA_EXPORT VALUES ('EXPORT_PARAM_TIMES_TO_EXPORT', '')"
    same "$(report .wall_ns r.sqlite)" 5000
    sqlite3 r.sqlite "UPDATE META_DATA_EXPORT SET value = '[50,1000]' WHERE value = ''"
    same "$(report .wall_ns r.sqlite)" 800
}

@test "--ts-normalize and --ts-shift change no figure and no timeline, also below zero" {
    for version in 2023.1 2026.1 2026.1-sandbox; do
        export_of r.sqlite $version
        for shifts in "$NORMALIZED 0" '-700 -700' '-5000000000 -5000000000' '2500 2500'; do
            export_of moved.sqlite $version "${shifts% *}" "${shifts#* }"
            for options in '--format json' '--format chrome' '--format json --window step:1-1'; do
                # shellcheck disable=SC2086
                prints "$(nvgen report $options r.sqlite)" nvgen report $options moved.sqlite
            done
        done
    done
}

@test "a timeline lines up ranks by their starts and by --ts-shift, normalized or not" {
    use_stand_in
    mpirun --oversubscribe --allow-run-as-root -n 2 nvgen run --gpu --quiet -- ./app
    export_of nvgen.trace/rank-0.sqlite 2026.1 $NORMALIZED
    export_of nvgen.trace/rank-1.sqlite 2023.1 -7000 -7000
    same "$(nvgen report --format chrome | jq -c '[.traceEvents[] | select(.name == "step") | .ts]')" '[7.1,0.1]'
}
