# SPDX-License-Identifier: MIT
$(BUILD)/tests/mklog: $(call objects,tests/cli/mklog.c tests/unit/script.c) \
		$(BUILD)/obj/lib.a
	$(link) -lm $(LIB_LIBS)

$(BUILD)/tests/mklarge $(BUILD)/tests/mkclock: $(BUILD)/tests/%: \
		$(BUILD)/obj/tests/cli/%.o $(BUILD)/obj/lib.a
	$(link) $(LIB_LIBS)

.PHONY: cli-programs test-cli
cli-programs: all $(addprefix $(BUILD)/tests/,mklog mklarge mkclock bench-log) \
		$(BUILD)/tools/events-page
test-cli: cli-programs
	@BUILD=$(BUILD) tests/host/run cli '$(ONLY)'
