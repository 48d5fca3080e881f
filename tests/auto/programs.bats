#!/usr/bin/env bats
# run --auto on Debian's programs, beside ltrace.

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
    prints "$(<numbers)" nvgen run --auto -- "${command[@]}"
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
        same "$(grep -c 'auto wraps' said)" 1
        has "$(<said)" "2 processes of 2 ranks"
        has "$(paths)" "lammps::Verlet::run > lammps::PairLJCut::compute"
        has "$(paths)" "lammps::CommBrick::forward_comm > MPI::Send"
        same "$(calls lammps::PairLJCut::compute) $(calls MPI::Init)" "202 2"
    done
    agrees "MPI_Allreduce MPI_Bcast MPI_Barrier" "${command[@]}"
}
