# SPDX-License-Identifier: MIT
SUITES := $(filter-out bench torture,$(patsubst tests/%/build.mk,%,$(wildcard tests/*/build.mk)))

# Every suite runs, in turn, whatever became of the ones before it.  The failures
# are repeated at the end, since a thousand lines of passes would hide them.
.PHONY: test
test: setup
	@$(MAKE) --no-print-directory -j$$(nproc) all $(BUILD)/tests/unit
	@{ failed=; for suite in unit $(filter-out unit guest,$(SUITES)) guest; do \
		echo "== $$suite"; \
		$(MAKE) --no-print-directory test-$$suite || failed="$$failed $$suite"; \
	done; echo "Suites that failed:$${failed:- none}"; } 2>&1 | tee $(BUILD)/test.log
	@tail -1 $(BUILD)/test.log | grep -qx 'Suites that failed: none' || { \
		awk '!/^ / { failure = /^\[?FAIL|^\[----\]/ } failure' $(BUILD)/test.log; exit 1; }
