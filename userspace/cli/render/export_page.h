/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The HTML page: the sources in userspace/report, around the results as JSON. */
#ifndef CLI_EXPORT_PAGE_H
#define CLI_EXPORT_PAGE_H

#include <stdio.h>

#include "explain/result.h"
#include "support/input.h"

void export_page_begin(FILE *out);
/*
 * Makes the further passes that the page needs, and writes one of the @traces that share its
 * room. Returns 0 or -errno.
 */
int export_page_add(FILE *out, struct input *input, const struct wl_explain_options *options,
		    const struct wl_explanation *explanation, size_t traces,
		    struct wl_error *error);
void export_page_end(FILE *out);

#endif
