// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tracefs/remove.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tracefs.h>

/* A histogram cannot go while another reads its variables, so each pass frees the next. */
#define MAX_PASSES 8

/* A trigger is removed by its text, but the kernel does not accept all that it prints. */
static void respell(char *line)
{
	static const char cpu[] = "common_cpu";
	char *state = strstr(line, " [active]") ?: strstr(line, " [paused]");

	if (state)
		*state = '\0';
	/* Linux 7.3 prints this key twice over. */
	for (char *at; (at = strstr(line, "common_cpucommon_cpu"));)
		memmove(at, at + strlen(cpu), strlen(at + strlen(cpu)) + 1);
}

/* Removes the triggers on @event whose text holds @word. Returns how many went. */
static int remove_triggers(const struct wl_instance *instance, const char *event, const char *word)
{
	char *text = wl_event_read(instance, event, "trigger"), *rest = text;
	struct wl_error ignored;
	int removed = 0;

	for (char *line; (line = strsep(&rest, "\n"));) {
		if (line[0] == '#' || !line[0] || !strstr(line, word))
			continue;
		respell(line);
		/* Without its `if` part, the removal reports success and does nothing. */
		removed += !wl_event_write(instance, event, "trigger", &ignored, "!%s", line);
	}
	free(text);
	return removed;
}

/* set_event lists, as "system:name", the events that only a trigger keeps alive too. */
static int remove_from_listed_events(const struct wl_instance *instance, const char *word)
{
	char *text = wl_instance_read(instance, "set_event"), *rest = text;
	int removed = 0;

	for (char *line; (line = strsep(&rest, "\n"));)
		if (strchr(line, ':'))
			removed += remove_triggers(instance, line, word);
	free(text);
	return removed;
}

static void remove_histograms(const struct wl_instance *instance)
{
	for (int pass = 0; pass < MAX_PASSES; pass++)
		if (!remove_from_listed_events(instance, "hist:"))
			break;
}

/* Its lines start as "s:synthetic/NAME\t" or "p:GROUP/NAME ". Returns how many match. */
static int visit_dynamic_events(const char *prefix, bool remove)
{
	char *text = wl_instance_read(NULL, "dynamic_events"), *rest = text;
	struct wl_error ignored;
	int count = 0;

	for (char *line; (line = strsep(&rest, "\n"));) {
		const char *name;

		line[strcspn(line, " \t")] = '\0';
		name = strchr(line, ':');
		if (!name || !strstr(name, prefix))
			continue;
		count++;
		if (remove)
			wl_instance_write(NULL, "dynamic_events", &ignored, "-%s", name);
	}
	free(text);
	return count;
}

int wl_remove_dependents(const struct wl_instance *instance, struct wl_error *error)
{
	char prefix[sizeof(instance->name) + 2];

	/* Every histogram that pins an instance feeds, or hangs on, a dynamic event. */
	snprintf(prefix, sizeof(prefix), "/%s_", instance->name);
	if (!visit_dynamic_events(prefix, false))
		return 0;
	remove_triggers(NULL, WL_MARKER_EVENT, prefix + 1);
	if (instance->tracefs) {
		remove_histograms(instance);
		remove_from_listed_events(instance, "traceoff");
		remove_from_listed_events(instance, WL_LATE_FIELD);
		wl_instance_write(instance, "events/enable", error, "0");
	}
	visit_dynamic_events(prefix, true);
	/* A removal can report success and do nothing. */
	if (!visit_dynamic_events(prefix, false))
		return 0;
	return wl_fail(error, EBUSY,
		       "cannot remove the events %s* from %s/dynamic_events: another trigger or "
		       "instance uses them; end that, and run `whylate check --clean`",
		       prefix + 1, tracefs_tracing_dir());
}

void wl_silence_instance(const struct wl_instance *instance)
{
	struct wl_error ignored;

	remove_from_listed_events(instance, "stacktrace");
	wl_instance_write(instance, "events/enable", &ignored, "0");
	/* The tracer cannot be changed under a reader. */
	if (wl_instance_write(instance, "current_tracer", &ignored, "nop"))
		tracefs_instance_file_write(instance->tracefs, "set_ftrace_filter", "schedule");
}
