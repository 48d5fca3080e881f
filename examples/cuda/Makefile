# Ranges by hand, and the shipped rules for the CUDA runtime: its stream and allocations are spans,
# and its copies have payloads. Link mode reaches the static runtime that nvcc uses.
# Try `make && nvgen run -- ./app`, with NVGEN_LEVEL=user or internal, or `nvgen run --gpu -- ./app`.
app: pipeline.cu nvgen.out/cuda.ldflags
	nvcc $$(cat nvgen.out/cuda.cflags) pipeline.cu $$(cat nvgen.out/cuda.ldflags) -o $@

nvgen.out/cuda.ldflags:
	nvgen build --rules cuda -lcudart_static

.PHONY: clean
clean:
	rm -rf app nvgen.out nvgen.trace nvgen.trace.old
