# A header-only library in overlay mode. Try `make && nvgen run -- ./app`.
include $(shell nvgen --print make)
$(eval $(call nvgen,Tree,include/tree.hpp,--mode overlay --root include -Iinclude))

CXXFLAGS ?= -O2

app: main.cpp $(Tree_NVGEN)
	$(CXX) $(Tree_CFLAGS) -Iinclude $(CXXFLAGS) main.cpp $(Tree_LDFLAGS) -o $@

.PHONY: clean
clean:
	rm -rf app nvgen.out nvgen.trace nvgen.trace.old
