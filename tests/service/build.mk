# SPDX-License-Identifier: MIT
.PHONY: service-programs test-service
service-programs: all $(addprefix $(BUILD)/tests/user/,steps steps-static impostor)
test-service: service-programs
	@SSHD=$$(scripts/fetch-sshd) BUILD=$(BUILD) tests/host/run service '$(ONLY)'
