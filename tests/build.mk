# SPDX-License-Identifier: MIT
# A suite is a directory here whose build.mk has two targets: NAME-programs builds all
# that the suite needs, and test-NAME runs it.
HOST_SUITES := $(filter-out bench guest soak torture unit, \
	$(patsubst tests/%/build.mk,%,$(wildcard tests/*/build.mk)))
# The guests take longest, so their output is shown last.
SUITES := unit $(HOST_SUITES) guest

.PHONY: check test run-suites
check:
	@$(MAKE) --no-print-directory run-suites SUITES='unit cli'

test: setup
	@$(MAKE) --no-print-directory run-suites

# Everything is built first, since the suites' own makes would race to build it.
run-suites:
	@$(MAKE) --no-print-directory -s -j$$(nproc) $(SUITES:=-programs)
	@BUILD=$(BUILD) MAKE=$(MAKE) tests/run $(SUITES)
