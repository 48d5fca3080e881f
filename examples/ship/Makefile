# A shared library that brings its ranges to every consumer.
# Try `make && nvgen run -- ./app`, and `nvgen run -- python3 client.py`.
include $(shell nvgen --print make)
$(eval $(call nvgen,Stats,stats.h,--mode ship))

app: main.c libstats.so
	$(CC) main.c -L. -lstats -Wl,-rpath,'$$ORIGIN' -o $@

# The wrappers and the runtime go wherever the library goes.
libstats.so: stats.c stats.h $(Stats_NVGEN)
	$(CC) -O2 -shared -fPIC stats.c $(Stats_LDFLAGS) -o $@
	$(if $(Stats_NVGEN),cp $(NVGEN_OUT)/libStats.nvgen.so $(NVGEN_OUT)/libnvgen.so.3 .)

.PHONY: clean
clean:
	rm -rf app *.so *.so.3 nvgen.out nvgen.trace nvgen.trace.old
