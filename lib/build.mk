# SPDX-License-Identifier: MIT
LIB_SOURCES := $(call sources_in,lib)
LIB_LIBS := -lzstd -lxxhash

# An archive, so that each program takes only the parts that it calls.
$(BUILD)/obj/lib.a: $(call objects,$(LIB_SOURCES))
	$(call quiet,AR) $(RM) $@; $(AR) qcs $@ $^

# The tables are committed, so that an ordinary build needs no network.
.PHONY: syscall-tables test-syscall-tables
syscall-tables:
	scripts/generate-syscall-tables lib/model/syscalls

test-syscall-tables:
	@scripts/generate-syscall-tables $(BUILD)/syscalls
	@diff -ru lib/model/syscalls $(BUILD)/syscalls || \
		{ echo "The system call tables are stale: run make syscall-tables." >&2; exit 1; }
