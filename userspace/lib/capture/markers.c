// SPDX-License-Identifier: LGPL-2.1-or-later
#include "capture/markers.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "capture/remove.h"
#include "decode/page.h"

#define LINE_START ": tracing_mark_write: "
#define LOST_TEXT "(a line that the top-level buffer no longer holds)"
/* More than this is somebody's own trace, which would take long to read. */
#define MAX_TOP_LEVEL_ENTRIES 200000
#define COLLECT_TRIES 3

static uint16_t event_id(const struct wl_instance *instance, const char *event)
{
	char *format = wl_event_read(instance, event, "format");
	const char *id = format ? strstr(format, "\nID:") : NULL;
	uint16_t number = id ? (uint16_t)strtoul(id + strlen("\nID:"), NULL, 10) : 0;

	free(format);
	return number;
}

/* The task's name is passed only to make room for the text. */
static int tap_top_level(const char *name, struct wl_error *error)
{
	return wl_event_write(NULL, WL_MARKER_EVENT, "trigger", error,
			      "hist:keys=common_cpu:%s_comm=common_pid.execname:"
			      "onmatch(ftrace.print).trace(%s_marker,$%s_comm)",
			      name, name, name);
}

static int relay(struct wl_markers *markers, struct wl_error *error)
{
	const struct wl_instance *instance = &markers->session->instance;
	const char *name = instance->name;
	char event[64];
	int ret = wl_instance_write(NULL, "dynamic_events", error, "s:%s_marker char room[256]",
				    name);

	snprintf(event, sizeof(event), "synthetic/%s_marker", name);
	markers->relay_id = event_id(instance, event);
	markers->print_id = event_id(instance, WL_MARKER_EVENT);
	if (!ret)
		ret = wl_event_write(instance, event, "enable", error, "1");
	if (!ret && markers->freezing)
		ret = wl_event_write(instance, event, "trigger", error,
				     "traceoff if common_pid > 0");
	return ret ? ret : tap_top_level(name, error);
}

/* The count of lines must start again with the buffers. */
static int restart(const struct wl_markers *markers, struct wl_error *error)
{
	const char *name = markers->session->instance.name;
	char word[48];

	snprintf(word, sizeof(word), "%s_marker", name);
	return wl_remove_triggers(NULL, WL_MARKER_EVENT, word) ? tap_top_level(name, error) : 0;
}

int wl_markers_start(struct wl_markers *markers, struct wl_session *session, bool freezing,
		     struct wl_error *error)
{
	struct wl_error ignored;

	if (markers->session)
		return restart(markers, error);
	markers->session = session;
	markers->freezing = freezing;
	if (relay(markers, &ignored) && freezing)
		wl_note(&session->warnings,
			"this kernel cannot pass on the top-level trace_marker; write to that of "
			"instances/%s",
			session->instance.name);
	return freezing ? wl_event_write(&session->instance, WL_MARKER_EVENT, "trigger", error,
					 "traceoff") :
			  0;
}

/* The file holds every owner's table: a heading, rows of "{ common_cpu: N } hitcount: N", totals.
 */
static uint64_t count_written(const struct wl_markers *markers, int cpu)
{
	char *text = wl_event_read(NULL, WL_MARKER_EVENT, "hist"), *at, *end, label[48];
	uint64_t count = 0;

	snprintf(label, sizeof(label), "%s_marker", markers->session->instance.name);
	at = text ? strstr(text, label) : NULL;
	end = at ? strstr(at, "Totals:") : NULL;
	while (end && (at = strstr(at, "{ common_cpu:")) && at < end)
		if (strtol(at + strlen("{ common_cpu:"), &at, 10) == cpu && (at = strchr(at, ':')))
			count = strtoull(at + 1, NULL, 10);
		else if (!at)
			break;
	free(text);
	return count;
}

static char *read_top_level(int cpu)
{
	char file[64], *stats;
	bool small;

	snprintf(file, sizeof(file), "per_cpu/cpu%d/stats", cpu);
	stats = wl_instance_read(NULL, file);
	small = stats && wl_starts_with(stats, "entries:") &&
		strtoull(stats + strlen("entries:"), NULL, 10) <= MAX_TOP_LEVEL_ENTRIES;
	free(stats);
	snprintf(file, sizeof(file), "per_cpu/cpu%d/trace", cpu);
	return small ? wl_instance_read(NULL, file) : NULL;
}

static int read_lines(struct wl_markers *markers, struct wl_cpu_markers *cpu)
{
	char *text = read_top_level(cpu->cpu), *rest = text;
	int ret = 0;

	for (char *line; !ret && (line = strsep(&rest, "\n"));) {
		const char *start = strstr(line, LINE_START), **kept;

		if (!start)
			continue;
		start += strlen(LINE_START);
		kept = wl_vec_add(&cpu->lines);
		if (kept)
			*kept = wl_arena_string(&markers->strings, start, strlen(start));
		if (!kept || !*kept)
			ret = -ENOMEM;
	}
	free(text);
	return ret;
}

/* Lines are matched to events by counting back from the last, so none may come meanwhile. */
static int collect_cpu(struct wl_markers *markers, struct wl_cpu_markers *cpu)
{
	for (int i = 0; i < COLLECT_TRIES; i++) {
		int ret;

		cpu->written = count_written(markers, cpu->cpu);
		if (!cpu->written)
			break;
		ret = read_lines(markers, cpu);
		if (ret || cpu->written == count_written(markers, cpu->cpu))
			return ret;
		cpu->lines.count = 0;
	}
	return 0;
}

int wl_markers_collect(struct wl_markers *markers)
{
	wl_markers_free(markers);
	if (!markers->relay_id)
		return 0;
	wl_vec_for_each(number, &markers->session->cpus) {
		struct wl_cpu_markers *cpu = wl_vec_add(&markers->cpus);

		if (!cpu)
			return -ENOMEM;
		cpu->cpu = *number;
		if (collect_cpu(markers, cpu))
			return -ENOMEM;
	}
	return 0;
}

static const char *next_line(struct wl_cpu_markers *cpu)
{
	uint64_t from_end;

	if (cpu->saved >= cpu->written)
		return LOST_TEXT;
	from_end = cpu->written - cpu->saved++;
	return from_end <= cpu->lines.count ? cpu->lines.items[cpu->lines.count - from_end] :
					      LOST_TEXT;
}

/* ftrace:print is the common fields, an address and the text. */
static void rewrite(uint8_t *record, size_t size, uint16_t id, size_t long_size, uint64_t ip,
		    const char *line)
{
	size_t text_at = WL_RECORD_MIN_BYTES + long_size;
	uint32_t short_ip = (uint32_t)ip;

	memcpy(record, &id, sizeof(id));
	memcpy(record + WL_RECORD_MIN_BYTES, long_size == sizeof(ip) ? (void *)&ip : &short_ip,
	       long_size);
	memset(record + text_at, 0, size - text_at);
	snprintf((char *)record + text_at, size - text_at, "%.*s\n", (int)(size - text_at - 2),
		 line);
}

void wl_markers_restore(struct wl_markers *markers, int cpu, void *data, size_t long_size,
			uint64_t ip)
{
	const struct wl_layout layout = { WL_HOST_BIG_ENDIAN, (unsigned int)long_size };
	struct wl_cpu_markers *own = NULL;
	struct wl_page page;

	wl_vec_for_each(candidate, &markers->cpus)
		if (candidate->cpu == cpu && candidate->written)
			own = candidate;
	if (!own || !wl_page_open(&page, data, markers->session->page_size, layout))
		return;
	/* A freezing marker is the first one, whatever was overwritten before it. */
	if (page.lost && !markers->freezing)
		own->saved = WL_UNKNOWN;
	while (wl_page_next(&page) > 0)
		if (!memcmp(page.record, &markers->relay_id, sizeof(markers->relay_id)))
			rewrite((uint8_t *)page.record, page.size, markers->print_id, long_size, ip,
				next_line(own));
}

void wl_markers_free(struct wl_markers *markers)
{
	wl_vec_for_each(cpu, &markers->cpus)
		wl_vec_free(&cpu->lines);
	wl_vec_free(&markers->cpus);
	wl_arena_free(&markers->strings);
}
