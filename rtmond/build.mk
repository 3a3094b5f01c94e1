# SPDX-License-Identifier: MIT
RTMOND_SOURCES := $(call sources_in,rtmond)
RTMOND_LIBS := -ltracefs -ltraceevent -pthread

# An archive, so that each program takes only the parts that it calls.
$(BUILD)/obj/rtmond.a: $(call objects,$(filter-out %/main.c,$(RTMOND_SOURCES)))
	$(call quiet,AR) $(RM) $@; $(AR) qcs $@ $^

all: $(BUILD)/bin/rtmond $(BUILD)/bin/rtmon-client
$(BUILD)/bin/rtmond: $(call objects,rtmond/main.c) $(BUILD)/obj/rtmond.a $(BUILD)/obj/lib.a
	$(link) $(LIB_LIBS) $(RTMOND_LIBS)
$(BUILD)/bin/rtmon-client: $(call objects,rtmond/client/main.c) $(BUILD)/obj/rtmond.a \
		$(BUILD)/obj/lib.a
	$(link) -lxxhash -pthread
