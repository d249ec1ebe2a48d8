/* SPDX-License-Identifier: GPL-2.0-or-later */
/* whylate explain, and the report that it shares with `whylate -- COMMAND`. */
#ifndef CLI_EXPLAIN_H
#define CLI_EXPLAIN_H

#include "analyze/explain.h"
#include "input.h"

struct report {
	const struct input *input;
	const struct wl_explanation *explanation;
	bool at_time;	    /* the windows were chosen by --at */
	int command_status; /* -1 for none */
};

void report_print(const struct report *report);
void report_write_json(const struct report *report);

/* Explains a recording that was just made. Returns an exit status. */
int explain_recording(const char *path, bool json, bool blocked, int command_status);

#endif
