# SPDX-License-Identifier: MIT
$(BUILD)/tests/bench-user: $(call objects,tests/bench/user.c) $(BUILD)/lib/librtmon.so
	$(link) -L$(BUILD)/lib -Wl,-rpath,$(abspath $(BUILD))/lib -lrtmon -llttng-ust -ldl

.PHONY: bench-user
bench-user: all $(BUILD)/tests/bench-user
	@BUILD=$(BUILD) tests/host/sandbox tests/bench/user
