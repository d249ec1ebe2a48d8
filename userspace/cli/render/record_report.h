/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What `whylate record` says while it works, and afterwards. */
#ifndef CLI_RECORD_REPORT_H
#define CLI_RECORD_REPORT_H

#include "record/lookout.h"
#include "support/run.h"
#include "support/terminal.h"

struct record_report {
	const struct run *run;
	const char *path;
	const struct wl_lookout_figures *figures; /* NULL unless it is a flight recorder */
	bool saved;
	bool open;	  /* the delay that was caught had not ended */
	bool suggests_rt; /* it was not of a real-time task, and some that are watched are */
	int cpus;
	struct wl_holdings holdings; /* of the file */
};

/* "0:41:07  1233504 wake-ups, worst delay 212 us"; @figures may be NULL. */
struct shown show_progress(const struct recording_options *options, uint64_t duration_ns,
			   const struct wl_lookout_figures *figures);
/* Adds a warning if the reader fell behind. */
void note_blind_time(const struct wl_lookout_figures *figures, struct wl_notes *warnings);

/* The first two go to standard error. */
void record_report_progress(const struct record_report *report);
void record_report_end(const struct record_report *report);
void record_report_json(const struct record_report *report);

#endif
