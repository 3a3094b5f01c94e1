# SPDX-License-Identifier: MIT
VIEWER_SOURCES := $(call sources_in,viewer convert)
VIEWER_LIBS := -lncursesw -ltinfo -ldw -lelf -lz -ltracecmd -ltraceevent -lbabeltrace2 \
	-l:libstdc++.so.6 -lm -pthread

all: $(BUILD)/bin/rtview
$(BUILD)/bin/rtview: $(call objects,$(VIEWER_SOURCES)) $(BUILD)/obj/lib.a
	$(link) $(VIEWER_LIBS) $(LIB_LIBS)
