# SPDX-License-Identifier: MIT
LIB_SOURCES := $(call sources_in,lib)
LIB_LIBS := -lzstd -lxxhash

# An archive, so that each program takes only the parts that it calls.
$(BUILD)/obj/lib.a: $(call objects,$(LIB_SOURCES))
	$(call quiet,AR) $(RM) $@; $(AR) qcs $@ $^
