# SPDX-License-Identifier: MIT
# The one entry point.  Each directory's build.mk has its own rules.

# Trying each built-in rule on each file would take most of the time of a small build.
MAKEFLAGS += --no-builtin-rules

VERSION := 0.1.0
BUILD ?= build
KDIR ?= /lib/modules/$(shell uname -r)/build

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wno-unused-parameter -Wno-sign-compare -Wshadow \
	-Wformat=2 -Wmissing-prototypes -Wstrict-prototypes -Wundef -Wvla \
	-Wno-missing-field-initializers -Wdeclaration-after-statement \
	$(if $(WERROR),-Werror)
# Asked for at each use, since make may just have installed them.
TRACE_INCLUDES = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I libtracecmd))
ALL_CPPFLAGS = -I. -Iinclude -D_GNU_SOURCE $(TRACE_INCLUDES) -DRTMON_VERSION='"$(VERSION)"' $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 -fno-strict-aliasing $(WARNINGS) $(CFLAGS)
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

sources_in = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
sanitized = $(patsubst %.c,$(BUILD)/sanitized/%.o,$(1))

# quiet,TAG,COMMAND prints one short line, or the command with V=1.
quiet = @mkdir -p $(@D); $(if $(V),set -x,printf '  %-7s %s\n' $(1) $@);
link = $(call quiet,LD) $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^)

.PHONY: all kmod clean
.DELETE_ON_ERROR:
all:

$(BUILD)/obj/%.o: %.c
	$(call quiet,CC) $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/sanitized/%.o: %.c
	$(call quiet,CC) $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -O1 $(SANITIZE) -MMD -MP -c -o $@ $<

kmod:
	@test -d $(KDIR) || { echo "No kernel headers in $(KDIR): install" \
		"linux-headers-$$(uname -r), or give KDIR=DIR." >&2; exit 1; }
	$(MAKE) -C $(KDIR) M=$(CURDIR)/kmod modules

# Kbuild's own `clean` would need the kernel's headers, which may be gone.
KMOD_PRODUCTS := *.o *.ko *.mod *.mod.c *.gen.h .*.cmd .*.d .tmp_* Module.symvers modules.order

clean:
	$(RM) -r $(BUILD)
	find kmod -depth \( -false $(KMOD_PRODUCTS:%=-o -name '%') \) -exec $(RM) -r {} +

include lib/build.mk
include $(wildcard libtstamp/build.mk libfrs/build.mk rtmond/build.mk convert/build.mk viewer/build.mk doc/build.mk)
include packaging/build.mk
include $(wildcard tests/build.mk tests/*/build.mk tests/install/install.mk)
-include $(shell find $(BUILD)/obj $(BUILD)/sanitized -name '*.d' 2>/dev/null)
