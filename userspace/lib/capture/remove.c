// SPDX-License-Identifier: LGPL-2.1-or-later
#include "capture/remove.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A histogram cannot go while another reads its variables, so each pass frees the next. */
#define MAX_PASSES 8

int wl_remove_triggers(const struct wl_instance *instance, const char *event, const char *word)
{
	char *text = wl_event_read(instance, event, "trigger"), *rest = text;
	struct wl_error ignored;
	int removed = 0;

	for (char *line; (line = strsep(&rest, "\n"));) {
		char *state = strstr(line, " [active]");

		if (line[0] == '#' || !line[0] || !strstr(line, word))
			continue;
		if (state)
			*state = '\0';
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

	for (char *line; (line = strsep(&rest, "\n"));) {
		char *colon = strchr(line, ':');

		if (!colon)
			continue;
		*colon = '/';
		removed += wl_remove_triggers(instance, line, word);
	}
	free(text);
	return removed;
}

void wl_remove_histograms(const struct wl_instance *instance)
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

void wl_remove_dependents(const struct wl_instance *instance)
{
	char prefix[sizeof(instance->name) + 2];
	struct wl_error ignored;

	/* Every histogram of ours feeds, or hangs on, a dynamic event. */
	snprintf(prefix, sizeof(prefix), "/%s_", instance->name);
	if (!visit_dynamic_events(prefix, false))
		return;
	wl_remove_triggers(NULL, WL_MARKER_EVENT, prefix + 1);
	wl_remove_histograms(instance);
	remove_from_listed_events(instance, "traceoff");
	wl_instance_write(instance, "events/enable", &ignored, "0");
	visit_dynamic_events(prefix, true);
}
