# TOP is the checkout, as seen from the build's directory.
TOP = .
include $(shell nvgen --print make)
HEADERS = $(TOP)/include/lib/lib.h $(if $(filter overlay,$(MODE)),$(TOP)/include/lib/inline.h)
$(eval $(call nvgen,Lib,$(HEADERS),--mode $(MODE) -I$(TOP)/include))

SOURCE = $(TOP)/src/lib.c
ifeq ($(MODE),overlay)
SOURCE := $(call nvgen_source,Lib,$(SOURCE))
endif

app: main.o liblib.so
	$(CC) main.o $(if $(filter ship,$(MODE)),,$(Lib_LDFLAGS)) -L. -llib -Wl,-rpath,'$$ORIGIN:$$ORIGIN/nvgen.out' -o $@

liblib.so: lib.o
	$(CC) -shared $< $(if $(filter ship overlay,$(MODE)),$(Lib_LDFLAGS)) -Wl,-rpath,'$$ORIGIN/nvgen.out' -o $@

main.o: $(TOP)/main.c $(Lib_NVGEN)
	$(LAUNCHER) $(CC) $(Lib_CFLAGS) $(CFLAGS) -I$(TOP)/include -c $< -o $@

lib.o: $(SOURCE) $(Lib_NVGEN)
	$(LAUNCHER) $(CC) $(Lib_CFLAGS) $(CFLAGS) -I$(TOP)/include -fPIC -c $< -o $@
