# nvgen for GNU Make:
#
#   include $(shell nvgen --print make)
#   $(eval $(call nvgen,NAME,FILES,OPTIONS[,LIBRARY]))
#
# That defines NAME_NVGEN, a prerequisite for whatever uses the flags; NAME_LDFLAGS, which go after
# the objects and before the library; and NAME_CFLAGS, which go first. LIBRARY is built first, and
# passed as --library. $(call nvgen_source,NAME,FILE) gives the overlay's copy of a source.
# NAME_NVGEN_FLAGS stands in for NAME_NVGEN where an object's own depfile names the overlay's copies.
# With NVGEN=0 the program gets no trace of nvgen.

NVGEN ?= 1
NVGEN_OUT ?= nvgen.out
ifndef NVGEN_PROGRAM
NVGEN_PROGRAM := $(or $(filter /%,$(wildcard $(dir $(lastword $(MAKEFILE_LIST)))../../bin/nvgen)),nvgen)
endif
ifeq ($(filter 0 1,$(NVGEN)),)
$(error nvgen: NVGEN is '$(NVGEN)'; make it 0 for no ranges, or 1)
endif

nvgen = $(call nvgen_check,$(strip $1),$2,$3)$(call nvgen_$(if $(filter 0,$(NVGEN)),off,on),$(strip $1),$2,$3 $(addprefix --library ,$4))

nvgen_check = $(if $(filter 1,$(words $1)),,$(error nvgen: the first argument is the library's name, one word, and not '$1'))$(if \
    $(filter-out -%,$(firstword $2)),,$(error nvgen: the second argument names the headers of $1, and the options come third))$(if \
    $(filter --standalone,$3),$(error nvgen: standalone headers have no flags to pass on; run 'nvgen gen --standalone' in a recipe))

# The words that follow an option.
nvgen_values = $(patsubst $1=%,%,$(filter $1=%,$(subst $1 ,$1=,$(strip $2))))

# The files that the options name, less those that nvgen will look for among the system's libraries.
nvgen_built = $(foreach path,$(filter %.a %.o %.so,$(call nvgen_values,--library,$1) $(call nvgen_values,--used-by,$1)),$(if \
    $(or $(findstring /,$(path)),$(wildcard $(path)),$(if $(filter -L%,$1)$(wildcard /usr/lib/$(path) /usr/lib/*/$(path)),,here)),$(path)))

# nvcc takes no @file. So in a recipe the flags are written out, unless a shell would change them.
nvgen_unsafe := $$ ` ; & | < > ( ) * ? [ { ~ ' \ \#
nvgen_cflags = $(or $(and $@,$(if $(strip $(foreach c,$(nvgen_unsafe),$(findstring $c,$(file <$1)))),,$(subst \
    $(nvgen_newline), ,$(file <$1)))),@$1)
define nvgen_newline


endef

# Outside a recipe, this also adds the source to the library's FILEs.
nvgen_source = $(strip $(if $($(strip $1)_NVGEN_STATE),,$(error nvgen_source: call nvgen for '$(strip $1)' first)) \
    $(if $(filter off,$($(strip $1)_NVGEN_STATE)),$2, \
    $(if $($(strip $1)_NVGEN_OVERLAY),,$(error nvgen_source: '$(strip $1)' needs --mode overlay)) \
    $(if $@,,$(eval $(call nvgen_add_sources,$(strip $1),$(wildcard $2)))) \
    $(foreach path,$2,$(NVGEN_OUT)/overlay$(call nvgen_copy,$(strip $1),$(path)))))

# Where a copy is in the overlay. It is named through the link of a --base-dir where it can be, so
# that neither the checkout's place nor a blank in that is part of its name. The first is CURDIR.
nvgen_copy = $(if $(and $(word 2,$(CURDIR)),$(filter-out /%,$2)),/.$1.1/$2,$(call nvgen_copy_in,$1,$(or \
    $(realpath $2),$(abspath $2)),$(if $(word 2,$(CURDIR)),.,$(CURDIR)) $($1_NVGEN_MAPPED),1))
nvgen_copy_in = $(if $(strip $3),$(if $(filter $(firstword $3)/%,$2),/.$1.$(words $4)/$(2:$(firstword $3)/%=%),$(call \
    nvgen_copy_in,$1,$2,$(wordlist 2,$(words $3),$3),$4 1)),$2)

# The flags that rename directories, and those directories. A path with a blank is left out.
nvgen_maps = $(foreach flag,$(filter -ffile-prefix-map=% -fdebug-prefix-map=% -fmacro-prefix-map=%,$1),$(if \
    $(word 3,$(subst =, ,$(flag)x)),$(flag)))
nvgen_mapped = $(foreach flag,$(call nvgen_maps,$1),$(foreach path,$(filter /%,$(word 2,$(subst =, ,$(flag)))),$(if \
    $(word 2,$(realpath $(path))),,$(realpath $(path)/.))))

define nvgen_add_sources
$1_NVGEN_SOURCES := $(sort $(filter-out $($1_NVGEN_FILES),$($1_NVGEN_SOURCES) $2))
ifneq ($(filter-out $($1_NVGEN_FILES) $(file <$($1_NVGEN).sources),$2),)
.PHONY: $($1_NVGEN)
endif
endef

# nvgen leaves unchanged files alone, so the target is a stamp. It holds what it was made with, and
# is out of date when that changes. None of these rules becomes the default goal.
define nvgen_stamp
ifneq ($$(strip $$($1_NVGEN_STATE)),$$(strip $$(file <$$($1_NVGEN))))
.PHONY: $$($1_NVGEN)
endif
endef
nvgen_write = printf '%s\n' '$(subst ','\'',$1)' >$2

# A program that was built with ranges must be built again without them.
define nvgen_off
$1_NVGEN := $(wildcard $(NVGEN_OUT)/$1.nvgen.stamp)
$1_NVGEN_FLAGS := $$($1_NVGEN)
$1_CFLAGS = -DNVGEN_DISABLE $$(shell $$(NVGEN_PROGRAM) --print cflags)
$1_LDFLAGS :=
$1_NVGEN_STATE := off
ifneq ($$($1_NVGEN),)
nvgen_goal := $$(.DEFAULT_GOAL)
$(call nvgen_stamp,$1)
$$($1_NVGEN):
	@$$(call nvgen_write,off,$$@)
	@rm -f $(NVGEN_OUT)/$1.nvgen.flags
.DEFAULT_GOAL := $$(nvgen_goal)
endif
endef

# One rule serves the copies of all the libraries, so it replaces the one before. Its empty command
# has a '+', which makes even `make -q` look at the copy again.
define nvgen_copies
$(call nvgen_copies_in,$1,$(NVGEN_OUT))
$(if $(word 2,$(CURDIR))$(filter /%,$(NVGEN_OUT)),,$(call nvgen_copies_in,$1,$(CURDIR)/$(patsubst ./%,%,$(NVGEN_OUT))))
nvgen_overlays := $(nvgen_overlays) $$($1_NVGEN)
endef

define nvgen_copies_in
$2/overlay/%: $(nvgen_overlays)
$2/overlay/%: $(nvgen_overlays) $$($1_NVGEN) ; +
.PRECIOUS: $2/overlay/%
endef

define nvgen_on
nvgen_goal := $$(.DEFAULT_GOAL)
$1_NVGEN := $(NVGEN_OUT)/$1.nvgen.stamp
$1_NVGEN_FLAGS := $(NVGEN_OUT)/$1.nvgen.flags
$1_CFLAGS = $$(call nvgen_cflags,$(NVGEN_OUT)/$1.cflags)
$1_LDFLAGS := -Xlinker @$(NVGEN_OUT)/$1.nvgen.rsp
$1_NVGEN_FILES := $2
$1_NVGEN_OVERLAY := $(filter overlay,$(call nvgen_values,--mode,$3))
$1_NVGEN_MAPPED := $$(call nvgen_mapped,$$(CPPFLAGS) $$(CFLAGS) $$(CXXFLAGS))
$1_NVGEN_PATHS = $$(if $$($1_NVGEN_OVERLAY),$$(addprefix --base-dir ,. $$($1_NVGEN_MAPPED)),$$(addprefix \
    --build-flag=,$$(call nvgen_maps,$$(CPPFLAGS) $$(CFLAGS) $$(CXXFLAGS))))
$1_NVGEN_COMMAND = build -o $(NVGEN_OUT) --name $1 --dep-target $$($1_NVGEN) $$($1_NVGEN_PATHS) $2 $$($1_NVGEN_SOURCES) $(strip $3)
$1_NVGEN_STATE := $$(CURDIR) $$(CC) $$(CXX) $$(NVGEN_PROGRAM) $$($1_NVGEN_COMMAND)
$(call nvgen_stamp,$1)
$(if $(wildcard $(NVGEN_OUT)/$1.nvgen.o $(NVGEN_OUT)/lib$1.nvgen.so $(NVGEN_OUT)/overlay/.nvgen/$1),,.PHONY: $$($1_NVGEN))
$(if $(filter overlay,$(call nvgen_values,--mode,$3)),$(call nvgen_copies,$1))
$$($1_NVGEN): $(wildcard $2) $(call nvgen_built,$3)
	CC='$$(CC)' CXX='$$(CXX)' $$(NVGEN_PROGRAM) $$($1_NVGEN_COMMAND)
	@$$(call nvgen_write,$$($1_NVGEN_SOURCES),$$@.sources)
	@$$(call nvgen_write,$$($1_NVGEN_STATE),$$@)
	@cat $$@ $(NVGEN_OUT)/$1.cflags | cmp -s - $$($1_NVGEN_FLAGS) || cat $$@ $(NVGEN_OUT)/$1.cflags >$$($1_NVGEN_FLAGS)
$$($1_NVGEN_FLAGS): $$($1_NVGEN) ; +

-include $(NVGEN_OUT)/$1.nvgen.d
.DEFAULT_GOAL := $$(nvgen_goal)
endef
