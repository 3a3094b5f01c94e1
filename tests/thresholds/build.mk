# SPDX-License-Identifier: MIT
THRESHOLD_TESTS := $(wildcard tests/unit/loops/*_thresholds.c) \
	$(addprefix tests/unit/,loops/machine.c misses/ask.c scene.c script.c chaos.c)
THRESHOLD_SUBJECTS := $(filter-out %/main.c,$(LIB_SOURCES) $(VIEWER_SOURCES) $(CONVERT_SOURCES))

# Criterion's assertions expand to such declarations.
$(BUILD)/obj/tests/unit/%.o: WARNINGS += -Wno-declaration-after-statement

# Objects that are linked before this archive replace its members.  It is linked once for
# each change, which is much faster without debugging information.
$(BUILD)/tests/thresholds.a: $(call objects,$(THRESHOLD_SUBJECTS))
	$(call quiet,AR) $(RM) $@; $(AR) qcs $@ $^ && $(OBJCOPY) --strip-debug $@

# ONLY=PATTERN picks thresholds.
.PHONY: thresholds-programs test-thresholds
thresholds-programs: $(call objects,$(THRESHOLD_TESTS)) $(BUILD)/tests/thresholds.a
test-thresholds: thresholds-programs
	@BUILD=$(BUILD) CC='$(CC)' SUBJECTS='$(THRESHOLD_SUBJECTS)' TEST_SOURCES='$(THRESHOLD_TESTS)' \
		LIBS='-lcriterion $(VIEWER_LIBS) $(CONVERT_LIBS) $(LIB_LIBS)' \
		tests/thresholds/run '$(ONLY)' $(ALL_CPPFLAGS) $(ALL_CFLAGS)
