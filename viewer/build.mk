# SPDX-License-Identifier: MIT
VIEWER_SOURCES := $(call sources_in,viewer)
VIEWER_LIBS := -lncursesw -ltinfo -ldw -lelf -l:libstdc++.so.6 -lm -pthread

all: $(BUILD)/bin/rtview
$(BUILD)/bin/rtview: $(call objects,$(VIEWER_SOURCES) $(CONVERT_SOURCES)) $(BUILD)/obj/lib.a
	$(link) $(VIEWER_LIBS) $(CONVERT_LIBS) $(LIB_LIBS)
