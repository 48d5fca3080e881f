#!/usr/bin/env bats
# run --auto on Debian's programs, beside ltrace and beside their plain runs.
# shellcheck disable=SC2016

load ../support/common

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_btl=self,vader OPENBLAS_NUM_THREADS=1

# Each path of the call tree, as "outer > inner".
paths() {
    nvgen report --format json | jq -r 'def paths: .label as $own | $own, "\($own) > \(.children[]? | paths)"; .tree[] | paths'
}

# agrees SYMBOLS COMMAND...: with nothing throttled, each of the symbols has as many calls as ltrace
# sees through the tables of all objects.
agrees() {
    local symbol label expected
    NVGEN_THROTTLE=off NVGEN_LEVEL=all nvgen run --auto --quiet -- "${@:2}" >/dev/null
    ltrace -f -c -o counts -e "${1// /+}" "${@:2}" >/dev/null
    nvgen list --json --used-by "$2" | jq -r '.functions[] | select(.status == "wrapped") | "\(.symbols[]) \(.label)"' >labels
    for symbol in $1; do
        label=$(awk -v symbol="$symbol" '$1 == symbol { print $2 }' labels)
        expected=$(awk -v symbol="$symbol" '$5 == symbol { print $4 }' counts)
        [ "$expected" -gt 0 ]
        same "$symbol $(report "[.ranges[] | select(.label | split(\"(\")[0] == \"$label\") | .calls] | add")" "$symbol $expected"
    done
}

@test "git" {
    git init -q .
    for version in 1 2 3; do
        seq $((version * 5000)) >numbers
        git add numbers
        git -c user.name=A -c user.email=a@example.org commit -qm "Version $version"
    done
    command=(git log --patch --perl-regexp '--grep=V.*\d')
    prints "$("${command[@]}")" nvgen run --auto -- "${command[@]}"
    has "$(paths)" "z::inflate"
    agrees "inflate inflateInit_ inflateEnd pcre2_compile_8" "${command[@]}"
}

@test "curl" {
    seq 100000 >numbers
    command=(curl --silent "file://$PWD/numbers")
    prints "$(<numbers)" nvgen run --auto -lcurl -- "${command[@]}"
    has "$(paths)" "curl::easy_perform > curl::multi_perform"
    has "$(paths)" "curl::global_init > ssl::OPENSSL_init_ssl"
    agrees "curl_easy_setopt curl_easy_perform curl_easy_getinfo OPENSSL_init_ssl" "${command[@]}"
}

@test "ffmpeg" {
    command=(ffmpeg -nostdin -v error -f lavfi -i testsrc=duration=1 -threads 1 -filter_threads 1 -c:v mpeg4 -f framemd5 -)
    prints "$("${command[@]}")" nvgen run --auto -- "${command[@]}"
    has "$(paths)" "avfilter::av_buffersrc_add_frame_flags > swscale::sws_scale_frame"
    agrees "avcodec_send_frame avcodec_receive_packet sws_scale_frame av_interleaved_write_frame" "${command[@]}"
}

@test "Fortran on LAPACK" {
    gfortran "$BATS_TEST_DIRNAME/solve.f90" -llapack -o solve
    prints "$(./solve)" nvgen run --auto -- ./solve
    has "$(paths)" "lapack::dgesv(n=150, nrhs=1) > blas::dgemm("
    has "$(paths | grep '^lapack::dsyev' | sed 's/.* > //')" "blas::dsymv"
    agrees "dgesv_ dsyev_ dsymv_ dsyr2k_" ./solve
}

@test "LAMMPS on two ranks, under the launcher and around it" {
    launch=(mpirun --oversubscribe -n 2)
    command=(lmp -in "$BATS_TEST_DIRNAME/melt.lammps" -log none)
    steps() { "$@" | sed -n '/^Step/,/^Loop/{/^Loop/!p}'; }
    expected=$(steps "${launch[@]}" "${command[@]}")
    has "$expected" " 100 "
    for way in "${launch[*]} nvgen run --auto --" "nvgen run --auto -- ${launch[*]}"; do
        read -ra words <<<"$way"
        prints "$expected" steps "${words[@]}" "${command[@]}" 2>said
        same "$(grep -c 'auto wrapped' said)" 1
        has "$(<said)" "2 processes of 2 ranks"
        has "$(paths)" "lammps::Verlet::run > lammps::PairLJCut::compute"
        has "$(paths)" "lammps::CommBrick::forward_comm > MPI::Send"
        same "$(calls lammps::PairLJCut::compute) $(calls MPI::Init)" "202 2"
    done
    agrees "MPI_Allreduce MPI_Bcast MPI_Barrier" "${command[@]}"
}

WORK=$BATS_TEST_DIRNAME/work

# unchanged STATUS LABEL COMMAND...: the command prints something and ends with STATUS, and does just
# the same under --auto. A label must match the pattern LABEL, which shows that calls were wrapped.
unchanged() {
    local status=0
    "${@:3}" >plain.out 2>plain.err || status=$?
    cat plain.err
    same "plain: $status" "plain: $1"
    [ -s plain.out ]
    status=0
    timeout 300 nvgen run --auto -- "${@:3}" >auto.out 2>auto.err || status=$?
    cat auto.err
    same "--auto: $status" "--auto: $1"
    cmp plain.out auto.out
    has "$(<auto.err)" "$(<plain.err)"
    same "$2 $(report "any(.ranges[].label; test(\"$2\"))")" "$2 true"
}

@test "Python with greenlets" {
    unchanged 3 'Parse$' "$PYTHON" "$WORK/greenlets.py"
}

@test "Python with ctypes" {
    unchanged 3 'step$' "$PYTHON" "$WORK/foreign.py"
}

@test "Ruby with continuations, fibers and threads" {
    unchanged 3 'inflateInit_$' ruby "$WORK/continuations.rb"
}

@test "R" {
    unchanged 3 dgesdd Rscript --vanilla "$WORK/fit.R"
}

@test "Perl" {
    unchanged 3 'deflate$' perl "$WORK/zlib.pl"
}

@test "Lua" {
    unchanged 3 'Parse$' lua5.4 "$WORK/parse.lua"
}

@test "LuaJIT" {
    unchanged 3 'Parse$' luajit "$WORK/parse.lua"
}

@test "Guile" {
    unchanged 3 'gcollect$' guile --no-auto-compile "$WORK/collect.scm"
}

@test "Tcl" {
    unchanged 3 'deflate$' tclsh "$WORK/coroutines.tcl"
}

@test "PHP with fibers" {
    unchanged 3 'deflate$' php -n "$WORK/fibers.php"
}

@test "Node.js" {
    unchanged 3 'lzma::code$' node "$WORK/workers.js"
}

@test "Java" {
    unchanged 3 'deflate$' java "$WORK/Collect.java"
}

@test "gawk with MPFR" {
    unchanged 3 '^mpfr::' gawk -M -v PREC=300 'BEGIN { for (i = 1; i <= 100; i++) sum += sqrt(i); printf "%.80f\n", sum; exit 3 }'
}

@test "bash, whose children are programs too" {
    unchanged 3 'lzma::code$' bash -c 'seq 50000 | xz -1 | xz -d | (read -r first && echo "$first $(wc -l)"); exit 3'
}

@test "gdb with Python, and an error that is a C++ exception" {
    echo 'struct point { int x, y; } origin = {3, 4}; int main(void) { return origin.x; }' | cc -g -gz -x c - -o app
    unchanged 1 'inflate$' gdb -nx -batch -ex 'ptype origin' -ex 'disassemble main' \
        -ex 'python print(gdb.parse_and_eval("origin.x * origin.y"))' -ex 'print absent' app
}

@test "clang" {
    echo 'template <int N> int sum(int *p) { return p[N] + sum<N - 1>(p); } template <> int sum<0>(int *) {} int f(int *p) { return sum<9>(p); }' >sum.cpp
    unchanged 0 'ExecuteCompilerInvocation$' clang -O1 -S sum.cpp -o -
}

@test "CMake" {
    cat >script.cmake <<'END'
string(JSON second GET [=[{"list": [1, "two"]}]=] list 1)
file(ARCHIVE_CREATE OUTPUT script.tar.gz PATHS script.cmake COMPRESSION GZip)
execute_process(COMMAND ${CMAKE_COMMAND} -E tar tf script.tar.gz)
message(FATAL_ERROR "${second}")
END
    unchanged 1 'write_header$' cmake -P script.cmake
}

@test "sqlite3" {
    unchanged 1 'step$' sqlite3 :memory: 'select sum(value * value), length(sqlar_compress(zeroblob(999))) from generate_series(1, 999)' 'select absent'
}

@test "jq" {
    unchanged 5 'onig::search$' jq -n '([range(300) | tostring | select(test("^1.*7$"))] | join(",")), error("enough")'
}

@test "xmllint" {
    { echo '<list>' && seq 500 | sed 's|.*|<item n="&">text</item>|' && echo '</list>'; } | gzip >list.xml.gz
    unchanged 0 'XPathEval$' xmllint --xpath 'sum(//item[@n mod 7 = 0]/@n)' list.xml.gz
}

@test "OpenSSL" {
    seq 5000 >numbers
    unchanged 0 'PBKDF2_HMAC$' openssl enc -aes-256-cbc -pbkdf2 -S 0123456789abcdef -pass pass:word -base64 -in numbers
}

@test "xz on threads" {
    seq 300000 >numbers
    unchanged 0 'lzma::code$' xz -1 --threads=2 --block-size=200000 --stdout numbers
}

@test "objdump" {
    unchanged 0 'check_format_matches$' objdump --disassemble --reloc /bin/true
}

@test "file" {
    unchanged 0 'magic::file$' file /bin/true "$WORK/zlib.pl" "$WORK/greenlets.py"
}
