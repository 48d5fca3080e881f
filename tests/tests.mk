# The tests, linters and benchmarks. The top Makefile includes this.

TESTS ?= $(wildcard tests/*.bats)
export NVGEN_BUILD := $(abspath $(BUILD))
include tests/sweep/sweep.mk
include tests/unit/unit.mk

.PHONY: demo picture test test-sanitized sanitized-build test-nsys test-gpu test-qt test-conda test-auto test-scipy test-differential test-support bench lint format check-types check-format check-shell check-page

demo: all ## profile the sqlite3 shell, which is not rebuilt
	NVGEN_DEPTH=1 NVGEN_CACHE=$(BUILD)/demo/cache $(BUILD)/bin/nvgen run -o $(BUILD)/demo/trace \
	    --all sqlite3.h -- sqlite3 :memory: 'select value * value from generate_series(1, 5)'

test: test-support $(if $(SANITIZERS),sanitized-build) ## run the tests, or the suites in TESTS
	@SANITIZED_SUITES='$(if $(SANITIZERS),$(filter-out $(OF_OTHER_TOOLS) $(OF_SHIPPED_CODE),$(TESTS)))' tests/run $(TESTS)

test-sanitized: ## run them with nvgen under ASan and UBSan, and the runtime under UBSan
	@$(MAKE) -s test SANITIZERS=1 OF_SHIPPED_CODE=

sanitized-build:
	@$(MAKE) -s all unit-tests SANITIZE=1 BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g1' >/dev/null
	@ln -sfn ../test $(BUILD)/sanitized/test

# These spend their time in compilers, build tools and a browser, and add little of nvgen's own
# code, so they always use the plain build.
OF_OTHER_TOOLS := $(patsubst %,tests/%.bats,cmake cmake_flags projects downstream headers install make page reproducible shipping)

# These depend on the registers, frames and tail calls that the compiler makes of the runtime, so
# they use the build that ships. Only test-sanitized runs them with the sanitizers.
OF_SHIPPED_CODE := $(patsubst %,tests/%.bats,cancel cells differential expressions processors runtime signatures stress thunk)

test-nsys: all ## check the ranges under Nsight Systems, and under each older version of it that setup installed
	@tests/run tests/nsys/nsys.bats
	@.ci/locate old-nsys | while IFS= read -r nsys; do \
	    "$$nsys" --version && NSYS=$$nsys tests/run tests/nsys/nsys.bats || exit; \
	done

test-gpu: all ## on a GPU, compare the GPU's times with CUDA's events, and run CUDA's libraries wrapped
	@tests/run tests/device/device.bats

test-qt: test-support ## wrap Qt Core and run a client
	@tests/run tests/qt/qt.bats

test-conda: conda ## install the conda package into a new environment, and run the README's examples there
	@tests/run tests/conda/conda.bats

test-auto: all ## run interpreters, ffmpeg, LAMMPS and others with --auto, beside plain runs, ltrace and gdb
	@tests/run tests/auto/programs.bats tests/auto/interpreters.bats

test-scipy: test-support ## run the shipped rules on numpy, scipy, and conda-forge's numpy, MPICH and HDF5
	@tests/run tests/scipy/scipy.bats tests/scipy/conda.bats

SEEDS ?= 100
GRAPHS ?= 2000
test-differential: test-support ## compare wrapped and plain calls of SEEDS sets of random signatures, and GRAPHS of libraries
	@DIFFERENTIAL_SEEDS=$(SEEDS) LOADER_GRAPHS=$(GRAPHS) tests/run tests/differential.bats tests/loader.bats

bench: all ## measure what a call costs
	@tests/bench/instructions.sh
	@echo && tests/bench/times.sh
	@echo && size $(BUILD)/lib/libnvgen.so.3
	@mkdir -p $(BUILD)/bench && echo
	@$(CC) $(RUNTIME_FLAGS) -O2 -shared -fPIC tests/bench/idle_tool.c -o $(BUILD)/bench/tool.so
	@$(CC) $(RUNTIME_FLAGS) -O2 tests/bench/spans.c $(BUILD)/lib/libnvgen.a -o $(BUILD)/bench/spans
	@NVTX_INJECTION64_PATH=$(NVGEN_BUILD)/bench/tool.so $(BUILD)/bench/spans
	@echo && tests/bench/recording.sh
	@echo && tests/bench/auto.sh
	@echo && tests/bench/truth.sh
	@echo && tests/bench/rules.sh
	@echo && tests/bench/ranks.sh
	@echo && tests/bench/gate.sh
	@echo && tests/bench/export.sh
	@tests/bench/generator.sh
	@echo && tests/bench/clients.sh

picture: all ## draw the README's picture of a report again
	rm -rf $(BUILD)/picture && cp -r examples/ranks $(BUILD)/picture
	cd $(BUILD)/picture && export PATH="$(NVGEN_BUILD)/bin:$$PATH" && $(MAKE) -s && \
	    mpirun --oversubscribe --allow-run-as-root -n 4 nvgen run --rules mpi -- ./app && \
	    nvgen report --format html -o report.html
	chromium --headless --no-sandbox --hide-scrollbars --window-size=1400,1160 \
	    --screenshot=docs/report.png 'file://$(NVGEN_BUILD)/picture/report.html' 2>/dev/null

test-support: all unit-tests $(BUILD)/test/spy.so $(BUILD)/test/aarch64/spy.so
	@$(MAKE) -s runtime BUILD=$(BUILD)/test/aarch64 CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar CFLAGS=-O2 LDFLAGS=
	@$(MAKE) -s runtime BUILD=$(BUILD)/test/thread CC=cc CFLAGS='-O1 -g -fsanitize=thread' LDFLAGS=
	@$(MAKE) -s runtime BUILD=$(BUILD)/test/address CC=cc CFLAGS='-O1 -g -fsanitize=address' LDFLAGS=

$(BUILD)/test/spy.so $(BUILD)/test/aarch64/spy.so: tests/support/spy.c tests/support/spy_payload.h
	@mkdir -p $(@D)
	$(if $(findstring /aarch64/,$@),aarch64-linux-gnu-gcc,$(CC)) $(RUNTIME_FLAGS) -O2 -shared -fPIC -o $@ $<

found = $(shell find $1 -name nvgen.out -prune -o \( $(patsubst %,-name '%' -o,$2) -false \) -print)
C_FILES = $(call found,gen runtime tests examples,*.c *.h *.cpp *.hpp *.cu *.cuh)
SHELL_FILES = .ci/locate .ci/run .ci/setup tests/run $(call found,templates tests,*.sh *.bash *.bats)
# The sweep's programs need headers that only its own setup installs.
TIDY_TARGETS := $(addprefix tidy/,$(filter-out tests/sweep/%,$(call found,gen runtime tests examples,*.c *.cpp)))

lint: check-format check-shell check-page check-types $(TIDY_TARGETS) ## run the linters and the type check

format: ## format the sources
	@clang-format -i $(C_FILES)

check-format:
	@clang-format --dry-run -Werror $(C_FILES)

check-shell:
	@shellcheck $(SHELL_FILES)

# A page's scripts share one scope, so it is tsc that finds their unknown names. Only Debian's own
# node looks for Debian's modules unasked.
check-page:
	@tsc -p templates/report
	@NODE_PATH=/usr/share/nodejs eslint -f unix templates/report tests/cases/page

# gcc finds some faults only while it optimizes, so it makes the usual build afresh, and the tests
# can use that. clang's warnings do not depend on optimization.
check-types:
	@$(MAKE) -s --always-make all unit-tests CC=gcc WERROR=-Werror >/dev/null
	@$(MAKE) -s all unit-tests BUILD=$(BUILD)/check/clang CC=clang CFLAGS=-O0 WERROR=-Werror >/dev/null

# How far the analyzer follows a function's paths. With its own default, 225000, it takes five times as long.
TIDY_NODES ?= 40000
# C++ gets the newest clang-tidy, which does not spend its time in system headers.
tidy = @output=$$($(if $(filter %.cpp,$<),$(llvm)/bin/)clang-tidy --quiet $< -- $1 -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES) 2>&1) || { printf '%s\n' "$$output"; false; }
OTHER_FLAGS = -D_GNU_SOURCE -Iruntime/include -I$(<D)/include -I$(<D) -isystem '$(NVTX_INCLUDE)' -isystem /usr/include/eigen3 -w

tidy/gen/%: gen/%
	$(call tidy,$(GEN_FLAGS) $(PARSE_FLAGS))

tidy/runtime/%: runtime/%
	$(call tidy,$(RUNTIME_FLAGS))

tidy/examples/curand/%: examples/curand/%
	$(if $(wildcard $(NVTX_INCLUDE)/curand.h),$(call tidy,$(OTHER_FLAGS)),@echo 'skipped: $< needs the CUDA Toolkit')

tidy/examples/ranks/%: examples/ranks/%
	$(call tidy,$(OTHER_FLAGS) $(patsubst -I%,-isystem %,$(shell pkg-config --cflags ompi)))

tidy/tests/bench/clients/thrust.cpp: tests/bench/clients/thrust.cpp
	$(if $(wildcard $(NVTX_INCLUDE)/cccl),$(call tidy,-std=c++17 $(OTHER_FLAGS) -isystem '$(NVTX_INCLUDE)/cccl' \
	    -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP),@echo 'skipped: $< needs the CUDA Toolkit')

tidy/examples/kokkos/% tidy/tests/cases/tools/%: OTHER_FLAGS += -isystem /usr/include/trilinos \
    -DOMPI_SKIP_MPICXX $(patsubst -I%,-isystem %,$(shell pkg-config --cflags ompi))

tidy/tests/cases/rules/%: OTHER_FLAGS += $(patsubst -I%,-isystem %,$(shell pkg-config --cflags ompi hdf5))
tidy/tests/cases/checkout/%: OTHER_FLAGS += -Itests/cases/checkout/include
tidy/examples/library/%: OTHER_FLAGS += -Iexamples/library/include
tidy/examples/migrate/%: OTHER_FLAGS += -Iexamples/migrate/include
tidy/examples/standalone/%: OTHER_FLAGS += -Iexamples/standalone/include

# Module partitions need the newest clang.
MODULES := $(BUILD)/check/modules
precompile = $(llvm)/bin/clang++ -std=c++20 -fprebuilt-module-path=$(MODULES) --precompile tests/cases/modules/$1.cppm
$(MODULES)/geo.pcm: $(wildcard tests/cases/modules/*)
	@mkdir -p $(@D) && $(call precompile,shapes) -o $(@D)/geo-shapes.pcm && $(call precompile,geo) -o $@

tidy/tests/cases/modules/%.cpp: tests/cases/modules/%.cpp $(MODULES)/geo.pcm
	$(call tidy,-std=c++20 -fprebuilt-module-path=$(MODULES) $(OTHER_FLAGS))

tidy/%.cpp: %.cpp
	$(call tidy,-std=c++17 $(OTHER_FLAGS))

tidy/%: %
	$(call tidy,$(OTHER_FLAGS))

include tests/fuzz/fuzz.mk
