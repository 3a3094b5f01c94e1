# SPDX-License-Identifier: MIT
.PHONY: daemon-programs test-daemon
daemon-programs: all $(BUILD)/tests/user/steps
test-daemon: daemon-programs
	@BUILD=$(BUILD) tests/host/run daemon '$(ONLY)'
