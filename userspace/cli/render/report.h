/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The report of an explanation, as text and as JSON. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "explain/explain.h"
#include "summary/findings.h"
#include "support/input.h"

struct report {
	const struct input *input;
	const struct wl_explain_options *options;
	const struct wl_explanation *explanation;
	const struct wl_findings *findings;
	int command_status; /* -1 for none */
};

#endif
