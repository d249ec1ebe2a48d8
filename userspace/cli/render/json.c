// SPDX-License-Identifier: GPL-2.0-or-later
#include "render/json.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

#define SCHEMA 1
#define PIECE_BYTES 256

static void write_string(FILE *out, const char *text)
{
	char escaped[WL_ESCAPED_SIZE(PIECE_BYTES + 3)];

	putc('"', out);
	while (*text) {
		size_t length = strnlen(text, PIECE_BYTES);

		/* Keep a UTF-8 sequence in one piece. */
		while (length < PIECE_BYTES + 3 && (text[length] & 0xc0) == 0x80)
			length++;
		fwrite(escaped, 1, wl_escape_json(escaped, text, length), out);
		text += length;
	}
	putc('"', out);
}

static void new_line(const struct json *json)
{
	if (!json->compact)
		fprintf(json->out, "\n%*s", 2 * json->depth, "");
}

static void begin_member(struct json *json, const char *key)
{
	if (json->follows)
		putc(',', json->out);
	if (json->depth)
		new_line(json);
	if (key) {
		write_string(json->out, key);
		fputs(json->compact ? ":" : ": ", json->out);
	}
	json->follows = true;
}

static void begin_container(struct json *json, const char *key, char bracket)
{
	begin_member(json, key);
	putc(bracket, json->out);
	json->depth++;
	json->follows = false;
}

static void end_container(struct json *json, char bracket)
{
	json->depth--;
	if (json->follows)
		new_line(json);
	putc(bracket, json->out);
	json->follows = json->depth;
	if (!json->depth)
		putc('\n', json->out);
}

void json_object(struct json *json, const char *key)
{
	begin_container(json, key, '{');
}

void json_object_end(struct json *json)
{
	end_container(json, '}');
}

void json_array(struct json *json, const char *key)
{
	begin_container(json, key, '[');
}

void json_array_end(struct json *json)
{
	end_container(json, ']');
}

void json_string(struct json *json, const char *key, const char *text)
{
	begin_member(json, key);
	if (text)
		write_string(json->out, text);
	else
		fputs("null", json->out);
}

void json_int(struct json *json, const char *key, int64_t number)
{
	begin_member(json, key);
	fprintf(json->out, "%" PRId64, number);
}

void json_uint(struct json *json, const char *key, uint64_t number)
{
	begin_member(json, key);
	if (number == WL_UNKNOWN)
		fputs("null", json->out);
	else
		fprintf(json->out, "%" PRIu64, number);
}

void json_bool(struct json *json, const char *key, bool value)
{
	begin_member(json, key);
	fputs(value ? "true" : "false", json->out);
}

void json_task_members(struct json *json, const struct wl_task_id *task)
{
	json_int(json, "tid", task->tid);
	if (task->ns_tid)
		json_int(json, "ns_tid", task->ns_tid);
	json_string(json, "comm", task->comm ? task->comm : "<...>");
	if (task->pid)
		json_int(json, "pid", task->pid);
	if (task->process)
		json_string(json, "process", task->process);
	if (task->cgroup)
		json_string(json, "cgroup", task->cgroup);
}

void json_task(struct json *json, const char *key, const struct wl_task_id *task)
{
	if (task->tid == WL_NO_TID) {
		json_string(json, key, NULL);
		return;
	}
	json_object(json, key);
	json_task_members(json, task);
	json_object_end(json);
}

static void write_trace(struct json *json, const struct wl_trace *trace)
{
	static const char *const facts[] = { WL_FACT_KERNEL,	  WL_FACT_PREEMPTION,
					     WL_FACT_CLOCKSOURCE, WL_FACT_GOVERNOR,
					     WL_FACT_DETAIL,	  WL_FACT_MECHANISM };

	json_object(json, "trace");
	json_string(json, "format", trace->source->format);
	json_int(json, "cpus", trace->source->cpus);
	json_uint(json, "events", trace->events);
	json_bool(json, "loss", trace->loss);
	json_uint(json, "lost_events", trace->lost_events);
	if (trace->source->covered_from_ns)
		json_uint(json, "covered_from_ns", trace->source->covered_from_ns);
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		if (wl_trace_fact(trace, facts[i]))
			json_string(json, facts[i], wl_trace_fact(trace, facts[i]));
	json_object_end(json);
}

static void write_notes(struct json *json, const struct wl_notes *notes)
{
	for (size_t i = 0; i < notes->count; i++)
		json_string(json, NULL, notes->texts[i]);
}

void json_document(struct json *json, const struct wl_trace *trace, const struct wl_notes *warnings)
{
	json_object(json, NULL);
	json_int(json, "schema", SCHEMA);
	if (trace)
		write_trace(json, trace);
	json_array(json, "warnings");
	if (trace)
		write_notes(json, &trace->damage);
	write_notes(json, warnings);
	json_array_end(json);
}
