# SPDX-License-Identifier: MIT
$(BUILD)/tests/bench-log: $(call objects,tests/bench/viewer_log.c tests/bench/viewer_log_loops.c) \
		$(BUILD)/obj/lib.a
	$(link) $(LIB_LIBS)

$(BUILD)/tests/bench-keys: $(call objects,tests/bench/keys.c \
		$(filter-out %/main.c,$(VIEWER_SOURCES) $(CONVERT_SOURCES))) $(BUILD)/obj/lib.a
	$(link) $(VIEWER_LIBS) $(CONVERT_LIBS) $(LIB_LIBS)

.PHONY: bench-viewer bench-cycles
bench-viewer: all guest-programs $(BUILD)/tests/bench-log $(BUILD)/tests/bench-keys
	@BUILD=$(BUILD) tests/bench/viewer all

bench-cycles: $(BUILD)/bin/rtview $(BUILD)/tests/bench-log
	@BUILD=$(BUILD) tests/bench/viewer cycles
