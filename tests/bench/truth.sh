#!/usr/bin/env bash
# Prints how near the figures of a plain `run --auto` come to the truth, and what the run costs.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"
# Open MPI would start a daemon, and perf does not see the time spent waiting for that.
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self

cc -O1 -DLIBRARY -shared -fPIC "$here/known.c" -o libknown.so
cc -O1 "$here/known.c" "$PWD/libknown.so" -o known
zcat /usr/share/doc/quantum-espresso/examples/EPW/sic/pp/Si.pz-vbc.UPF.gz >Si.UPF
cat >silicon.in <<'END'
&control pseudo_dir='.', outdir='.', disk_io='none' /
&system ibrav=2, celldm(1)=10.2, nat=2, ntyp=1, ecutwfc=40, nbnd=12 /
&electrons /
ATOMIC_SPECIES
Si 28.086 Si.UPF
ATOMIC_POSITIONS alat
Si 0 0 0
Si 0.25 0.25 0.25
K_POINTS automatic
8 8 8 1 1 1
END

# timed FILE COMMAND...: adds a line with its wall time and its CPU time.
timed() {
    local TIMEFORMAT='%3R %3U %3S'
    { time "${@:2}" >output 2>errors; } 2>>"$1"
}

# measure NAME clock|perf COMMAND...: the truth is what the plain command prints, or perf's stacks.
measure() {
    mkdir "$1"
    "$nvgen" run --auto --quiet -- "${@:3}" >/dev/null # fills the cache
    for run in 1 2 3; do
        timed "$1/plain" "${@:3}"
        [ "$2" = perf ] || cp output "$1/clock.$run"
        timed "$1/recorded" "$nvgen" run --auto --quiet -- "${@:3}"
        "$nvgen" report --format json >"$1/report.$run"
    done
    [ "$2" = perf ] || return 0
    perf record --quiet -e cpu-clock -F 999 --call-graph dwarf,16384 -o perf.data -- "${@:3}" >/dev/null
    perf script -i perf.data --no-inline -F ip,sym,dso >"$1/stacks" 2>/dev/null
}

measure synthetic clock ./known
measure "Quantum ESPRESSO" perf pw.x -in silicon.in
measure Python perf /usr/bin/python3 "$here/job.py"
/usr/bin/python3 "$here/truth.py" synthetic "Quantum ESPRESSO" Python
