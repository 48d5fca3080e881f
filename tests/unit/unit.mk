# The unit tests, a program for each module. tests/tests.mk includes this, and tests/unit.bats runs them.

GEN_UNITS := template label rules
UNIT_TESTS := $(GEN_UNITS:%=$(BUILD)/unit/%)

.PHONY: unit-tests
unit-tests: $(UNIT_TESTS)

$(GEN_UNITS:%=$(BUILD)/unit/%): $(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/unit/gen.a
	$(CC) $(CFLAGS) $(LDFLAGS) $(GEN_SANITIZERS) -pthread -o $@ $^ -ljansson

# An archive, so that a test links only the modules that it needs.
$(BUILD)/unit/gen.a: $(call objects,$(GEN_SOURCES))
	@mkdir -p $(@D) && rm -f $@ && $(AR) rcs $@ $^

$(GEN_UNITS:%=$(BUILD)/obj/tests/unit/%.o): $(BUILD)/obj/%.o: %.c $(BUILD)/obj/settings
	$(call compile,$(GEN_FLAGS))

$(GEN_UNITS:%=tidy/tests/unit/%.c): tidy/%: %
	$(call tidy,$(GEN_FLAGS))
