# SPDX-License-Identifier: MIT
$(BUILD)/tests/mklog: $(call objects,tests/cli/mklog.c tests/unit/script.c) \
		$(BUILD)/obj/lib.a
	$(link) -lm $(LIB_LIBS)

$(BUILD)/tests/mklarge: $(call objects,tests/cli/mklarge.c) $(BUILD)/obj/lib.a
	$(link) $(LIB_LIBS)

.PHONY: test-cli
test-cli: all $(BUILD)/tests/mklog $(BUILD)/tests/mklarge $(BUILD)/tests/bench-log \
		$(BUILD)/tools/events-page
	@BUILD=$(BUILD) tests/host/run cli '$(ONLY)'
