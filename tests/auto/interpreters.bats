#!/usr/bin/env bats
# run --auto shows the BLAS calls of interpreters, which load their libraries late, with no compiler.
# shellcheck disable=SC2016

load ../support/common

export OPENBLAS_NUM_THREADS=1

NUMPY='import numpy
a, b = numpy.ones((30, 20)), numpy.ones((20, 10))
print(sum(int((a @ b).sum()) for _ in range(7)), sum(int((a @ b[:, 0]).sum()) for _ in range(5)))'

R='a <- matrix(1, 30, 20); b <- matrix(1, 20, 10)
cat(sum(sapply(1:7, function(i) a %*% b)), sum(sapply(1:5, function(i) a %*% b[, 1])))'

# Runs a command with no compiler to be found. R's scripts need the few programs that are left.
without_compiler() {
    mkdir -p bin
    for program in nvgen sh bash sed uname rm which; do
        ln -sf "$(command -v $program)" bin
    done
    env PATH="$PWD/bin" CC=false CXX=false "$@"
}

# stops SYMBOL COMMAND...: how many times gdb sees the command's own process enter that function.
stops() {
    gdb -nx -batch -ex 'set breakpoint pending on' -ex "break $1" -ex 'ignore 1 1000000' -ex run \
        -ex 'info breakpoints' --args "${@:2}" 2>&1 | sed -n 's/.*already hit \([0-9]*\) time.*/\1/p'
}

# recorded SYMBOL: the calls of that function. Its label may lack Fortran's underscore, and have sizes
# after it. In a library that is called cblas, cblas_dgemm may be cblas::dgemm.
recorded() {
    local pattern="::${1%_}_?"
    [[ $1 != cblas_* ]] || pattern="cblas(_|::)${1#cblas_}"
    report "[.ranges[] | select(.label | test(\"$pattern([(]|$)\")) | .calls] | add"
}

# shows PRODUCT VECTOR_PRODUCT COMMAND...: 7 calls of the one function and 5 of the other.
shows() {
    prints "42000 3000" without_compiler "${@:3}"
    same "gdb: $(stops "$1" "${@:3}") $(stops "$2" "${@:3}")" "gdb: 7 5"
    prints "42000 3000" without_compiler nvgen run --auto -- "${@:3}"
    same "--auto: $(recorded "$1") $(recorded "$2")" "--auto: 7 5"
}

@test "Debian's Python with numpy" {
    shows cblas_dgemm cblas_dgemv "$PYTHON" -c "$NUMPY"
}

@test "conda-forge's Python with numpy" {
    shows cblas_dgemm cblas_dgemv "$ROOT/build/deps/numpy/bin/python3" -c "$NUMPY"
}

@test "Rscript" {
    echo "$R" >products.R
    shows dgemm_ dgemv_ "$(command -v Rscript)" --vanilla products.R
}

@test "the guide's script shows its Python functions above their BLAS calls" {
    sed -n '/^```python$/,/^```$/{/^```/!p}' "$ROOT/docs/profile.md" >solve.py
    without_compiler nvgen run --auto -- "$ROOT/build/deps/python-nvtx/bin/python3" -m nvtx solve.py
    has "$(nvgen report | grep -A1 '(step)' | head -n 2 | awk '{ print $(NF - (NR == 1) - 1), $(NF - (NR == 1)) }' | paste -sd' ')" \
        "7 solve.py:3(step) 7 openblas::cblas_dgemm"
}
