/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The HTML page: the sources in userspace/report, around the results as JSON. */
#ifndef CLI_EXPORT_PAGE_H
#define CLI_EXPORT_PAGE_H

#include <stdio.h>

#include "explain/history.h"
#include "summary/sleep.h"
#include "support/input.h"

struct page {
	const struct input *input;
	const struct wl_explanation *explanation;
	struct wl_histories histories;
	struct wl_sleeps sleeps;
};

/* Makes the further passes that the page needs, and writes it. Returns 0 or -errno. */
int export_page(FILE *out, struct input *input, const struct wl_explain_options *options,
		const struct wl_explanation *explanation, struct wl_error *error);

/* The JSON that report/data.js describes. Returns 0 or -ENOMEM. */
int export_page_data(FILE *out, const struct page *page);

#endif
