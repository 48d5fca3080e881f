#!/usr/bin/env bats
# Debian's numpy and scipy, with BLAS and LAPACK wrapped. `make test-scipy` runs this.
# shellcheck disable=SC2154

load ../support/common

wrapped() {
    NVGEN_CACHE=$BATS_FILE_TMPDIR nvgen run --quiet --all --name lapack cblas.h cblas_f77.h lapack.h -lblas -llapack -- "$@"
}

# same_results PACKAGE FUNCTION...: each of its tests ends as it does plain, and the FUNCTIONs have ranges.
same_results() {
    local name pytest=("$PYTHON" -B -m pytest -p no:cacheprovider -v --pyargs "$1")
    "${pytest[@]}" >plain.log
    wrapped "${pytest[@]}" >wrapped.log
    diff <(grep '%\]$' plain.log) <(grep '%\]$' wrapped.log)
    [ "$(grep -c ' PASSED .*%\]$' wrapped.log)" -gt 300 ]
    prints '[]' report .problems
    for name in "${@:2}"; do
        [ "$(calls "lapack::$name")" -gt 0 ]
    done
    echo "# $(tail -n 1 wrapped.log | tr -d =) $(report '.ranges | {functions: length, ranges: map(.calls) | add}')" >&3
}

@test "each call from numpy and scipy is one range" {
    cat >solve.py <<'END'
import numpy, scipy.linalg
a = numpy.array([[4.0, 1.0], [2.0, 3.0]])
for n in range(3):
    print(numpy.linalg.solve(a, [1, n]))
for n in range(5):
    print(scipy.linalg.cho_factor(a @ (a + n).T)[0])
END
    prints "$("$PYTHON" solve.py)" wrapped "$PYTHON" solve.py
    same "$(calls lapack::dgesv_) $(calls lapack::dgetrs_) $(calls lapack::dpotrf_) $(calls lapack::cblas_dgemm)" "3 3 5 5"
}

# numpy replaces xerbla_, LAPACK's error handler, which would end the process.
@test "numpy.linalg" {
    same_results numpy.linalg cblas_dgemm dgemm_ dgesdd_ zheevd_ xerbla_
}

@test "scipy.linalg" {
    same_results scipy.linalg cblas_ddot dgemm_ dgetrf_ sgges_
}
