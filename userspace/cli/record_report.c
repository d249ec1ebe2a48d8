// SPDX-License-Identifier: GPL-2.0-or-later
/* What the recorder says before, during and after its work. */
#include <inttypes.h>
#include <string.h>

#include "json.h"
#include "record.h"
#include "terminal.h"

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
}

/* A command has the terminal to itself. */
void report_progress(const struct recording *recording)
{
	uint64_t seconds = (wl_clock_ns(CLOCK_MONOTONIC) - recording->start_ns) / NS_PER_S;
	static uint64_t shown_seconds = WL_UNKNOWN;
	char line[128];

	if (recording->options->command || seconds == shown_seconds)
		return;
	shown_seconds = seconds;
	snprintf(line, sizeof(line), "%" PRIu64 ":%02" PRIu64 ":%02" PRIu64, seconds / 3600,
		 seconds / 60 % 60, seconds % 60);
	status_line(line);
}

static uint64_t lost_events(const struct recording *recording)
{
	return recording->save.overwritten + recording->save.dropped;
}

static void report_saved(const struct recording *recording)
{
	say("saved %s: %" PRIu64 " events in %s", recording->options->path, recording->save.events,
	    show_duration(recording->stop_ns - recording->start_ns).text);
	if (lost_events(recording))
		say("warning: %" PRIu64 " events were lost; give a larger --buffer, or record less "
		    "with --functions or --detail events",
		    lost_events(recording));
}

void report_end(const struct recording *recording)
{
	status_line(NULL);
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
	json_uint(&json, "command_status",
		  recording->command_status < 0 ? WL_UNKNOWN : (uint64_t)recording->command_status);
	json_object_end(&json);
}
