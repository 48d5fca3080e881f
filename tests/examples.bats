#!/usr/bin/env bats
# The examples, and the commands in the README and the manual.
# shellcheck disable=SC2154,SC2016,SC2086

load support/common

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_btl=self,vader

use_example() {
    cp -r "$ROOT/examples/$1"/. .
    make -s clean
}

@test "geo: the Make include builds once, follows its header and options, and switches off" {
    use_example geo
    make -j2
    make -q
    nvgen run -- ./app
    same "$(nvgen report --format json | jq -r '.ranges[] | select(.label == "Geo::mesh::refine") | .domain')" Geo
    touch -d '+1 hour' include/geo.h
    run -1 make -q
    sed -i 's/nvgen: scoped$/nvgen: mark/' include/geo.h
    make
    make -q
    spy ./app
    has "$(shape)" '!Geo::mesh::refine'
    sed -i 's|include/geo.h,|&--domain Other|' Makefile
    make
    spy ./app
    has "$(cat spy.log)" $'\tOther\t'
    make NVGEN=0
    make -q NVGEN=0
    omits nvgen nm app
    omits nvgen readelf -d app
    make
    has "$(nm app)" __wrap_geo_mesh_refine
}

@test "cxx: an annotated class, with virtual calls and a constructor" {
    use_example cxx
    make
    prints "$(./app)" nvgen run shapes.hpp -- ./app
    same "$(calls Shapes::Circle::area) $(calls Shapes::Canvas::add) $(calls Shapes::Canvas::Canvas)" "2 3 1"
}

@test "tree: a header-only library's construction and query show as nested phases" {
    use_example tree
    make
    ranged=$(nvgen run -- ./app)
    make -s -B NVGEN=0
    prints "$ranged" ./app
    same "$(nvgen report --format json | jq -r '.tree[] | .label, (.children[] | " " + .label, "  " + .children[].label)' | LC_ALL=C sort | sed 's/Tree::KdTree:://' | paste -sd,)" \
        "  KdTree::build::split,  within::search::leaves, KdTree::build, KdTree::index, within::search, within::sort,KdTree,within"
}

@test "ranks: the slow one shows, with the launcher around nvgen or inside it" {
    use_example ranks
    make
    launch=(mpirun --oversubscribe -n 4)
    for command in "${launch[*]} nvgen run --rules mpi --" "nvgen run --rules mpi -- ${launch[*]}"; do
        run -0 --separate-stderr $command ./app
        same "$(grep -c imbalance <<<"$stderr") $(grep -c ' ranges in ' <<<"$stderr")" "2 1"
        same "$(report '[.ranks, .processes, (.ranges[] | select(.label == "Heat::smooth") | .calls, .max_rank, .imbalance > 0.3)]')" '[4,4,40,2,true]'
        same "$(report '.memory[0] | [.label, .peak_bytes, .rank]') $(calls MPI::Allreduce)" '["Heat::cells",6400000,2] 40'
    done
}

@test "kokkos: an unmodified program's kernels, views and imbalance on two ranks" {
    use_example kokkos
    make CXXFLAGS=-O0
    mpirun --oversubscribe -n 2 nvgen run --kokkos -- ./app
    same "$(report '[.ranks, .problems, (.ranges[] | select(.label == "smooth") | .calls, .max_rank)]')" '[2,[],20,1]'
    same "$(report '.memory[0] | [.label, .rank, (.at_peak[:2] | sort_by(.path)[] | .path, .bytes)]')" '["Host",1,["heat"],6400000,["step","next"],6400000]'
    has "$(nvgen report --view bottom-up --format csv)" "smooth"
}

@test "ship: a C program and Python get ranges with no step of theirs" {
    use_example ship
    make
    nvgen run -- ./app
    same "$(calls Stats::mean)" 1
    prints "$(./app)" nvgen run -- "$PYTHON" client.py
    same "$(calls Stats::mean) $(calls Stats::sum)" "1 1"
}

@test "curand: the same numbers with and without wrappers" {
    need_cuda
    use_example curand
    make
    prints "$(./plain)" nvgen run -- ./wrapped
    same "$(calls curand::GenerateUniform)" 3
    run -0 --separate-stderr nvgen run --all curand.h -- ./plain
    same "$output" "$(./plain)"
    same "$(calls curand::GenerateUniform)" 3
    has "$stderr" "nvgen run --gpu"
}

@test "cuda: the pipeline builds with nvcc, and says so where there is no GPU" {
    need_cuda
    use_example cuda
    make
    run -0 --separate-stderr nvgen run -- ./app
    same "$(calls Pipeline::run) $(calls cuda::SetDevice)" "1 1"
    if [[ $output != *"no usable GPU"* ]]; then
        has "$output" "3 squared is 9"
        same "$(calls cuda::stream) $(calls cuda::device) $(calls cuda::MemcpyAsync)" "1 1 8"
    fi
}

# Blocks marked `sh` run, a page's in one directory that holds the geo example; `console` ones do not.
@test "the commands in the README and the manual work" {
    for page in "$ROOT"/README.md "$ROOT"/docs/*.md; do
        [ "${page##*/}" != shipping.md ] || continue # shipping.bats runs it, in its own example
        mkdir "$BATS_TEST_TMPDIR/${page##*/}"
        cd "$BATS_TEST_TMPDIR/${page##*/}"
        cp "$ROOT"/examples/geo/{include/geo.h,geo.c,main.c} .
        cc -c main.c geo.c
        ar rc libgeo.a geo.o
        sed -n '/^```sh$/,/^```$/{/^```/!p}' "$page" >page.sh
        bash -eux page.sh
    done
    [ -d "$BATS_TEST_TMPDIR/README.md/nvgen.trace" ]
    [ -s "$BATS_TEST_TMPDIR/ci.md/verdict" ]
    grep -q 'process [0-9]*: sqlite3::step' "$BATS_TEST_TMPDIR/hangs.md/running.txt"
    cd "$BATS_TEST_TMPDIR/tuning.md"
    has "$(nvgen report)" "Throttled: "
    same "$(nvgen report --format csv --view flat all.trace | grep -c 'sqlite3::step,30000[0-9],')" 1
}
