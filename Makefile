# Builds nvgen into $(BUILD), in the layout of an installation. `make help` lists the targets.

VERSION := 0.4.0
BUILD ?= build
CFLAGS ?= -O2 -g
PREFIX ?= /usr/local

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
MAKEFLAGS += --no-print-directory

# `make setup test` must look for libclang and NVTX only after setup has installed them.
ifneq ($(filter setup,$(MAKECMDGOALS)),)

OTHER_GOALS := $(filter-out setup,$(MAKECMDGOALS))
.PHONY: $(MAKECMDGOALS)
setup:
	.ci/setup $(OTHER_GOALS)
	$(if $(OTHER_GOALS),$(MAKE) $(OTHER_GOALS))
$(OTHER_GOALS): setup
	@:

else

ifndef LLVM_DIR
LLVM_DIR := $(shell .ci/locate llvm)
endif
ifndef NVTX_INCLUDE
NVTX_INCLUDE := $(shell .ci/locate nvtx)
endif
RATTLER_BUILD ?= $(shell .ci/locate rattler-build)
needed = $(or $($1),$(error $2 not found: run `make setup`, or set $1))
llvm = $(call needed,LLVM_DIR,libclang)
llvm_lib = $(dir $(firstword $(wildcard $(llvm)/lib*/libclang.so) $(llvm)/lib/))
clang_resources = $(patsubst %/include/stddef.h,%,$(lastword $(wildcard $(llvm)/lib*/clang/*/include/stddef.h)))

COMMON_FLAGS := -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wshadow -Wstrict-prototypes $(WERROR)
# The runtime is loaded into programs that have no sanitizer, so there a fault is a trap.
ifdef SANITIZE
GEN_SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
RUNTIME_SANITIZERS := -fsanitize=undefined -fsanitize-undefined-trap-on-error
endif
GEN_FLAGS = $(COMMON_FLAGS) $(GEN_SANITIZERS) -Igen -Iruntime -DNVGEN_VERSION='"$(VERSION)"'
PARSE_FLAGS = -isystem $(llvm)/include -DCLANG_RESOURCE_DIR='"$(clang_resources)"'
BACKENDS := $(basename $(notdir $(sort $(filter-out $(wildcard runtime/backend/*_*.c),$(wildcard runtime/backend/*.c)))))
RUNTIME_FLAGS = $(COMMON_FLAGS) -DNVGEN_RUNTIME -Iruntime -Iruntime/include -isystem '$(call needed,NVTX_INCLUDE,NVTX)' \
    -DNVGEN_BACKENDS='$(foreach name,$(BACKENDS),BACKEND($(name)))'

PARSE_SOURCES := $(wildcard gen/parse/*.c)
GEN_SOURCES := $(filter-out $(PARSE_SOURCES),$(wildcard gen/*/*.c gen/*/*/*.c))
RUNTIME_SOURCES := $(filter-out runtime/record/% runtime/kokkos/% runtime/auto/%,$(wildcard runtime/*/*.c runtime/*/*.S))
RECORD_SOURCES := $(wildcard runtime/record/*.c runtime/core/local*.[cS]) runtime/core/support.c
TEMPLATES := $(sort $(wildcard templates/*.in templates/*/*.in templates/report/*.js templates/report/*.css)) \
    $(addprefix runtime/,include/nvgen_base.h include/nvgen_value.h include/nvgen_dependent.h backend/format.h backend/payload.h)

objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $1))
RUNTIME_OBJECTS := $(call objects,$(RUNTIME_SOURCES))
HEADERS := $(patsubst runtime/%,$(BUILD)/%,$(wildcard runtime/include/*))

RUNTIME_FILES := $(addprefix $(BUILD)/lib/,libnvgen.so.3 libnvgen.a nvgen/recorder.so nvgen/kokkos.so nvgen/auto.so) $(HEADERS)
FILES := $(RUNTIME_FILES) $(addprefix $(BUILD)/,bin/nvgen lib/nvgen/parser.so lib/pkgconfig/nvgen.pc \
    share/nvgen/nvgen.mk share/man/man1/nvgen.1 $(addprefix share/doc/nvgen/,README.md CHANGELOG.md $(wildcard docs/*)) \
    $(patsubst examples/%,share/nvgen/%,$(wildcard examples/rules/*)) \
    $(patsubst templates/cmake/%,lib/cmake/nvgen/%,$(wildcard templates/cmake/*)))

.PHONY: all runtime install uninstall dist deb conda clean help

all: runtime $(FILES) ## build everything into build/

runtime: $(RUNTIME_FILES) $(BUILD)/lib/libnvgen.so ## build the runtime and recorder alone

# The parser uses the program's own base/ functions.
$(BUILD)/bin/nvgen: $(call objects,$(GEN_SOURCES) templates shapes runtime/loader/call_sites runtime/record/shapes)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(GEN_SANITIZERS) -rdynamic -pthread -o $@ $^ -lelf -ljansson -lsqlite3 -ldl

$(BUILD)/lib/nvgen/parser.so: $(call objects,$(PARSE_SOURCES))
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -pthread -Wl,-Bsymbolic -o $@ $^ -L$(llvm_lib) -Wl,-rpath,$(llvm_lib) -lclang

# None of these is ever unloaded: threads and exit handlers point into them.
LOADED_FOR_GOOD := -shared -pthread -Wl,-z,nodelete,-z,now,-Bsymbolic-functions,--gc-sections

$(BUILD)/lib/libnvgen.so.3: $(RUNTIME_OBJECTS) runtime/libnvgen.map
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(LOADED_FOR_GOOD) -Wl,-soname,$(@F) \
	    -Wl,--version-script=runtime/libnvgen.map -o $@ $(RUNTIME_OBJECTS) -ldl

$(BUILD)/lib/libnvgen.so: $(BUILD)/lib/libnvgen.so.3
	ln -sf $(<F) $@

$(BUILD)/lib/libnvgen.a: $(RUNTIME_OBJECTS)
	@mkdir -p $(@D)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/lib/nvgen/recorder.so: $(call objects,$(RECORD_SOURCES))
$(BUILD)/lib/nvgen/kokkos.so: $(call objects,$(wildcard runtime/kokkos/*.c) runtime/core/table.c runtime/core/support.c)
$(BUILD)/lib/nvgen/recorder.so $(BUILD)/lib/nvgen/kokkos.so:
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(LOADED_FOR_GOOD) -o $@ $^ -ldl

$(BUILD)/lib/nvgen/auto.so: $(call objects,runtime/auto/auto.c) $(BUILD)/lib/libnvgen.so.3
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $(LOADED_FOR_GOOD) -Wl,-rpath,'$$ORIGIN/..' -o $@ $^

$(BUILD)/include/%: runtime/include/%
	install -Dm644 $< $@

$(BUILD)/share/nvgen/rules/%: examples/rules/%
	install -Dm644 $< $@

$(BUILD)/share/nvgen/nvgen.mk: templates/make/nvgen.mk
	install -Dm644 $< $@

$(BUILD)/share/doc/nvgen/%: %
	@install -Dm644 $< $@

$(BUILD)/share/man/man1/nvgen.1: $(BUILD)/bin/nvgen $(wildcard templates/man/*) $(filter %.rules,$(FILES))
	@mkdir -p $(@D)
	templates/man/make.sh $< >$@

with_version = @mkdir -p $(@D) && sed 's/@VERSION@/$(VERSION)/' $< >$@

$(BUILD)/lib/pkgconfig/%: templates/pkgconfig/% Makefile
	$(with_version)

$(BUILD)/lib/cmake/nvgen/%: templates/cmake/% Makefile
	$(with_version)

compile = @mkdir -p $(@D) && echo '$(CC) $<' && $(CC) $1 $(CPPFLAGS) $(CFLAGS) $(SMALL) -MMD -MP -c -o $@ $<

$(BUILD)/obj/gen/parse/%.o: gen/parse/%.c $(BUILD)/obj/settings
	$(call compile,$(GEN_FLAGS) $(PARSE_FLAGS) -fPIC)

$(BUILD)/obj/gen/%.o: gen/%.c $(BUILD)/obj/settings
	$(call compile,$(GEN_FLAGS))

# With -fno-builtin the compiler makes no call of strlen out of a loop: it may be wrapped.
$(BUILD)/obj/runtime/%.o: runtime/%.c $(BUILD)/obj/settings
	$(call compile,$(RUNTIME_FLAGS) $(RUNTIME_SANITIZERS) -fPIC -fvisibility=hidden -fno-builtin -fno-plt -ffunction-sections)

# All but the fast paths is kept small: NVTX would have its start-up copied into each of its functions.
# Nothing unwinds what only a first call runs.
runtime_objects = $(call objects,$(wildcard $(1:%=runtime/%.c)))
FAST := $(call runtime_objects,core/expressions core/fields core/own_time core/scope core/throttle entry/bind entry/callee entry/guard* entry/rehearsal entry/thunk* entry/wrapper*)
ONCE := $(call runtime_objects,backend/* loader/* core/environment core/lock core/settings core/slots core/site core/startup core/tool entry/processor core/support)
$(filter-out $(FAST),$(RUNTIME_OBJECTS)): SMALL := $(if $(filter -O2 -O3,$(CFLAGS)),-Os)
$(ONCE): SMALL += -fno-asynchronous-unwind-tables
# At -Os gcc makes NVTX's start-up 5 KB larger.
$(call runtime_objects,backend/nvtx): SMALL += $(if $(filter -O2 -O3,$(CFLAGS)),-O1)

$(BUILD)/obj/runtime/%.o: runtime/%.S $(BUILD)/obj/settings
	$(call compile,-Iruntime -fPIC)

$(BUILD)/obj/templates.o: $(TEMPLATES) templates/embed.sh $(BUILD)/obj/settings
	@templates/embed.sh $(TEMPLATES) >$(@:.o=.c)
	$(CC) $(CFLAGS) -c -o $@ $(@:.o=.c)

# The descriptions by which nvgen hashes and stores its own structs are made from its headers.
$(BUILD)/obj/describe_shapes: gen/describe_shapes.c $(BUILD)/obj/settings
	$(CC) $(COMMON_FLAGS) $(PARSE_FLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< -L$(llvm_lib) -Wl,-rpath,$(llvm_lib) -lclang

$(BUILD)/obj/shapes.o: $(BUILD)/obj/describe_shapes $(wildcard gen/*/*.h)
	@$< -w -std=gnu11 -D_GNU_SOURCE -Igen -Iruntime $(addprefix -resource-dir=,$(clang_resources)) $(CPPFLAGS) >$(@:.o=.c)
	$(CC) $(GEN_FLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $(@:.o=.c)

# This file changes only when the objects have to be compiled again. `cc` and `gcc` may be one program.
COMPILER := $(foreach word,$(CC),$(or $(realpath $(shell command -v -- '$(word)')),$(word)))
SETTINGS := $(subst ',,$(VERSION) $(SANITIZE) $(BACKENDS) $(COMPILER) $(CPPFLAGS) $(CFLAGS) $(LLVM_DIR) $(NVTX_INCLUDE))
ifneq ($(strip $(SETTINGS)),$(strip $(file <$(BUILD)/obj/settings)))
.PHONY: $(BUILD)/obj/settings
endif
$(BUILD)/obj/settings:
	@mkdir -p $(@D) && echo '$(SETTINGS)' >$@

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d)
include tests/tests.mk

INSTALLED := $(FILES:$(BUILD)/%=%)
PROGRAMS := bin/% %.so %.so.3
export nvgen_destination = $(DESTDIR)$(PREFIX)

install: all ## copy it into DESTDIR/PREFIX
	@echo "installing into $$nvgen_destination"
	@$(foreach file,$(INSTALLED),install -Dm$(if $(filter $(PROGRAMS),$(file)),755,644) \
	    $(BUILD)/$(file) "$$nvgen_destination/$(file)" &&) ln -sf libnvgen.so.3 "$$nvgen_destination/lib/libnvgen.so"

uninstall: ## remove what install copied
	@[ ! -d "$$nvgen_destination" ] || { cd "$$nvgen_destination" && rm -f $(INSTALLED) lib/libnvgen.so && \
	    for directory in lib/nvgen lib/cmake/nvgen share/nvgen/rules share/nvgen share/doc/nvgen/docs share/doc/nvgen; do \
	        [ ! -d $$directory ] || rmdir --ignore-fail-on-non-empty $$directory; done; }

dist: ## make the source tarball in build/
	@mkdir -p $(BUILD)
	{ git ls-files -z --error-unmatch . 2>/dev/null || find . -path ./$(firstword $(subst /, ,$(BUILD))) -prune -o -type f -printf '%P\0'; } | \
	    tar --null -T - --owner=0 --group=0 --transform='s,^,nvgen-$(VERSION)/,S' -czf $(BUILD)/nvgen-$(VERSION).tar.gz

deb: all ## make the Debian package in build/
	rm -rf $(BUILD)/deb
	@$(MAKE) install DESTDIR=$(BUILD)/deb PREFIX=/usr
	templates/deb/make.sh "$$(cd $(BUILD)/deb && pwd)" $(VERSION) $(BUILD)

conda: dist ## make the conda package in build/conda, which is then a channel
	NVGEN_VERSION=$(VERSION) NVGEN_TARBALL='$(abspath $(BUILD))/nvgen-$(VERSION).tar.gz' \
	    '$(call needed,RATTLER_BUILD,rattler-build)' build --recipe templates/conda --channel conda-forge --output-dir $(BUILD)/conda

clean: ## remove what was built, but keep what setup downloaded
	rm -rf $(filter-out %/deps,$(wildcard $(BUILD)/*))

help: ## list the targets
	@printf '%-15s %s\n' setup 'install what is missing for the targets named with it, or for all'
	@sed -n 's/^\([a-z-]*\):.* ## /\1\t/p' Makefile tests/tests.mk tests/*/*.mk | expand -t 16

endif
