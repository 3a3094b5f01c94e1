# SPDX-License-Identifier: MIT
UNIT_SUBJECTS := $(BUILD)/sanitized/subjects.a

# Criterion's assertions expand to such declarations.
$(BUILD)/sanitized/tests/unit/%.o: WARNINGS += -Wno-declaration-after-statement

$(UNIT_SUBJECTS): $(call sanitized,$(filter-out %/main.c, \
		$(LIB_SOURCES) $(RTMOND_SOURCES) $(VIEWER_SOURCES) $(CONVERT_SOURCES)))
	$(call quiet,AR) $(RM) $@; $(AR) qcs $@ $^

$(BUILD)/tests/unit: $(call sanitized,$(call sources_in,tests/unit)) $(UNIT_SUBJECTS)
	$(link) $(SANITIZE) -lcriterion $(VIEWER_LIBS) $(CONVERT_LIBS) $(LIB_LIBS) $(RTMOND_LIBS)

# ONLY='suite/*' picks tests.
.PHONY: unit-programs test-unit
unit-programs: $(BUILD)/tests/unit
test-unit: unit-programs
	@BUILD=$(BUILD) tests/unit/run '$(ONLY)'

include tests/fuzz/fuzz.mk
