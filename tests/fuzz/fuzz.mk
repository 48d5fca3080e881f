# The fuzzers, one for each parser of the project's own. tests/tests.mk includes this.

ALL_FUZZERS := traces annotations rules templates variables
FUZZERS ?= $(ALL_FUZZERS)
FUZZ_SECONDS ?= 600

FUZZ_FLAGS = $(GEN_FLAGS) -Iruntime/include -O1 -g -fno-omit-frame-pointer \
    -fsanitize=address,undefined -fno-sanitize-recover=all
# These go into an archive, of which each fuzzer takes what it needs.
FUZZED_SOURCES := $(filter-out gen/cli/%,$(GEN_SOURCES)) runtime/loader/call_sites.c runtime/record/shapes.c \
    $(patsubst %,runtime/core/%.c,environment settings support)
FUZZED_OBJECTS := $(FUZZED_SOURCES:%.c=$(BUILD)/fuzz/obj/%.o)
FUZZ_RUNS := $(ALL_FUZZERS:%=fuzz-%)

.PHONY: fuzz $(FUZZ_RUNS)

fuzz: $(FUZZERS:%=fuzz-%) ## replay what fuzzing has found, and run each of FUZZERS for FUZZ_SECONDS

$(FUZZ_RUNS): fuzz-%: $(BUILD)/fuzz/%/fuzzer
	@NVTX_INCLUDE='$(NVTX_INCLUDE)' tests/fuzz/run.sh $* $(FUZZ_SECONDS)

# Its seeds are recorded.
fuzz-traces: all

$(BUILD)/fuzz/traces/fuzzer: $(BUILD)/obj/templates.o $(BUILD)/obj/shapes.o
$(BUILD)/fuzz/traces/fuzzer: FUZZ_LINK_FLAGS := -Wl,--wrap=read_records

$(ALL_FUZZERS:%=$(BUILD)/fuzz/%/fuzzer): $(BUILD)/fuzz/%/fuzzer: $(BUILD)/fuzz/obj/tests/fuzz/%.o \
    $(BUILD)/fuzz/obj/tests/fuzz/harness.o $(BUILD)/fuzz/fuzzed.a
	@mkdir -p $(@D)
	@clang $(FUZZ_FLAGS) -fsanitize=fuzzer -Wl,--wrap=suggest $(FUZZ_LINK_FLAGS) -o $@ $^ -lelf -ljansson -lsqlite3

$(BUILD)/fuzz/fuzzed.a: $(FUZZED_OBJECTS)
	@rm -f $@ && $(AR) rcs $@ $^

# Only nvgen's own code counts as coverage.
$(FUZZED_OBJECTS): FUZZ_FLAGS += -fsanitize=fuzzer-no-link -include tests/fuzz/prelude.h

$(BUILD)/fuzz/obj/%.o: %.c tests/fuzz/fuzz.mk
	@mkdir -p $(@D) && echo 'clang $<' && clang $(FUZZ_FLAGS) -MMD -MP -c -o $@ $<

-include $(wildcard $(BUILD)/fuzz/obj/*/*.d $(BUILD)/fuzz/obj/*/*/*.d $(BUILD)/fuzz/obj/*/*/*/*.d)

tidy/tests/fuzz/%: tests/fuzz/%
	$(call tidy,$(GEN_FLAGS) -Iruntime/include)
