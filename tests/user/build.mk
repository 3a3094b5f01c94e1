# SPDX-License-Identifier: MIT
USER_BIN := $(BUILD)/tests/user
USER_STEPS := $(call objects,$(wildcard tests/user/programs/steps*.c))
USER_PROGRAMS := $(addprefix $(USER_BIN)/, \
	steps steps-static steps-stubs steps-static-stubs host plugin.so cxx impostor \
	late-plugin overrun)
USER_SHARED = -L$(BUILD)/lib -Wl,-rpath,$(abspath $(BUILD))/lib

$(USER_BIN)/steps: $(USER_STEPS) $(BUILD)/lib/librtmon.so
	$(link) -pthread $(USER_SHARED) -lrtmon
$(USER_BIN)/steps-stubs: $(USER_STEPS) $(BUILD)/lib/librtmonstubs.so
	$(link) -pthread $(USER_SHARED) -lrtmonstubs
$(USER_BIN)/steps-static: $(USER_STEPS) $(BUILD)/lib/librtmon.a
	$(link) -pthread -static
$(USER_BIN)/steps-static-stubs: $(USER_STEPS) $(BUILD)/lib/librtmonstubs.a
	$(link) -pthread -static
$(USER_BIN)/host $(USER_BIN)/impostor: $(USER_BIN)/%: $(BUILD)/obj/tests/user/programs/%.o
	$(link) -pthread

$(USER_BIN)/late-plugin: $(call objects,$(addprefix tests/user/programs/,late-plugin.c steps_sandbox.c)) \
		$(BUILD)/lib/librtmon.so
	$(link) $(USER_SHARED) -lrtmon
$(USER_BIN)/overrun: $(call objects,tests/user/programs/overrun.c) $(BUILD)/lib/librtmon.a
	$(link)

$(BUILD)/obj/tests/user/programs/plugin.o: ALL_CFLAGS += -fPIC
$(USER_BIN)/plugin.so: $(call objects,tests/user/programs/plugin.c) $(BUILD)/lib/librtmon.so
	$(link) -shared $(USER_SHARED) -lrtmon

$(USER_BIN)/cxx: tests/user/programs/cxx.cc include/sys/rtmon.h $(BUILD)/lib/librtmon.so
	$(call quiet,CXX) $(CXX) -Iinclude -Wall -Wextra -Wpedantic -Werror -o $@ $< \
		$(USER_SHARED) -lrtmon

# ONLY='PATTERN' picks tests by name.
.PHONY: user-programs test-user
user-programs: all $(USER_PROGRAMS)
test-user: user-programs
	@BUILD=$(BUILD) tests/host/run user '$(ONLY)'
