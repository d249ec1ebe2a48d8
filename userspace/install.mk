# SPDX-License-Identifier: GPL-2.0-or-later
# make install, make uninstall and make deb.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
BASH_COMPLETION_DIR ?= $(DATADIR)/bash-completion/completions
ZSH_COMPLETION_DIR ?= $(DATADIR)/zsh/site-functions
UNIT_DIR ?= $(PREFIX)/lib/systemd/system

MAN_PAGES := $(patsubst docs/man/%.scd,$(BUILD)/man/%,$(wildcard docs/man/*.1.scd))

.PHONY: man have-scdoc install uninstall install-library uninstall-library deb

man: $(MAN_PAGES)

have-scdoc:
	@command -v scdoc >/dev/null || { \
		echo 'The man pages need scdoc. On Debian, `tests/deps install` installs it.'; exit 1; } >&2

$(BUILD)/man/%: docs/man/%.scd | have-scdoc
	@mkdir -p $(@D)
	$(call step,MAN)scdoc <$< >$@

install: all man install-library
	install -D -m 755 $(BUILD)/whylate '$(DESTDIR)$(BINDIR)/whylate'
	install -D -m 644 -t '$(DESTDIR)$(MANDIR)/man1' $(MAN_PAGES)
	install -D -m 644 userspace/completion/whylate.bash '$(DESTDIR)$(BASH_COMPLETION_DIR)/whylate'
	install -D -m 644 userspace/completion/whylate.zsh '$(DESTDIR)$(ZSH_COMPLETION_DIR)/_whylate'
	sed 's|@BINDIR@|$(BINDIR)|' userspace/whylate-watch.service.in | \
		install -D -m 644 /dev/stdin '$(DESTDIR)$(UNIT_DIR)/whylate-watch.service'

uninstall: uninstall-library
	rm -f '$(DESTDIR)$(BINDIR)/whylate' '$(DESTDIR)$(BASH_COMPLETION_DIR)/whylate' \
		'$(DESTDIR)$(ZSH_COMPLETION_DIR)/_whylate' '$(DESTDIR)$(UNIT_DIR)/whylate-watch.service' \
		$(patsubst %,'$(DESTDIR)$(MANDIR)/man1/%',$(notdir $(MAN_PAGES)))

deb:
	@tests/deps deb
	@userspace/debian/build $(VERSION) '$(BUILD)/deb'
