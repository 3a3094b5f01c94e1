# SPDX-License-Identifier: MIT
.PHONY: test-service
test-service: all $(addprefix $(BUILD)/tests/user/,steps steps-static impostor)
	@SSHD=$$(scripts/fetch-sshd) BUILD=$(BUILD) tests/host/run service '$(ONLY)'
