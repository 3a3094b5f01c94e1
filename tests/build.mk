# SPDX-License-Identifier: MIT
SUITES := $(filter-out bench torture,$(patsubst tests/%/build.mk,%,$(wildcard tests/*/build.mk)))

# Every suite runs, in turn, whatever became of the ones before it.
.PHONY: test
test: setup
	@$(MAKE) --no-print-directory -j$$(nproc) all $(BUILD)/tests/unit
	@failed=; for suite in unit $(filter-out unit guest,$(SUITES)) guest; do \
		echo "== $$suite"; \
		$(MAKE) --no-print-directory test-$$suite || failed="$$failed $$suite"; \
	done; \
	test -z "$$failed" || { echo "Suites that failed:$$failed" >&2; exit 1; }
