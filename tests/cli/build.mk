# SPDX-License-Identifier: MIT
$(BUILD)/tests/mklog: $(call objects,tests/cli/mklog.c tests/unit/script.c) \
		$(BUILD)/obj/lib.a
	$(link) -lm $(LIB_LIBS)
