/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Text for a page. That is made to be passed on, so it names files without their directories. */
#ifndef CLI_EXPORT_TEXT_H
#define CLI_EXPORT_TEXT_H

#include "render/report.h"

/* What `whylate explain` prints of @window, for the caller to free. NULL if that fails. */
char *page_window_text(const struct report *report, const struct wl_window *window);
/* Adds @notes to @copy. */
void page_copy_notes(struct wl_notes *copy, const struct wl_notes *notes,
		     const struct input *input);

#endif
