// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/record_report.h"

#include <inttypes.h>
#include <unistd.h>

#include "render/json.h"

static struct shown show_figures(const struct recording_options *options,
				 const struct wl_lookout_figures *figures)
{
	const char *name = ranked_name(options);
	struct shown shown;

	snprintf(shown.text, sizeof(shown.text), "%" PRIu64 " %ss, worst %s %.32s",
		 figures->wakeups, wl_ranks(&options->ranking, WL_DELAY) ? "wake-up" : name, name,
		 figures->worst_ns ? show_duration(figures->worst_ns).text : "none");
	return shown;
}

struct shown show_progress(const struct recording_options *options, uint64_t ns,
			   const struct wl_lookout_figures *figures)
{
	uint64_t seconds = ns / NS_PER_S;
	struct shown line;

	snprintf(line.text, sizeof(line.text), "%" PRIu64 ":%02" PRIu64 ":%02" PRIu64 "  %.80s",
		 seconds / 3600, seconds / 60 % 60, seconds % 60,
		 figures ? show_figures(options, figures).text : "recording");
	return line;
}

void note_blind_time(const struct wl_lookout_figures *figures, struct wl_notes *warnings)
{
	if (figures->gaps)
		wl_note(warnings,
			"whylate was kept from reading %" PRIu64 " time%s, and at least %" PRIu64
			" events were lost, so a delay may have gone unseen; give a larger --buffer",
			figures->gaps, figures->gaps == 1 ? "" : "s",
			WL_MAX(figures->lost_events, figures->gaps));
}

/* In a plain recording, a command has the terminal to itself. */
void record_report_progress(const struct record_report *report)
{
	uint64_t seconds = run_duration_ns(report->run) / NS_PER_S;
	static uint64_t shown_seconds = WL_UNKNOWN;

	if (seconds == shown_seconds || (report->run->options->command && !report->figures))
		return;
	shown_seconds = seconds;
	if (isatty(STDERR_FILENO))
		status_line(show_progress(report->run->options, run_duration_ns(report->run),
					  report->figures)
				    .text);
}

static void report_flight(const struct record_report *report)
{
	static const char *const causes[] = {
		[ENDING_ERROR] = "stopped by an error",
		[ENDING_THRESHOLD] = "caught a ",
		[ENDING_SIGNAL] = "frozen by SIGUSR1",
		[ENDING_MARKER] = "frozen by a marker",
		[ENDING_TASK_EXIT] = "the watched tasks have exited",
	};
	const struct run *run = report->run;
	struct shown time = show_duration(run_duration_ns(run)),
		     figures = show_figures(run->options, report->figures);

	if (run->ending < ENDING_ERROR)
		say("no %s over %s in %s (%s); nothing was saved", ranked_name(run->options),
		    show_duration(run->options->threshold_ns).text, time.text, figures.text);
	else if (report->saved)
		say("%s%s%s after %s (%s)", causes[run->ending],
		    run->ending == ENDING_THRESHOLD ? ranked_name(run->options) : "",
		    report->open ? " that had not ended" : "", time.text, figures.text);
	if (report->saved && report->suggests_rt)
		say("that task had no real-time policy, and others have; --rt would watch only those");
}

void record_report_end(const struct record_report *report)
{
	if (report->figures && report->run->ending)
		report_flight(report);
	if (!report->saved)
		return;
	say("saved %s: %" PRIu64 " events%s %s", report->path, report->holdings.events,
	    report->figures ? "; the buffers held" : " in",
	    show_duration(report->figures ? report->holdings.held_ns : run_duration_ns(report->run))
		    .text);
	if (report->holdings.lost && !report->figures)
		say("warning: %" PRIu64 " events were lost; give a larger --buffer, or record less "
		    "with --functions or --detail events",
		    report->holdings.lost);
}

void record_report_json(const struct record_report *report)
{
	const struct run *run = report->run;
	struct json json = { .out = stdout };

	json_document(&json, NULL, &run->recorder.warnings);
	json_object(&json, "trace");
	json_string(&json, "format", "trace.dat");
	json_uint(&json, "cpus", (uint64_t)report->cpus);
	json_uint(&json, "events", report->holdings.events);
	json_bool(&json, "loss", report->holdings.lost);
	json_uint(&json, "lost_events", report->holdings.lost);
	json_object_end(&json);
	json_string(&json, "file", report->saved ? report->path : NULL);
	json_string(&json, "mechanism", wl_recorder_mechanism(&run->recorder));
	json_string(&json, "stopped_by", ending_name(run->ending));
	json_uint(&json, "duration_ns", run_duration_ns(run));
	if (report->figures) {
		json_bool(&json, "caught", run->ending == ENDING_THRESHOLD);
		json_uint(&json, "wakeups", report->figures->wakeups);
		json_uint(&json, "worst_delay_ns", report->figures->worst_ns);
		json_uint(&json, "held_ns", report->saved ? report->holdings.held_ns : WL_UNKNOWN);
	}
	json_uint(&json, "command_status",
		  run->command_status < 0 ? WL_UNKNOWN : (uint64_t)run->command_status);
	json_object_end(&json);
}
