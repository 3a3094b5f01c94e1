# SPDX-License-Identifier: MIT
TORTURE_BIN := $(BUILD)/tests/torture
TORTURE_SOURCES := $(wildcard tests/torture/programs/*.c)
TORTURE_KERNEL ?= debug

.SECONDARY: $(call objects,$(TORTURE_SOURCES))
$(TORTURE_BIN)/%: $(BUILD)/obj/tests/torture/programs/%.o $(BUILD)/lib/librtmon.a
	$(link) -pthread

.PHONY: torture-programs test-torture
torture-programs: $(TORTURE_SOURCES:tests/torture/programs/%.c=$(TORTURE_BIN)/%)

# ONLY='CASE...' picks cases, and CYCLES says how often the module is loaded.
test-torture:
	@scripts/install-packages build guest test torture
	@$(MAKE) --no-print-directory -j$$(nproc) all guest-programs torture-programs
	@BUILD=$(BUILD) MODULE=tests/torture/kmod scripts/build-module $(TORTURE_KERNEL)
	@BUILD=$(BUILD) tests/guest/run -d tests/torture/cases -o $(BUILD)/torture \
		-t 28800 -k $(TORTURE_KERNEL) $(ONLY)
