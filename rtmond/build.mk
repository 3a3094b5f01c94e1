# SPDX-License-Identifier: MIT
RTMOND_SOURCES := $(call sources_in,rtmond)

all: $(BUILD)/bin/rtmond
$(BUILD)/bin/rtmond: $(call objects,$(RTMOND_SOURCES)) $(BUILD)/obj/lib.a
	$(link) $(LIB_LIBS)
