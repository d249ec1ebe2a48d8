// SPDX-License-Identifier: GPL-2.0-or-later
/* What the recorder says before, during and after its work. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "commands/record.h"
#include "render/json.h"
#include "support/terminal.h"

const char *ending_name(enum ending ending)
{
	static const char *const names[] = {
		[ENDING_COMMAND] = "command",	  [ENDING_DURATION] = "duration",
		[ENDING_INTERRUPT] = "interrupt", [ENDING_ERROR] = "error",
		[ENDING_THRESHOLD] = "threshold", [ENDING_SIGNAL] = "signal",
		[ENDING_MARKER] = "marker",	  [ENDING_TASK_EXIT] = "task-exit",
	};

	return names[ending];
}

static const char *describe_calls(const char *mechanism)
{
	if (!mechanism)
		return "scheduler, interrupt and timer events";
	if (!strcmp(mechanism, "function"))
		return "events, and calls with the stock function tracer (this kernel has no "
		       "function:function_call)";
	if (!strcmp(mechanism, "function_graph"))
		return "events, and calls and returns with function_graph";
	return "events, and calls with function:function_call";
}

void report_start(const struct recording *recording)
{
	const struct record_options *options = recording->options;

	say("recording %s%s", describe_calls(recording->session.mechanism),
	    options->command || options->duration_ns != WL_UNKNOWN ? "" : "; Ctrl-C stops");
	if (is_flight(recording))
		say("watching for a delay over %s; `kill -USR1 %d` saves at once",
		    show_duration(options->threshold_ns).text, getpid());
}

static struct shown show_figures(struct wl_watch_figures figures)
{
	struct shown shown;

	snprintf(shown.text, sizeof(shown.text), "%" PRIu64 " wake-ups, worst delay %.32s",
		 figures.wakeups, figures.worst_ns ? show_duration(figures.worst_ns).text : "none");
	return shown;
}

/* In a plain recording, a command has the terminal to itself. */
void report_progress(const struct recording *recording)
{
	uint64_t seconds = (wl_clock_ns(CLOCK_MONOTONIC) - recording->start_ns) / NS_PER_S;
	static uint64_t shown_seconds = WL_UNKNOWN;
	char line[128];

	if (seconds == shown_seconds || (recording->options->command && !is_flight(recording)))
		return;
	shown_seconds = seconds;
	if (!isatty(STDERR_FILENO))
		return;
	snprintf(line, sizeof(line), "%" PRIu64 ":%02" PRIu64 ":%02" PRIu64 "  %.80s",
		 seconds / 3600, seconds / 60 % 60, seconds % 60,
		 is_flight(recording) ? show_figures(flight_figures(recording)).text : "recording");
	status_line(line);
}

/* A flight recorder overwrites its past on purpose. */
static uint64_t lost_events(const struct recording *recording)
{
	return recording->save.dropped + (is_flight(recording) ? 0 : recording->save.overwritten);
}

static void report_flight(const struct recording *recording)
{
	static const char *const causes[] = {
		[ENDING_ERROR] = "stopped by an error",
		[ENDING_THRESHOLD] = "caught a delay",
		[ENDING_SIGNAL] = "frozen by SIGUSR1",
		[ENDING_MARKER] = "frozen by a marker",
		[ENDING_TASK_EXIT] = "the watched tasks have exited",
	};
	struct shown run = show_duration(recording->stop_ns - recording->start_ns);
	struct shown figures = show_figures(recording->flight.figures);

	if (recording->ending < ENDING_ERROR)
		say("no delay over %s in %s (%s); nothing was saved",
		    show_duration(recording->options->threshold_ns).text, run.text, figures.text);
	else if (recording->saved)
		say("%s after %s (%s)", causes[recording->ending], run.text, figures.text);
}

static void report_saved(const struct recording *recording)
{
	say("saved %s: %" PRIu64 " events%s %s", recording->options->path, recording->save.events,
	    is_flight(recording) ? "; the buffers held" : " in",
	    show_duration(is_flight(recording) ? recording->held_ns :
						 recording->stop_ns - recording->start_ns)
		    .text);
	if (lost_events(recording))
		say("warning: %" PRIu64 " events were lost; give a larger --buffer, or record less "
		    "with --functions or --detail events",
		    lost_events(recording));
}

void report_end(const struct recording *recording)
{
	status_line(NULL);
	if (is_flight(recording) && recording->ending)
		report_flight(recording);
	if (recording->saved)
		report_saved(recording);
	for (size_t i = 0; i < recording->warnings.count; i++)
		say("warning: %s", recording->warnings.texts[i]);
	if (recording->command_status > 0)
		say("'%s' ended with status %d", recording->child.name, recording->command_status);
}

void report_json(const struct recording *recording)
{
	struct json json = { .out = stdout };

	json_document(&json, NULL, &recording->warnings);
	json_object(&json, "trace");
	json_string(&json, "format", "trace.dat");
	json_uint(&json, "cpus", (uint64_t)recording->save.cpu_count);
	json_uint(&json, "events", recording->save.events);
	json_bool(&json, "loss", lost_events(recording));
	json_uint(&json, "lost_events", lost_events(recording));
	json_object_end(&json);
	json_string(&json, "file", recording->saved ? recording->options->path : NULL);
	json_string(&json, "mechanism", recording->session.mechanism);
	json_string(&json, "stopped_by", ending_name(recording->ending));
	json_uint(&json, "duration_ns", recording->stop_ns - recording->start_ns);
	if (is_flight(recording)) {
		json_bool(&json, "caught", recording->ending == ENDING_THRESHOLD);
		json_uint(&json, "wakeups", recording->flight.figures.wakeups);
		json_uint(&json, "worst_delay_ns", recording->flight.figures.worst_ns);
		json_uint(&json, "held_ns", recording->saved ? recording->held_ns : WL_UNKNOWN);
	}
	json_uint(&json, "command_status",
		  recording->command_status < 0 ? WL_UNKNOWN : (uint64_t)recording->command_status);
	json_object_end(&json);
}
