#!/usr/bin/env bats
# Real libraries, and real programs that are not rebuilt.
# shellcheck disable=SC2154,SC2046

load support/common

# accounts_for HEADER LIBRARY: each function that gcc sees declared and the library exports is wrapped,
# in preload mode. Link mode leaves out those whose addresses the library takes.
accounts_for() {
    echo "#include <$1>" | gcc -x c -fsyntax-only -aux-info declared.txt ${CUDA:+-I"$CUDA/include"} -
    grep -oP '\w+(?= \([^*])' declared.txt | sort -u >declared
    nm -D --defined-only "$2" | awk '{ sub(/@.*/, "", $3); print $3 }' | sort -u | comm -12 - declared >expected
    [ "$(wc -l <expected)" -gt 20 ]
    same "$(listed 'select(.status == "wrapped") | .symbols[]' --all --mode preload "$1" --library "$2" | sort)" "$(cat expected)"
}

compiles_clean() {
    for mode in link preload; do
        nvgen gen --all --mode $mode --name lib "$@"
        for compiler in gcc clang; do
            $compiler "${STRICT[@]}" -fPIC @nvgen.out/lib.cflags -c nvgen.out/lib.nvgen.c
        done
    done
}

@test "the sqlite3 shell gives its own output, and the counts that gdb sees" {
    run -0 --separate-stderr nvgen run --all sqlite3.h -- sqlite3 :memory: 'select 1'
    same "$output" 1
    for function in step prepare_v2 mprintf; do
        hits=$(gdb -batch -ex 'set breakpoint pending on' -ex "break sqlite3_$function" -ex 'ignore 1 99999' \
            -ex run -ex 'info breakpoints' --args sqlite3 :memory: 'select 1' | grep -oP 'already hit \K\d+')
        same "$(calls sqlite3::$function)" "$hits"
    done
}

@test "git shows its zlib calls, and writes the same object" {
    git init -q repo
    hash=$(seq 1000 | git -C repo hash-object --stdin)
    same "$(seq 1000 | nvgen run --all zlib.h -- git -C repo hash-object -w --stdin)" "$hash"
    same "$(calls zlib::deflateInit_) $(calls zlib::deflateEnd)" "1 1"
    same "$(git -C repo cat-file -p "$hash")" "$(seq 1000)"
}

@test "Python shows its sqlite3 calls" {
    program='import sqlite3; db = sqlite3.connect(":memory:"); print(sum(db.execute("select ?", (i,)).fetchone()[0] for i in range(5)))'
    same "$(nvgen run --all sqlite3.h -- "$PYTHON" -c "$program")" 10
    same "$(calls sqlite3::bind_int64) $(calls sqlite3::open_v2)" "5 1"
}

@test "sqlite3.h and zlib.h are wrapped whole, without a warning" {
    accounts_for sqlite3.h "$(cc -print-file-name=libsqlite3.so)"
    accounts_for zlib.h "$(cc -print-file-name=libz.so)"
    compiles_clean sqlite3.h -lsqlite3
    compiles_clean zlib.h
}

@test "CUDA's headers are wrapped whole, without a warning" {
    need_cuda
    accounts_for curand.h "$CUDA/lib64/libcurand.so"
    accounts_for cuda_runtime_api.h "$CUDA/lib64/libcudart.so"
    accounts_for cublas_v2.h "$CUDA/lib64/libcublas.so"
    compiles_clean cuda_runtime_api.h
    compiles_clean cublas_v2.h -lcublas
    has " $(labels --all --name cuda cuda_runtime_api.h) " " cuda::Stream::Create "
}

@test "sqlite3_mprintf and gzprintf get ranges and give the same results" {
    cat >main.c <<'END'
#include <sqlite3.h>
#include <stdio.h>
#include <zlib.h>
int main(void) {
    gzFile out = gzdopen(1, "wT");
    gzprintf(out, "%s %Lg %d %d %d %d %d %g\n", sqlite3_mprintf("%q %d %.2f %d %d %d %d %lld", "it's", 1, 2.5, 3, 4, 5, 6, 7LL), 1.5L, 1, 2, 3, 4, 5, 6.5);
    return gzclose(out);
}
END
    cc main.c -lsqlite3 -lz -o app
    same "$(nvgen run --all --name both sqlite3.h zlib.h -- ./app)" "it''s 1 2.50 3 4 5 6 7 1.5 1 2 3 4 5 6.5"
    same "$(calls both::sqlite3_mprintf) $(calls both::gzprintf)" "1 1"
}
