# The unit tests, a program for each module. tests/tests.mk includes this, and tests/unit.bats runs them.

GEN_UNITS := template label memory rules edits packed plan names kernels elf
UNIT_TESTS := $(GEN_UNITS:%=$(BUILD)/unit/%) $(BUILD)/unit/core

.PHONY: unit-tests
unit-tests: $(UNIT_TESTS)

$(GEN_UNITS:%=$(BUILD)/unit/%): $(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/unit/gen.a
	$(CC) $(CFLAGS) $(LDFLAGS) $(GEN_SANITIZERS) -pthread -o $@ $^ -ljansson -lelf -ldl

# An archive, so that a test links only the modules that it needs.
$(BUILD)/unit/gen.a: $(call objects,$(GEN_SOURCES) runtime/loader/call_sites runtime/record/shapes)
	@mkdir -p $(@D) && rm -f $@ && $(AR) rcs $@ $^

$(GEN_UNITS:%=$(BUILD)/obj/tests/unit/%.o): $(BUILD)/obj/%.o: %.c $(BUILD)/obj/settings
	$(call compile,$(GEN_FLAGS))

$(GEN_UNITS:%=tidy/tests/unit/%.c): tidy/%: %
	$(call tidy,$(GEN_FLAGS))

# The core's own objects, but for the one that lists the back ends.
CORE_FLAGS = $(COMMON_FLAGS) -Wno-unused-parameter -Iruntime -Iruntime/include
CORE_OBJECTS := $(filter-out %/tool.o,$(filter $(BUILD)/obj/runtime/core/%,$(RUNTIME_OBJECTS)))

$(BUILD)/unit/core: $(BUILD)/obj/tests/unit/core.o $(BUILD)/obj/tests/unit/core_tool.o $(CORE_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^

$(BUILD)/obj/tests/unit/core.o: tests/unit/core.c $(BUILD)/obj/settings
	$(call compile,$(CORE_FLAGS) $(RUNTIME_SANITIZERS))

$(BUILD)/obj/tests/unit/core_tool.o: runtime/core/tool.c $(BUILD)/obj/settings
	$(call compile,$(CORE_FLAGS) $(RUNTIME_SANITIZERS) -DNVGEN_BACKENDS="BACKEND(kokkos) BACKEND(nvtx)")

tidy/tests/unit/core.c: tests/unit/core.c
	$(call tidy,$(CORE_FLAGS))
