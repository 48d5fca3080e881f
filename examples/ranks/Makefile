# Four ranks, one of them slow. Try `make && mpirun -n 4 nvgen run --rules mpi -- ./app`.
include $(shell nvgen --print make)
$(eval $(call nvgen,Heat,heat.c,--mode overlay --cflags '$(shell mpicc --showme:compile)'))

CFLAGS ?= -O2

app: $(call nvgen_source,Heat,heat.c) $(Heat_NVGEN)
	mpicc $(Heat_CFLAGS) $(CFLAGS) $< $(Heat_LDFLAGS) -o $@

.PHONY: clean
clean:
	rm -rf app nvgen.out nvgen.trace nvgen.trace.old
