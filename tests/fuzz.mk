# SPDX-License-Identifier: GPL-2.0-or-later
#
# The libFuzzer targets, in build/fuzz. They share one instrumented build of the library.

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 600
FUZZ_SOURCES := $(sort $(wildcard tests/fuzz/*.c))
FUZZ_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(filter %_fuzz.c,$(FUZZ_SOURCES)))

.PHONY: fuzz fuzzers fuzz-programs
.SECONDARY: $(call objects,$(FUZZ_SOURCES))

$(BUILD)/tests/fuzz/%_fuzz: $(BUILD)/tests/fuzz/%_fuzz.o $(BUILD)/tests/fuzz/harness.o \
		$(BUILD)/libwhylate.a
	$(call step,LINK)$(CC) $(ALL_CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(PACKAGE_LIBS)

fuzz-programs: $(FUZZ_PROGRAMS)

fuzzers:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) \
		CFLAGS='$(SANITIZE) -gline-tables-only -fsanitize=fuzzer-no-link' fuzz-programs

test-programs: fuzzers

# FUZZ_SECONDS for each target, or for those that FUZZ_TARGETS names.
fuzz:
	@tests/deps test
	@$(MAKE) $(SUBMAKE_FLAGS) -s fuzzers
	@tests/fuzz/run $(FUZZ_SECONDS) $(FUZZ_TARGETS)

-include $(patsubst %.c,$(BUILD)/%.d,$(FUZZ_SOURCES))
