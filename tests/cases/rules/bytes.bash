# The checks of MPI's and HDF5's bytes, for any of their implementations.
# shellcheck shell=bash

# fields LABEL: what follows each label that the expression matches in the spy's log, in order.
fields() {
    awk -F'\t' -v wanted="^($1)[(]" '$3 == "push" && $5 ~ wanted { sub(/^[^(]*[(]/, "", $5); sub(/[)]$/, "", $5); print $5 }' spy.log | paste -sd';'
}

# shows_mpi_bytes LAUNCHER...: for ./app, which is mpi_bytes.c.
shows_mpi_bytes() {
    spy nvgen run --cflags -O0 --show --rules mpi -- "$@" -n 2 ./app >expected
    [ "$(wc -l <expected)" = 36 ]
    # Each process's calls, on a line.
    same "$(awk -F'\t' '$3 == "push" && $5 ~ /bytes=/ { call = $5; sub(/^MPI::/, "", call); sub(/[(].*/, "", call)
                match($5, /(send)?bytes=.*[0-9]/); bytes = substr($5, RSTART, RLENGTH); sub(/,/, "", bytes)
                calls[$1] = calls[$1] " " call " " bytes } END { for (pid in calls) print calls[pid] }' spy.log | sort)" \
        "$(awk '{ rank = $1; $1 = ""; calls[rank] = calls[rank] $0 } END { for (rank in calls) print calls[rank] }' expected | sort)"
    has "$(fields MPI::Sendrecv)" "sendcount=2, dest=1, sendtag=0, recvcount=10, source=1, recvtag=0, sendbytes=24"
    same "$(count MPI::Topo_test) $(count MPI::Comm_test_inter)" "0 0"
}

# For ./app, which is hdf5_bytes.c.
shows_hdf5_bytes() {
    spy nvgen run --quiet --cflags -O0 --show --rules hdf5 -- ./app >wrapped 2>&1
    ./app >plain 2>&1
    has "$(cat plain)" HDF5-DIAG
    diff <(sed 's/thread [0-9]*//' plain) <(sed 's/thread [0-9]*//' wrapped)
    same "$(fields 'HDF5::D(read|write)' | sed 's/bytes=//g')" "240;28;20;-1;480;28;-1;-1;-1"
    same "$(count HDF5::file) $(count HDF5::dataset) $(count HDF5::object) $(count HDF5::dataspace)" "1 2 1 4"
    balanced
}
