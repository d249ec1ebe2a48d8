# SPDX-License-Identifier: GPL-2.0-or-later
#
# The targets that install what they need. Each builds in a second make, started afterwards, so
# that it finds the libraries that were missing a moment ago.

PROGRAMS_DIR := build/tests/guest/programs
GUEST_PROGRAMS := $(PROGRAMS_DIR)/plant $(PROGRAMS_DIR)/scene \
	$(patsubst tests/guest/programs/%.c,$(PROGRAMS_DIR)/%,$(wildcard tests/guest/programs/*.c))
GUEST_CFLAGS = -std=gnu11 -D_GNU_SOURCE -O2 -g -Wall -Wextra -pthread
SUBMAKE_FLAGS = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

# Other makefiles add what their tests and benchmarks need as prerequisites of these two.
.PHONY: test-programs bench-programs guest-programs guest-kernels test test-long demo bench lint
test-programs: all san guest-programs
bench-programs: all guest-programs
guest-programs: $(GUEST_PROGRAMS)

$(PROGRAMS_DIR)/%: tests/guest/programs/%.c
	@mkdir -p $(@D)
	$(CC) $(GUEST_CFLAGS) -o $@ $<

# Static, so that starting it adds little to a recording.
$(PROGRAMS_DIR)/plant: $(wildcard tests/guest/plant/*.[ch])
	@mkdir -p $(@D)
	$(CC) $(GUEST_CFLAGS) -static -o $@ $(filter %.c,$^)

$(PROGRAMS_DIR)/scene: $(wildcard tests/guest/scene/*.[ch] tests/guest/plant/system.[ch])
	@mkdir -p $(@D)
	$(CC) $(GUEST_CFLAGS) -static -o $@ $(filter %.c,$^)

# Ahead of the tests, whose time limits leave no room for a kernel build.
guest-kernels:
	@for flavour in fast debug; do kernel-patches/build.sh $$flavour >/dev/null || exit; done
	@for line in 6.1 6.12 6.12-rt newest newest-rt; do tests/harness/stock-kernel $$line >/dev/null || exit; done

test:
	@tests/deps test
	@$(MAKE) $(SUBMAKE_FLAGS) -s test-programs
	@$(MAKE) --no-print-directory guest-kernels
	@tests/run $(TESTS)

test-long:
	@tests/deps long
	@$(MAKE) $(SUBMAKE_FLAGS) -s test-programs
	@$(MAKE) --no-print-directory guest-kernels
	@TEST_JOBS=1 tests/run $(or $(TESTS),tests/long)

lint:
	@tests/deps lint
	@$(MAKE) $(SUBMAKE_FLAGS) -s all
	@kernel-patches/build.sh fast >/dev/null
	@tests/run tests/lint

demo:
	@tests/deps guest
	@$(MAKE) $(SUBMAKE_FLAGS) -s all $(PROGRAMS_DIR)/plant
	@tests/guest/demo

bench:
	@tests/deps bench
	@$(MAKE) $(SUBMAKE_FLAGS) -s bench-programs
	@kernel-patches/build.sh fast >/dev/null
	@tests/bench/run $(BENCHES)
