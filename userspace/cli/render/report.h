/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The report of an explanation, as text and as JSON. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "explain/explain.h"
#include "support/input.h"

struct report {
	const struct input *input;
	const struct wl_explanation *explanation;
	bool at_time;	    /* the windows were chosen by --at */
	int command_status; /* -1 for none */
};

void report_print(const struct report *report);
void report_write_json(const struct report *report);

#endif
