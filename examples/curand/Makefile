# Somebody else's library, narrowed to what the program calls. Needs the CUDA Toolkit, and no GPU.
# Try `make && nvgen run -- ./wrapped`, and `nvgen run --all curand.h -- ./plain`.
include $(shell nvgen --print make)
$(eval $(call nvgen,curand,curand.h,--all -lcurand --used-by main.o))

CUDA_HOME ?= /usr/local/cuda
CPPFLAGS += -isystem $(CUDA_HOME)/include
LDLIBS += -L$(CUDA_HOME)/lib64 -Wl,-rpath,$(CUDA_HOME)/lib64 -lcurand

.PHONY: all clean
all: plain wrapped

$(curand_NVGEN): main.o

plain: main.o
	$(CC) main.o $(LDLIBS) -o $@

wrapped: main.o $(curand_NVGEN)
	$(CC) main.o $(curand_LDFLAGS) $(LDLIBS) -o $@

clean:
	rm -rf plain wrapped *.o nvgen.out nvgen.trace nvgen.trace.old
