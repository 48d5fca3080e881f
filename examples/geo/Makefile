# An annotated library in link mode. Try `make && nvgen run -- ./app`, and `make NVGEN=0`.
include $(shell nvgen --print make)
$(eval $(call nvgen,Geo,include/geo.h))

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
