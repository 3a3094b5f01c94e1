# SPDX-License-Identifier: MIT
TSTAMP_SOURCES := $(filter-out %/stubs.c,$(call sources_in,libtstamp))
TSTAMP_LIBRARIES := $(foreach name,librtmon librtmonstubs, \
	$(addprefix $(BUILD)/lib/$(name),.a .so .so.1))

all: $(TSTAMP_LIBRARIES)

# Lazy binding would run the dynamic linker in the middle of an event.
$(BUILD)/obj/libtstamp/%.o: ALL_CFLAGS += -fPIC -fno-plt

# Skylake's microcode slows a jump across 32 bytes: up to a fifth of an event.
PAD_JUMPS := -Wa,-mbranches-within-32B-boundaries
$(BUILD)/obj/libtstamp/log.o: ALL_CFLAGS += \
	$(shell $(CC) $(PAD_JUMPS) -c -xc /dev/null -o /dev/null 2>/dev/null && echo $(PAD_JUMPS))

$(BUILD)/lib/librtmon.a $(BUILD)/lib/librtmon.so.1: $(call objects,$(TSTAMP_SOURCES))
$(BUILD)/lib/librtmonstubs.a $(BUILD)/lib/librtmonstubs.so.1: $(call objects,libtstamp/stubs.c)

$(filter %.a,$(TSTAMP_LIBRARIES)):
	$(call quiet,AR) $(RM) $@; $(AR) rcs $@ $^

# nodelete: after dlclose and dlopen, a process still has its one pool.
$(filter %.so.1,$(TSTAMP_LIBRARIES)): libtstamp/librtmon.map
	$(link) -shared -Wl,-soname,$(@F),--version-script=libtstamp/librtmon.map \
		-Wl,-z,defs,-z,now,-z,nodelete

$(filter %.so,$(TSTAMP_LIBRARIES)): %: %.1
	$(call quiet,LN) ln -sf $(<F) $@
