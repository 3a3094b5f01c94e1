# SPDX-License-Identifier: MIT
VIEWER_PARTS = $(call objects,$(filter-out %/main.c,$(VIEWER_SOURCES) $(CONVERT_SOURCES))) $(BUILD)/obj/lib.a

$(BUILD)/tests/keytable: $(call objects,tests/screen/keytable.c) $(VIEWER_PARTS)
	$(link) $(VIEWER_LIBS) $(CONVERT_LIBS) $(LIB_LIBS)

# ONLY=PATTERN picks tests.
.PHONY: screen-programs test-screen
screen-programs: all $(addprefix $(BUILD)/,tests/mklog tests/keytable tests/bench-log \
		examples/control-loop)
test-screen: screen-programs
	@BUILD=$(BUILD) tests/screen/run.sh '$(ONLY)'
