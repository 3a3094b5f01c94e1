# SPDX-License-Identifier: MIT
# Not a build.mk, since `make test` would then run it.

.PHONY: test-install
test-install: deb
	@scripts/install-packages guest install
	@BUILD=$(BUILD) tests/install/run $(ONLY)
