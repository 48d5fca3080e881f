# An unmodified Kokkos program on two ranks. Try `make && mpirun -n 2 nvgen run --kokkos -- ./app`.
# These two are for Debian's libtrilinos-kokkos-dev.
KOKKOS_CFLAGS ?= -isystem /usr/include/trilinos
KOKKOS_LIBS ?= -ltrilinos_kokkoscore

CXXFLAGS ?= -O1

app: heat.cpp
	mpicxx -DOMPI_SKIP_MPICXX $(KOKKOS_CFLAGS) $(CXXFLAGS) $< $(KOKKOS_LIBS) -o $@

.PHONY: clean
clean:
	rm -rf app nvgen.trace nvgen.trace.old
