# An annotated library in link mode. Try `make && nvgen run -- ./app`, and `make NVGEN=0`.
include $(shell nvgen --print make)
$(if $(value nvgen)$(filter 0,$(NVGEN)),,$(error put nvgen on PATH, or build without ranges: make NVGEN=0))
$(eval $(call nvgen,Geo,include/geo.h,,libgeo.a))

CPPFLAGS += -Iinclude
CFLAGS ?= -O2

app: main.o libgeo.a $(Geo_NVGEN)
	$(CC) main.o $(Geo_LDFLAGS) libgeo.a -o $@

libgeo.a: geo.o
	$(AR) rcs $@ $^

main.o geo.o: include/geo.h

.PHONY: clean
clean:
	rm -rf app *.o *.a nvgen.out nvgen.trace nvgen.trace.old
