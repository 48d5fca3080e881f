# nvgen for GNU Make:
#
#   include $(shell nvgen --print make)
#   $(eval $(call nvgen,NAME,HEADERS,OPTIONS))
#
# That defines NAME_NVGEN, a prerequisite for the link; NAME_LDFLAGS, which go after the objects and
# before the library; and NAME_CFLAGS. With NVGEN=0 the flags are empty.

NVGEN ?= 1
NVGEN_OUT ?= nvgen.out
ifndef NVGEN_PROGRAM
NVGEN_PROGRAM := $(dir $(lastword $(MAKEFILE_LIST)))../../bin/nvgen
endif

nvgen = $(call nvgen_$(if $(filter 0,$(NVGEN)),off,on),$(strip $1),$2,$3)

nvgen_source = $(if $(filter 0,$(NVGEN)),$2,$(addprefix $(NVGEN_OUT)/overlay,$(realpath $2)))

# nvgen leaves unchanged files alone, so the target is a stamp. It holds what it was made with, and
# is out of date when that changes. None of these rules becomes the default goal.
define nvgen_stamp
ifneq ($$(strip $$($1_NVGEN_STATE)),$$(strip $$(file <$$($1_NVGEN))))
.PHONY: $$($1_NVGEN)
endif
endef
nvgen_write_stamp = @printf '%s\n' '$(subst ','\'',$($1_NVGEN_STATE))' >$@

# A program that was built with ranges must be linked again without them.
define nvgen_off
$1_NVGEN := $(wildcard $(NVGEN_OUT)/$1.nvgen.stamp)
$1_CFLAGS :=
$1_LDFLAGS :=
$1_NVGEN_STATE := off
ifneq ($$($1_NVGEN),)
nvgen_goal := $$(.DEFAULT_GOAL)
$(call nvgen_stamp,$1)
$$($1_NVGEN):
	$$(call nvgen_write_stamp,$1)
.DEFAULT_GOAL := $$(nvgen_goal)
endif
endef

define nvgen_on
$(if $1,,$(error nvgen: the first argument is the library's name))
$(if $(strip $2),,$(error nvgen: the second argument names the headers of $1))
nvgen_goal := $$(.DEFAULT_GOAL)
$1_NVGEN := $(NVGEN_OUT)/$1.nvgen.stamp
$1_CFLAGS := @$(NVGEN_OUT)/$1.cflags
$1_LDFLAGS := -Xlinker @$(NVGEN_OUT)/$1.nvgen.rsp
$1_NVGEN_COMMAND = build -o $(NVGEN_OUT) --name $1 --dep-target $$($1_NVGEN) $2 $3
$1_NVGEN_STATE := $$(CURDIR) $$(CC) $$(CXX) $$($1_NVGEN_COMMAND)
$(call nvgen_stamp,$1)
$(if $(wildcard $(NVGEN_OUT)/$1.nvgen.o $(NVGEN_OUT)/lib$1.nvgen.so $(NVGEN_OUT)/overlay/.nvgen/$1),,.PHONY: $$($1_NVGEN))
$$($1_NVGEN): $(wildcard $2)
	CC='$$(CC)' CXX='$$(CXX)' $$(NVGEN_PROGRAM) $$($1_NVGEN_COMMAND)
	$$(call nvgen_write_stamp,$1)

-include $(NVGEN_OUT)/$1.nvgen.d
.DEFAULT_GOAL := $$(nvgen_goal)
endef
