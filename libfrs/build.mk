# SPDX-License-Identifier: MIT
FRS_OBJECTS := $(call objects,$(call sources_in,libfrs))
OBJCOPY ?= objcopy

all: $(addprefix $(BUILD)/lib/libfrs,.a .so .so.1)

$(FRS_OBJECTS): ALL_CFLAGS += -fPIC -fno-plt

# One object, so that its inner names cannot clash with a program's.
$(BUILD)/obj/libfrs.o: $(FRS_OBJECTS)
	$(call quiet,LD) $(CC) -r -nostdlib -o $@ $^ && $(OBJCOPY) --localize-hidden $@

# Both kinds bring libtstamp along, so that -lfrs is enough.
$(BUILD)/lib/libfrs.a: $(BUILD)/obj/libfrs.o $(call objects,$(TSTAMP_SOURCES))
	$(call quiet,AR) $(RM) $@; $(AR) rcs $@ $^

# nodelete: its signal handler and its threads outlive dlclose.
$(BUILD)/lib/libfrs.so.1: $(FRS_OBJECTS) $(BUILD)/lib/librtmon.so.1 libfrs/libfrs.map
	$(link) $(BUILD)/lib/librtmon.so.1 -pthread -shared \
		-Wl,-soname,$(@F),--version-script=libfrs/libfrs.map \
		-Wl,-rpath,'$$ORIGIN',-z,defs,-z,now,-z,nodelete

$(BUILD)/lib/libfrs.so: %: %.1
	$(call quiet,LN) ln -sf $(<F) $@
