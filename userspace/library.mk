# SPDX-License-Identifier: GPL-2.0-or-later
# libwhylate, the shared library. The program does not need it: it links the same objects.

SONAME := libwhylate.so.0
LIBRARY := libwhylate.so.$(VERSION)

.PHONY: library install-library uninstall-library
library: $(BUILD)/$(LIBRARY)
test-programs: library

# From the archive, so that it takes in, and depends on, only what the interface reaches.
$(BUILD)/$(LIBRARY): $(BUILD)/userspace/lib/api/whylate.o $(BUILD)/libwhylate.a \
		userspace/lib/api/whylate.map
	$(call step,LINK)$(CC) $(ALL_CFLAGS) $(LDFLAGS) -shared -o $@ -Wl,-soname,$(SONAME) \
		-Wl,--version-script=$(filter %.map,$^) $(filter-out %.map,$^) \
		-Wl,--as-needed $(PACKAGE_LIBS) $(LDLIBS)

install-library: library
	install -d "$(DESTDIR)$(LIBDIR)/pkgconfig" "$(DESTDIR)$(INCLUDEDIR)"
	install -m 644 userspace/include/whylate.h "$(DESTDIR)$(INCLUDEDIR)"
	install -m 644 $(BUILD)/$(LIBRARY) "$(DESTDIR)$(LIBDIR)"
	ln -sf $(LIBRARY) "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libwhylate.so"
	printf '%s\n' "libdir=$(LIBDIR)" "includedir=$(INCLUDEDIR)" '' 'Name: whylate' \
		'Description: Finds why a task ran late, from a kernel trace' 'Version: $(VERSION)' \
		'Cflags: -I"$${includedir}"' 'Libs: -L"$${libdir}" -lwhylate' \
		>"$(DESTDIR)$(LIBDIR)/pkgconfig/whylate.pc"
	chmod 644 "$(DESTDIR)$(LIBDIR)/pkgconfig/whylate.pc"

uninstall-library:
	rm -f "$(DESTDIR)$(INCLUDEDIR)/whylate.h" $(foreach file,$(LIBRARY) $(SONAME) libwhylate.so \
		pkgconfig/whylate.pc,"$(DESTDIR)$(LIBDIR)/$(file)")
