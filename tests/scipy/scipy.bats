#!/usr/bin/env bats
# Debian's numpy and scipy, with BLAS and LAPACK wrapped. `make test-scipy` runs this.
# shellcheck disable=SC2154

load ../support/common

wrapped() {
    NVGEN_CACHE=$BATS_FILE_TMPDIR nvgen run --quiet --rules blas --rules lapack -- "$@"
}

# The calls with that label, whatever their sizes.
folded() {
    nvgen report --group --format json | jq --arg wanted "$1" '[.ranges[] | select(.label == $wanted) | .calls] | add // 0'
}

# same_results PACKAGE LABEL...: each of its tests ends as it does plain, and the LABELs have ranges.
same_results() {
    local name pytest=("$PYTHON" -B -m pytest -p no:cacheprovider -v --pyargs "$1")
    "${pytest[@]}" >plain.log
    wrapped "${pytest[@]}" >wrapped.log
    diff <(grep '%\]$' plain.log) <(grep '%\]$' wrapped.log)
    [ "$(grep -c ' PASSED .*%\]$' wrapped.log)" -gt 300 ]
    prints '[]' report .problems
    for name in "${@:2}"; do
        [ "$(folded "$name")" -gt 0 ]
    done
    echo "# $(tail -n 1 wrapped.log | tr -d =) $(report '.ranges | {functions: map(.label | sub("[(].*"; "")) | unique | length, names: length, ranges: map(.calls) | add}')" >&3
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
    same "$(calls 'lapack::dgesv(n=2, nrhs=1)') $(folded lapack::dgetrs) $(folded lapack::dpotrf) $(calls 'blas::cblas_dgemm(m=2, n=2, k=2)')" "3 3 5 5"
}

# numpy replaces xerbla_, LAPACK's error handler, which would end the process.
@test "numpy.linalg" {
    same_results numpy.linalg blas::{cblas_dgemm,dgemm} lapack::{dgesdd,zheevd}
}

@test "scipy.linalg" {
    same_results scipy.linalg blas::{cblas_ddot,dgemm,zdotc} lapack::{dgetrf,sgges}
}
