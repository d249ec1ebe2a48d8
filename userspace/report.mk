# SPDX-License-Identifier: GPL-2.0-or-later
# The assembler copies the HTML page's sources into this object, unseen by -MMD.

$(BUILD)/userspace/cli/render/export_page.o: $(wildcard userspace/report/*.css userspace/report/*.js)
