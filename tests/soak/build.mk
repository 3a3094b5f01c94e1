# SPDX-License-Identifier: MIT
# `make test-full` runs this suite, and `make test` does not.
.PHONY: soak-programs test-soak
soak-programs: all $(BUILD)/tests/user/steps
test-soak: soak-programs
	@BUILD=$(BUILD) tests/host/run soak '$(ONLY)'
