# SPDX-License-Identifier: MIT
# make fuzz [FUZZ_SECONDS=600] [ONLY='PARSER...']
FUZZ_SECONDS ?= 600
FUZZ_CC := clang-14
FUZZ := $(BUILD)/fuzz
fuzzed = $(patsubst %.c,$(FUZZ)/obj/%.o,$(1))

$(FUZZ)/obj/%.o: %.c
	$(call quiet,CC) $(FUZZ_CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -w -O1 $(SANITIZE) \
		-fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

$(FUZZ)/subjects.a: $(call fuzzed,$(filter-out %/main.c, \
		$(LIB_SOURCES) $(RTMOND_SOURCES) $(VIEWER_SOURCES) $(CONVERT_SOURCES)) tests/fuzz/view.c)
	$(call quiet,AR) $(RM) $@; $(AR) qcs $@ $^

FUZZERS := $(addprefix $(FUZZ)/bin/,log text pool protocol)
$(FUZZ)/bin/protocol: LDFLAGS += \
	-Wl,--wrap=recorder_open,--wrap=sampler_source_check,--wrap=user_source_widen
$(FUZZERS): $(FUZZ)/bin/%: $(FUZZ)/obj/tests/fuzz/%.o $(FUZZ)/subjects.a
	$(call quiet,LD) $(FUZZ_CC) $(SANITIZE) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ \
		$(VIEWER_LIBS) $(CONVERT_LIBS) $(LIB_LIBS) $(RTMOND_LIBS)

.PHONY: fuzz
fuzz:
	@scripts/install-packages build fuzz
	@$(MAKE) --no-print-directory all $(BUILD)/tests/mklog $(FUZZERS)
	@BUILD=$(BUILD) tests/fuzz/run $(FUZZ_SECONDS) \
		$(or $(ONLY),log text-form ftrace-text pool protocol)

-include $(shell find $(FUZZ)/obj -name '*.d' 2>/dev/null)
