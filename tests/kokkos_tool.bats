#!/usr/bin/env bats
# The start, the pauses and the end of a Kokkos tool that gets nvgen's ranges.
# shellcheck disable=SC2154

load support/common

AT=$BATS_FILE_TMPDIR
RUNTIME=(-I"$BUILD/include" -L"$BUILD/lib" "-Wl,-rpath,$BUILD/lib" -lnvgen)
KOKKOS=(-isystem /usr/include/trilinos -ltrilinos_kokkoscore)

# build_pair NAME FLAG...: the tool NAME.so and the program NAME.
build_pair() {
    cc -D_GNU_SOURCE -shared -fPIC "$CASES/tools/kokkos_tool.c" "${@:2}" -o "$1.so"
    cc "$CASES/tools/steps.c" "${RUNTIME[@]}" "${@:2}" -o "$1"
}

setup_file() {
    cd "$AT" || return
    mpich=$("$ROOT/.ci/locate" mpich)
    [ -n "$mpich" ] || { echo "MPICH is missing: run 'make setup'" && false; }
    read -ra open_mpi <<<"$(pkg-config --cflags --libs ompi-c)"
    build_pair plain
    build_pair whole -DWHOLE_START
    build_pair open_mpi -DWITH_MPI "${open_mpi[@]}"
    build_pair mpich -DWITH_MPI -I"$mpich/include" -L"$mpich/lib" "-Wl,-rpath,$mpich/lib" -lmpi
    c++ "$CASES/tools/pauses.cpp" "${RUNTIME[@]}" "${KOKKOS[@]}" -o pauses
    c++ -shared -fPIC -xc++ - "${KOKKOS[@]}" -o plugin.so <<'END'
#include <Kokkos_Core.hpp>
extern "C" void initialize() { Kokkos::initialize(); }
extern "C" void finalize() { Kokkos::finalize(); }
END
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
}

# steps NAME STEP...: that program, with its own tool.
steps() {
    KOKKOS_PROFILE_LIBRARY=$AT/$1.so "$AT/$1" "${@:2}"
}

@test "nvgen starts a tool with the calls that Kokkos makes, in their order" {
    prints "<settings,interface,$AT/whole,App::a()>" steps whole a
    KOKKOS_TOOLS_ARGS=$' -c  one\ttwo' prints "<settings,interface,-c,one,two,App::a()>" steps whole a
    has "$(KOKKOS_PROFILE_LIBRARY=$AT/whole.so "$AT/pauses")" "<settings,interface,$AT/pauses,App::"
}

@test "a tool is not started without a range, and a child of fork does not end it" {
    prints "" steps plain fork
    prints "<App::a()App::b()>" steps plain a fork b
}

@test "a paused tool sees nothing begin, and the end of all that it saw begin" {
    seen='<App::pausing()App::outer(App::inner()!App::still)'
    prints "$seen>" env KOKKOS_PROFILE_LIBRARY="$AT/plain.so" "$AT/pauses"
    prints "$seen" env KOKKOS_PROFILE_LIBRARY="$AT/plain.so" "$AT/pauses" paused
}

@test "a tool ends once, while MPI still works, under Open MPI and MPICH" {
    for mpi in open_mpi mpich; do
        prints "<App::a()ranks=1>" steps $mpi MPI_Init a MPI_Finalize late
        prints "<App::within(App::a())ranks=1>" steps $mpi within MPI_Init a MPI_Finalize late
        prints "<App::a()ranks=1>" steps $mpi a
        prints "<App::a()>" env KOKKOS_TOOLS_LIBS="$AT/plain.so" "$AT/$mpi" MPI_Init a MPI_Finalize late
    done
    for launch in "mpirun --oversubscribe open_mpi" "$("$ROOT/.ci/locate" mpich)/bin/mpiexec mpich"; do
        mpi=${launch##* }
        # shellcheck disable=SC2086
        run -0 --separate-stderr ${launch% *} -n 2 env KOKKOS_TOOLS_LIBS="$AT/$mpi.so" "$AT/$mpi" MPI_Init a MPI_Finalize
        same "$(grep -o 'ranks=.' <<<"$output" | paste -sd' ')" "ranks=2 ranks=2"
    done
}

@test "a tool that needs MPI is not called after an MPI_Finalize that nvgen missed" {
    for mpi in open_mpi mpich; do
        run -0 --separate-stderr steps $mpi a MPI_Init MPI_Finalize late
        same "$output ${#stderr_lines[@]}" "<App::a() 1"
        has "$stderr" "MPI, which ended unnoticed"
        run -0 --separate-stderr steps $mpi MPI_Init MPI_Finalize late
        same "$output ${#stderr_lines[@]}" " 1"
        has "$stderr" "comes after MPI_Finalize"
    done
    prints "<App::a()App::late()>" env KOKKOS_TOOLS_LIBS="$AT/plain.so" "$AT/mpich" a MPI_Init MPI_Finalize late
}

@test "a rank that exits without MPI_Finalize does not end a tool that would wait for the others" {
    prints "<App::a()" steps mpich MPI_Init a
}

@test "a Kokkos that dlopen brings in keeps the tool to itself" {
    cp "$AT/plugin.so" .
    for order in "a @initialize @finalize" "@initialize a @finalize" "@initialize @finalize a"; do
        # shellcheck disable=SC2086
        run -0 --separate-stderr steps plain ./plugin.so $order
        same "$output ${#stderr_lines[@]}" "<> 1"
        has "$stderr" "a Kokkos of its own"
    done
    run -0 --separate-stderr steps plain within a ./plugin.so b
    same "$output ${#stderr_lines[@]}" "<App::within(App::a()) 1"
    cp "$AT/plain.so" other.so
    prints "<App::a()App::b()>" steps plain a ./other.so b
}
