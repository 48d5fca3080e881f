#!/usr/bin/env bats
# The shipped rules on other builds of their libraries, from conda-forge. `make test-scipy` runs this.
# shellcheck disable=SC2154

load ../support/common
load ../cases/rules/bytes

DEPS=$ROOT/build/deps

@test "the report shows dgemm's sizes under Debian's numpy and under conda-forge's" {
    for interpreter in "$PYTHON" "$DEPS/numpy/bin/python3"; do
        run -0 --separate-stderr nvgen run --rules blas -- "$interpreter" -c 'import numpy; print((numpy.ones((300, 200)) @ numpy.ones((200, 100))).sum())'
        same "$output" 6000000.0
        has "$stderr" "dgemm(m=300, n=100, k=200)"
    done
}

@test "conda-forge's numpy gets the same results from OpenBLAS's LAPACK" {
    solve='import numpy; a = numpy.arange(12.).reshape(4, 3) ** 2; print(numpy.linalg.svd(a)[1], numpy.linalg.eigvalsh(a.T @ a + 0j), numpy.vdot(a * 1j, a))'
    prints "$("$DEPS/numpy/bin/python3" -c "$solve")" nvgen run --rules blas --rules lapack -- "$DEPS/numpy/bin/python3" -c "$solve"
    same "$(calls 'lapack::dgesdd(m=4, n=3)') $(calls 'lapack::zheevd(n=3)') $(report .problems)" "2 2 []"
}

@test "MPI's rules agree with MPICH's header, and its calls show their bytes" {
    nvgen build --mode preload --rules mpi --pkg "$DEPS/mpich/lib/pkgconfig/mpich.pc" -- -O0 "${STRICT[@]}"
    prints "" "$PYTHON" "$CASES/rules/audit.py" mpi mpi.h -I"$DEPS/mpich/include" -DMPICH_SKIP_MPICXX
    cc -w -I"$DEPS/mpich/include" "$CASES/rules/mpi_bytes.c" -L"$DEPS/mpich/lib" -Wl,-rpath,"$DEPS/mpich/lib" -lmpi -o app
    shows_mpi_bytes "$DEPS/mpich/bin/mpiexec" -launcher fork -hosts localhost
}

@test "HDF5's reads and writes show their bytes under a recent version" {
    cc -I"$DEPS/hdf5/include" "$CASES/rules/hdf5_bytes.c" -L"$DEPS/hdf5/lib" -Wl,-rpath,"$DEPS/hdf5/lib" -lhdf5 -o app
    shows_hdf5_bytes
}
