# SPDX-License-Identifier: MIT
$(BUILD)/tools/events-page: $(call objects,doc/events_page.c) $(BUILD)/obj/lib.a
	$(link)

.PHONY: docs
docs: $(BUILD)/tools/events-page
	$< > doc/reference/events.md
