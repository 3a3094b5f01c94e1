# SPDX-License-Identifier: MIT
.PHONY: test-daemon
test-daemon: all $(BUILD)/tests/user/steps
	@BUILD=$(BUILD) tests/host/run daemon '$(ONLY)'
