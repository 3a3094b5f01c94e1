# SPDX-License-Identifier: MIT
KERNELS ?= 6.1 6.12-rt

.PHONY: setup
setup:
	@scripts/install-packages build guest test
	@for kernel in $(KERNELS); do scripts/fetch-kernel $$kernel > /dev/null || exit; done

include scripts/lint.mk
