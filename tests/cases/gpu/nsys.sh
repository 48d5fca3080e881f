#!/usr/bin/env bash
# Stands in for nsys, with the spy in SPY as its tool. Its report is the SQL that makes the export, in
# which each pushed range launches one kernel of 1 ms. Like an older nsys, it does not know the flags
# in LACKS, which may also be "importer". It notes the flags that it gets in the file that FLAGS names.
set -u
action=$1 output=''
shift
if [ "$1" = --help ]; then
    for entry in '-o, --output=' '-q, --quiet=' '-s, --sample=' --samples-per-backtrace= --cpuctxsw= --cuda-graph-trace= \
        '--include-json [true|false]' '-c, --capture-range=' --capture-range-end= '-p, --nvtx-capture='; do
        flag=--${entry#*--}
        [[ " ${LACKS:-} " == *" ${flag%%[= ]*} "* ]] || printf '\t%s\n\n' "$entry"
    done
    exec printf '\t   Text may mention %s too.\n' "${LACKS:-}"
fi
while [[ $1 == -* ]]; do
    [[ " ${LACKS:-} " != *" ${1%%=*} "* ]] || { echo "unrecognised option '$1'" >&2 && exit 1; }
    echo "$1" >>"${FLAGS:-/dev/null}"
    [ "$1" != --output ] || { output=$2 && shift; }
    shift
done
if [ "$action" = export ]; then
    echo 'Processing events'
    exec sqlite3 -bail -cmd 'PRAGMA synchronous = OFF' "$output" <"$1"
fi

output=${output//%%/%}
printf '%s' "${LD_PRELOAD:-}" >nsys.preload
log=$(mktemp -p .)
echo 'Collecting data...'
SPY_LOG=$PWD/$log NVTX_INJECTION64_PATH=$SPY "$@"
status=$?
{
    cat "$(dirname "$(readlink -f "$0")")/schema.sql"
    echo "INSERT INTO StringIds VALUES (1, 'saxpy');"
    awk -F'\t' -v pid=$((7 << 24)) -v tid=$((7 << 24 | 7)) '
        $3 == "push" {
            start[++depth] = NR * 10; label[depth] = $5
            print "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (" NR * 10 + 1 "," NR * 10 + 2 "," tid "," NR ");"
            print "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (0, 1000000, 0, 7," NR "," pid ", 1);"
        }
        $3 == "pop" {
            print "INSERT INTO NVTX_EVENTS (start, end, eventType, text, globalTid)"
            print "VALUES (" start[depth] "," NR * 10 ", 59, \047" label[depth] "\047," tid ");"
            depth--
        }' "$log"
} >"$output.nsys-rep"
[[ ${LACKS:-} != importer ]] || mv "$output".{nsys-rep,qdstrm}
echo "Generated: $output.nsys-rep"
exit $status
