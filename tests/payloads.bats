#!/usr/bin/env bats
# Each form of NVTX's payload extension is recorded, or counted as a problem.
# shellcheck disable=SC2154,SC2016

load support/common

setup_file() {
    export HEADER=$NVTX/nvtx3/nvToolsExtPayload.h PROGRAM=$BATS_FILE_TMPDIR/payloads
    [ -e "$HEADER" ] || skip "needs NVTX from the CUDA Toolkit 13"
    # Lazy binding takes kilobytes of stack.
    cc -D_GNU_SOURCE -isystem "$NVTX" "$CASES/record/payloads.c" -Wl,-z,now -lm -o "$PROGRAM"
}

record() {
    nvgen run --quiet --timeline -- "$PROGRAM" "$1"
}

timeline() {
    nvgen report --format chrome | jq -r ".traceEvents[] | select(.ph != \"M\") | $1"
}

events() {
    timeline '"\(.name) \(.args | tojson)"'
}

problems() {
    nvgen report --format json | jq -r '.problems[] | "\(.count) \(.kind) \(.domain): \(.label)"'
}

@test "every type has its value, size and alignment" {
    record types
    same "$(nvgen report --format chrome | jq -r '[.traceEvents[] | select(.args.after == 2)] |
        group_by(.args.v)[] | "\(.[0].args.v): \(map(.name) | join(" "))"')" "null: LONGDOUBLE INT128 UINT128 FLOAT128
-7: SHORT INT LONG LONGLONG INT8 INT16 INT32 INT64
1.5: FLOAT DOUBLE FLOAT16 FLOAT32 FLOAT64 BF16 TF32
7: CHAR SIZE WCHAR CHAR8 CHAR16 CHAR32 CATEGORY COLOR_ARGB SCOPE_ID PID_UINT32 PID_UINT64 TID_UINT32 TID_UINT64
255: UCHAR UINT8 BYTE
65535: USHORT UINT16
4294967295: UINT UINT32
1099511627776: ULONG ULONGLONG UINT64
0x10: ADDRESS
é😀: CSTRING CSTRING_UTF8 CSTRING_UTF16 CSTRING_UTF32 NVTX_REGISTERED_STRING_HANDLE"
    same "$(problems)" "4 ignored D: field v is wider than 64 bits"
}

@test "these tests use each type, flag and function of the installed header" {
    names=$(sed -nE 's/^#define NVTX_PAYLOAD_(ENTRY_TYPE|ENTRY_FLAG|SCHEMA_TYPE)_(\w+) .*/\2/p; s/^#define NVTX3EXT_CBID_(\w+) .*/\1/p' "$HEADER")
    unused=$(for name in $names; do grep -qw "$name" "$CASES/record/payloads.c" || echo "$name"; done)
    same "$(sort -u <<<"$unused" | paste -sd' ')" "INFO_ARRAY_SIZE INVALID IS_ARRAY UNUSED"
}

@test "arrays and text of each kind of length, pointers, and payloads with no schema" {
    record arrays
    same "$(timeline 'select(.name == "halves") | .args == {"h[0]": 0, "h[1]": 3.051758e-05, "h[2]": 65504, "h[3]": "-inf"}')" true
    same "$(events | tail -n +2)" 'terminated {"v[0]":256,"v[1]":2,"payload.1":9}
dimensions {"v[0]":5,"v[1]":6,"raw":"ab01","after":7}
length elsewhere {"v[0]":9,"v[1]":2,"payload2":2}
texts {"n":3,"counted":"abc","fixed":"de","ended":"f","list[0]":"g","list[1]":"hi","last":"j"}
pointers {"inside[0]":1,"inside[1]":2,"copied":3,"device":"0x10","null":"0x0"}
predefined {"payload":"text","payload2[0]":1,"payload2[1]":2,"payload3":"4142"}'
    same "$(report .problems)" '[]'
}

@test "nested and packed schemas, unions and enums" {
    record nested
    same "$(events)" 'nested {"first":1,"corners[0].x":2,"corners[0].tag":3,"corners[1].x":4,"corners[1].tag":5,"last":6}
packed {"a":1,"b":2}
union {"u.whole":7,"last":8}
enum {"m[0]":"None","m[1]":"Read|Write","m[2]":8}'
    same "$(report .problems)" '[]'
}

@test "an id holds in its domain, and one with two meanings there is not trusted" {
    record domains
    same "$(events | paste -sd' ')" 'A {"a":"A"} B {"b":"B"} C null D null'
    same "$(problems)" "1 ignored C: two schemas or enums with one id
1 ignored C: field payload has an unknown type or schema
1 ignored D: field payload has an unknown type or schema"
}

@test "a payload gives a range its label and category, and its end adds fields" {
    record ranges
    same "$(events)" 'named {"category":3,"result":7}
named {"category":3}
named {"result":7,"category":3}
named {"category":3}
named {"category":3}
schema {"n":7}
 null'
    nvgen run --quiet -- "$PROGRAM" ranges
    same "$(report '[.ranges[] | select(.label == "named") | [.kind, .category, .calls]] | sort')" '[["scoped","third",1],["unique","third",2]]'
    same "$(problems)" "1 ignored D: a new label or colour at a range's end
1 ignored D: a payload that was to give the label"
}

@test "deferred events keep their times, if those are the recorder's" {
    record deferred
    same "$(report '[.ranges[] | [.kind, .label, .calls, .total_ns > 19000000]] | sort')" \
        '[["mark","single",1,false],["unique","batch",2,true],["unique","single",1,true]]'
    same "$(nvgen report --format chrome | jq -c '[.traceEvents[] | select(.ph != "M")] | .[0].ts as $first |
        map(.ph + if .ts == $first then "0" elif .ts > $first + 19000 then "1" else "?" end) | join(" ")')" '"b0 e1 b0 e0 b0 e1 i0"'
    same "$(problems)" "2 ignored D: a deferred event not timed by nvtxTimestampGet
1 ignored D: the end of a batch, which is no whole event
2 ignored D: a batch whose events have no static size, or are null
2 ignored D: a deferred event that is no whole range or mark
1 ignored D: a field's semantics"
}

@test "what is not kept is counted, and the fields after it stay" {
    record unkept
    same "$(timeline 'select(.args.after == 7) | .name' | paste -sd' ')" "offsets selector unknown long"
    same "$(timeline '.args.text // empty | length')" 1024
    same "$(problems | sed 's/^1 ignored D\?: //')" "nvtxScopeRegister
nvtxTimeDomainRegister
nvtxTimerSource
nvtxTimerSourceWithData
nvtxTimeSyncPoint
nvtxTimeSyncPointTable
nvtxTimestampConversionFactor
another extension of NVTX, such as counters or memory
a schema with no entries, too many, or a bad type or alignment
an enum with no entries, too many, or no integer's size
a schema or enum whose id is out of range
field base is an offset
field adrift has no known offset
field here is an offset
field inner is a union whose member cannot be told
field odd has an unknown type or schema
field beyond is not within its payload
field text is cut
field many and those after it do not fit
field payload has no length that can be read
field payload2 is null
field self is nested too deeply"
}

@test "random schemas never read past their data" {
    record random
    same "$(timeline 'select(.ph == "X") | 1' | wc -l)" 20000
}

@test "the deepest payload fits on an 8 KB signal stack, and so does the warning that there is no trace" {
    record stack
    same "$(events) $(problems)" 'x {"in[0].in[0].in[0].text":"x"} 1 ignored D: field wide is wider than 64 bits'
    NVTX_INJECTION64_PATH=$BUILD/lib/nvgen/recorder.so NVGEN_TRACE=$PWD/absent "$PROGRAM" stack 2>stderr
    same "$(cat stderr)" "nvgen: payloads cannot find the trace, so it is not recorded in $PWD/absent"
}
