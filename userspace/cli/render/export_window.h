/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One window of the page: its words, its tables and its timeline. */
#ifndef CLI_EXPORT_WINDOW_H
#define CLI_EXPORT_WINDOW_H

#include "render/export_writer.h"

void page_window(struct page_writer *writer, size_t index);

#endif
