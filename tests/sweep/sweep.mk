# The sweep over Debian's libraries and CUDA's headers. tests/tests.mk includes this.

.PHONY: sweep

sweep: all $(BUILD)/test/spy.so ## wrap Debian's libraries and list CUDA's headers, or only the LIBRARIES named
	@$(if $(filter cuda,$(LIBRARIES)),$(if $(filter-out cuda,$(LIBRARIES)),,:)) tests/sweep/sweep.sh $(filter-out cuda,$(LIBRARIES))
	@$(if $(filter cuda,$(or $(LIBRARIES),cuda)),echo && tests/sweep/cuda.sh)
