# A C++ library whose build knows nothing of nvgen. Preloading reaches its virtual calls too.
# Try `make && nvgen run shapes.hpp -- ./app`.
CXXFLAGS ?= -O2

app: main.cpp shapes.hpp libshapes.so
	$(CXX) $(CXXFLAGS) main.cpp -L. -lshapes -Wl,-rpath,'$$ORIGIN' -o $@

libshapes.so: shapes.cpp shapes.hpp
	$(CXX) $(CXXFLAGS) -shared -fPIC shapes.cpp -o $@

.PHONY: clean
clean:
	rm -rf app *.so nvgen.trace nvgen.trace.old
