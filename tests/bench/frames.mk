# SPDX-License-Identifier: MIT
$(BUILD)/tests/bench-frames: $(call objects,tests/bench/frames.c) $(BUILD)/lib/libfrs.so
	$(link) -L$(BUILD)/lib -lfrs

.PHONY: bench-frames
bench-frames: all $(BUILD)/tests/bench-frames
	@BUILD=$(BUILD) tests/bench/frames
