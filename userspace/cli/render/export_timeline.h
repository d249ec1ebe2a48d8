/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The boxes of a window's timeline, merged until they fit the page. */
#ifndef CLI_EXPORT_TIMELINE_H
#define CLI_EXPORT_TIMELINE_H

#include "render/export_writer.h"

/* As members of the object that is open. */
void page_timeline(struct page_writer *writer, const struct wl_surroundings *around);

#endif
