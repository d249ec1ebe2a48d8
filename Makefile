# SPDX-License-Identifier: GPL-2.0-or-later
# `make` builds build/whylate. docs/contributing.md lists the other targets.

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

PACKAGES := libtracefs libtraceevent libarchive libzstd zlib libdw libelf
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
# Asked for once, on first use: `make test` may have to install the packages before then.
PACKAGE_CFLAGS = $(eval PACKAGE_CFLAGS := \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES))))$(PACKAGE_CFLAGS)
PACKAGE_LIBS = $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -pthread
ALL_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DWHYLATE_VERSION='"$(VERSION)"' \
	-Iuserspace/include -Iuserspace/lib -Iuserspace/cli -I$(BUILD) $(PACKAGE_CFLAGS) $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 -fPIC -fvisibility=hidden $(WARNINGS) $(CFLAGS)
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

LIB_SOURCES := $(sort $(wildcard userspace/lib/*.c userspace/lib/*/*.c userspace/lib/*/*/*.c))
CLI_SOURCES := $(sort $(wildcard userspace/cli/*.c userspace/cli/*/*.c))
UNIT_SOURCES := $(sort $(wildcard tests/unit/*.c))
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
LIB_OBJECTS := $(call objects,$(LIB_SOURCES))
CLI_OBJECTS := $(call objects,$(CLI_SOURCES))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(filter %_test.c,$(UNIT_SOURCES)))
UNIT_SUPPORT := $(call objects,$(filter-out %_test.c,$(UNIT_SOURCES)))

# V=1 shows the commands.
step = $(if $(V),,@printf '  %-6s%s\n' '$(1)' '$@';)

.PHONY: all units san clean have-libraries cppflags
.DELETE_ON_ERROR:
.SECONDARY: $(call objects,$(UNIT_SOURCES))

all: $(BUILD)/whylate

have-libraries:
	@$(PKG_CONFIG) --exists $(PACKAGES) 2>/dev/null || { \
		echo 'whylate needs pkg-config and the headers of: $(PACKAGES)'; \
		echo 'On Debian, `tests/deps build` installs them.'; exit 1; } >&2

$(BUILD)/%.o: %.c | have-libraries
	@mkdir -p $(@D)
	$(call step,CC)$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/libwhylate.a: $(LIB_OBJECTS)
	@rm -f $@
	$(call step,AR)$(AR) rcs $@ $^

$(BUILD)/whylate: $(CLI_OBJECTS) $(BUILD)/libwhylate.a
	$(call step,LINK)$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(PACKAGE_LIBS) $(LDLIBS)

$(BUILD)/tests/unit/support.a: $(UNIT_SUPPORT) $(filter-out %/main.o,$(CLI_OBJECTS))
	@mkdir -p $(@D) && rm -f $@
	$(call step,AR)$(AR) rcs $@ $^

$(BUILD)/tests/unit/%_test: $(BUILD)/tests/unit/%_test.o $(BUILD)/tests/unit/support.a \
		$(BUILD)/libwhylate.a
	$(call step,LINK)$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(PACKAGE_LIBS) -lcmocka

units: $(UNIT_TESTS)

# The program and the unit tests under ASan and UBSan, in build/san.
san:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/san CFLAGS='$(SANITIZE)' all units

# For the linters and the fuzzers.
cppflags:
	@echo $(ALL_CPPFLAGS)

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard userspace/*.mk tests/*.mk))
-include $(patsubst %.o,%.d,$(LIB_OBJECTS) $(CLI_OBJECTS) $(call objects,$(UNIT_SOURCES)))
