// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tracefs/markers.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "decode/decoder.h"
#include "proc/system.h"
#include "tracefs/remove.h"

#define LINE_START ": tracing_mark_write: "
#define LOST_TEXT "(a line that the top-level buffer no longer holds)"
/* More than this is somebody's own trace, which would take long to read. */
#define MAX_TOP_LEVEL_ENTRIES 200000
/* How well the two buffers' clocks can be compared. */
#define CLOCK_ERROR_NS (200 * NS_PER_US)
#define LEAST_TABLE_SIZE 128

/* The filter, and is_annotation() for the lines that it leaves out. */
#define NO_ANNOTATIONS " if !(buf ~ \"B|*\" || buf ~ \"E|*\" || buf ~ \"C|*\")"

static bool is_annotation(const char *text)
{
	return text[0] && strchr("BEC", text[0]) && text[1] == '|';
}

/* The task's name is passed only to make room for the text. */
static int relay(struct wl_markers *markers, struct wl_error *error)
{
	const struct wl_instance *instance = &markers->session->instance;
	const char *name = instance->name;
	long cpus = sysconf(_SC_NPROCESSORS_CONF);
	char event[64];
	int ret = wl_instance_write(NULL, "dynamic_events", error, "s:%s_marker char room[256]",
				    name);

	snprintf(event, sizeof(event), "synthetic/%s_marker", name);
	markers->relay_id = wl_event_id(instance, event);
	markers->print_id = wl_event_id(instance, WL_MARKER_EVENT);
	if (!ret)
		ret = wl_event_write(instance, event, "enable", error, "1");
	return ret   ?:
		       wl_event_write(NULL, WL_MARKER_EVENT, "trigger", error,
				      "hist:keys=common_cpu:%s_comm=common_pid.execname:size=%ld:"
				      "onmatch(ftrace.print).trace(%s_marker,$%s_comm)%s",
				      name, WL_MAX(cpus, LEAST_TABLE_SIZE), name, name,
				      markers->annotations ? "" : NO_ANNOTATIONS);
}

bool wl_markers_start(struct wl_markers *markers, struct wl_session *session, bool annotations)
{
	const struct wl_instance *instance = &session->instance;
	struct wl_error ignored;

	markers->session = session;
	markers->annotations = annotations;
	/* No copy can be made on a CPU that the instance does not record. */
	markers->copied = !session->options.cpu_bits &&
			  wl_instance_has(instance, "options/copy_trace_marker") &&
			  !wl_instance_write(instance, "options/copy_trace_marker", &ignored, "1");
	if (markers->copied)
		return true;
	wl_vec_for_each(cpu, &session->cpus) {
		if (!wl_vec_add(&markers->cpus))
			return false;
		markers->cpus.items[markers->cpus.count - 1].cpu = *cpu;
	}
	return wl_instance_has(NULL, "events/" WL_MARKER_EVENT "/hist") &&
	       !relay(markers, &ignored);
}

void wl_markers_stop(struct wl_markers *markers)
{
	struct wl_error ignored;

	if (markers->copied)
		wl_instance_write(&markers->session->instance, "options/copy_trace_marker",
				  &ignored, "0");
	markers->copied = false;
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

/* "12.345678", as the top level prints its times. */
static uint64_t parse_time(const char *text)
{
	char *end;
	uint64_t seconds = strtoull(text, &end, 10);

	return seconds * NS_PER_S + (*end == '.' ? strtoull(end + 1, NULL, 10) * NS_PER_US : 0);
}

static char *read_of_cpu(int cpu, const char *name)
{
	char file[64];

	snprintf(file, sizeof(file), "per_cpu/cpu%d/%s", cpu, name);
	return wl_instance_read(NULL, file);
}

static void add_line(struct wl_cpu_markers *cpu, const char *line, const char *start)
{
	const char *text = start + strlen(LINE_START), *time = start;
	struct wl_marker_line *kept;

	while (time > line && time[-1] != ' ')
		time--;
	text = wl_arena_string(&cpu->strings, text, strlen(text));
	kept = text ? wl_vec_add(&cpu->lines) : NULL;
	if (kept)
		*kept = (struct wl_marker_line){ parse_time(time), text };
}

static void read_lines(const struct wl_markers *markers, struct wl_cpu_markers *cpu)
{
	char *stats = read_of_cpu(cpu->cpu, "stats"), *text = NULL, *rest;

	if (stats && wl_starts_with(stats, "entries:") &&
	    strtoull(stats + strlen("entries:"), NULL, 10) <= MAX_TOP_LEVEL_ENTRIES)
		text = read_of_cpu(cpu->cpu, "trace");
	wl_arena_free(&cpu->strings);
	cpu->lines.count = 0;
	rest = text;
	for (char *line; (line = strsep(&rest, "\n"));) {
		const char *start = strstr(line, LINE_START);

		if (start && (markers->annotations || !is_annotation(start + strlen(LINE_START))))
			add_line(cpu, line, start);
	}
	free(text);
	free(stats);
}

/* @ts_ns on the top level's clock, or WL_UNKNOWN. */
static uint64_t top_level_time(int cpu, uint64_t ts_ns)
{
	uint64_t time_ns = WL_UNKNOWN;

	for (int attempt = 0; attempt < 5 && time_ns == WL_UNKNOWN; attempt++) {
		uint64_t before_ns = wl_trace_now_ns();
		char *stats = read_of_cpu(cpu, "stats");
		const char *now = stats ? strstr(stats, "now ts:") : NULL;
		uint64_t after_ns = wl_trace_now_ns();

		if (now && after_ns - before_ns < 2 * CLOCK_ERROR_NS)
			time_ns = parse_time(now + strlen("now ts:")) -
				  ((before_ns + after_ns) / 2 - ts_ns);
		free(stats);
	}
	return time_ns;
}

static size_t find_by_time(const struct wl_cpu_markers *cpu, uint64_t ts_ns)
{
	uint64_t time_ns = top_level_time(cpu->cpu, ts_ns);

	wl_vec_for_each(line, &cpu->lines)
		if (line->ts_ns > cpu->last_ns && line->ts_ns + CLOCK_ERROR_NS >= time_ns)
			return line->ts_ns <= time_ns + CLOCK_ERROR_NS ?
				       (size_t)(line - cpu->lines.items) :
				       cpu->lines.count;
	return cpu->lines.count;
}

/*
 * Finds the line of the event at @ts_ns: by counting back from the last, if no line came meanwhile
 * and no event was lost, or else by its time. Returns how many events before that have no line.
 */
static uint64_t find_place(const struct wl_markers *markers, struct wl_cpu_markers *cpu,
			   uint64_t ts_ns)
{
	uint64_t written = count_written(markers, cpu->cpu), left;

	read_lines(markers, cpu);
	if (cpu->restored >= written || written != count_written(markers, cpu->cpu)) {
		cpu->next = find_by_time(cpu, ts_ns);
		/* A search takes long, so a long list is not searched again for each event. */
		return cpu->next == cpu->lines.count ? 1 + cpu->lines.count / 16 : 0;
	}
	left = written - cpu->restored;
	cpu->next = cpu->lines.count - WL_MIN(left, cpu->lines.count);
	return left - (cpu->lines.count - cpu->next);
}

static const char *next_line(const struct wl_markers *markers, struct wl_cpu_markers *cpu,
			     uint64_t ts_ns)
{
	if (!cpu->missing && cpu->next == cpu->lines.count)
		cpu->missing = find_place(markers, cpu, ts_ns);
	cpu->restored += cpu->restored != WL_UNKNOWN;
	if (cpu->missing) {
		cpu->missing--;
		return LOST_TEXT;
	}
	cpu->last_ns = cpu->lines.items[cpu->next].ts_ns;
	return cpu->lines.items[cpu->next++].text;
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

void wl_markers_restore(struct wl_markers *markers, int cpu, void *data)
{
	const struct wl_session *session = markers->session;
	struct wl_cpu_markers *own = NULL;
	struct wl_page page;

	wl_vec_for_each(candidate, &markers->cpus)
		if (candidate->cpu == cpu)
			own = candidate;
	if (!own || !markers->relay_id ||
	    !wl_page_open(&page, data, session->page_size, session->layout))
		return;
	if (page.lost) {
		own->restored = WL_UNKNOWN;
		own->next = own->lines.count;
		own->missing = 0;
	}
	while (wl_page_next(&page) > 0)
		if (wl_record_id(page.record, false) == markers->relay_id)
			rewrite((uint8_t *)page.record, page.size, markers->print_id,
				session->layout.long_size, markers->ip,
				next_line(markers, own, page.ts));
}

void wl_markers_free(struct wl_markers *markers)
{
	wl_vec_for_each(cpu, &markers->cpus) {
		wl_vec_free(&cpu->lines);
		wl_arena_free(&cpu->strings);
	}
	wl_vec_free(&markers->cpus);
}
