# The sweep over Debian's libraries. tests/tests.mk includes this.

.PHONY: sweep

sweep: all ## wrap Debian's C and C++ libraries, or those named in LIBRARIES
	@tests/sweep/sweep.sh $(LIBRARIES)
