# SPDX-License-Identifier: MIT
$(BUILD)/examples/control-loop: $(call objects,examples/control-loop.c) $(BUILD)/lib/librtmon.a
	$(link)

$(BUILD)/examples/servo: $(call objects,examples/servo.c)
	$(link) -pthread

$(BUILD)/examples/simulator: $(call objects,examples/simulator.c) $(BUILD)/lib/libfrs.a
	$(link) -pthread -lm

# The packages come first, since the build needs them.
.PHONY: demo
demo:
	@scripts/install-packages build guest
	@$(MAKE) --no-print-directory -j$$(nproc) all $(BUILD)/examples/control-loop
	@BUILD=$(BUILD) examples/demo
