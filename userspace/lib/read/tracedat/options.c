// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/tracedat/options.h"

#include <errno.h>
#include <inttypes.h>

#include "base/text.h"
#include "model/limits.h"

#define MAX_OPTION_BYTES (UINT32_C(16) << 20)
#define TSC_OPTION_BYTES 16
#define MAX_FACTS (1 << 20)
#define NEWEST_RECORDING_VERSION 1

static int read_buffer(struct dat_file *file, struct wl_cursor *cursor, struct wl_error *error)
{
	struct dat_buffer buffer = { .page_size = file->data.page_size };
	struct dat_section section;
	const char *clock;
	uint32_t cpus;
	int ret;

	buffer.offset = wl_cursor_u64(cursor);
	buffer.name = wl_cursor_string(cursor);
	if (file->version == 6)
		return dat_add_buffer(file, buffer, error);
	clock = wl_cursor_string(cursor);
	buffer.clock = clock[0] ? dat_intern(file, clock, strlen(clock)) : NULL;
	buffer.page_size = wl_cursor_u32(cursor);
	buffer.compressed = file->compression != DAT_UNCOMPRESSED;
	if (dat_find_section(file, buffer.offset, &section) && section.id == DAT_BUFFER)
		buffer.compressed = section.compressed;
	cpus = wl_cursor_u32(cursor);
	ret = dat_add_buffer(file, buffer, error);
	while (!ret && cpus--) {
		uint32_t cpu = wl_cursor_u32(cursor);
		uint64_t offset = wl_cursor_u64(cursor), size = wl_cursor_u64(cursor);

		if (cursor->overrun)
			break;
		ret = dat_add_run(file, file->buffers.count - 1, cpu, offset, size, error);
	}
	return ret;
}

static uint64_t statistic(const char *text, const char *label)
{
	const char *at = strstr(text, label);

	return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

/* The text of per_cpu/cpuN/stats after "CPU: N", or a line that names the buffer of the next. */
static int read_stats(struct dat_file *file, const char *text, struct wl_error *error)
{
	uint64_t cpu = statistic(text, "CPU: ");
	struct dat_cpu_stats *stats;

	text += strspn(text, "\n");
	if (wl_starts_with(text, "Buffer: ")) {
		text += strlen("Buffer: ");
		file->stats_buffer = dat_intern(file, text, strcspn(text, "\n"));
		return file->stats_buffer ? 0 : wl_fail_memory(error);
	}
	if (cpu >= WL_MAX_CPUS || file->stats.count == DAT_MAX_RUNS)
		return 0;
	stats = wl_vec_add(&file->stats);
	if (!stats)
		return wl_fail_memory(error);
	stats->buffer = file->stats_buffer;
	stats->cpu = (int)cpu;
	stats->dropped = statistic(text, "dropped events:") + statistic(text, "commit overrun:");
	stats->has_events = statistic(text, "read events:") || statistic(text, "entries:");
	return 0;
}

static int add_fact(struct dat_file *file, const char *key, const char *value,
		    struct wl_error *error)
{
	char *rest;
	long number = strtol(value, &rest, 10);
	int ret;

	if (!strcmp(key, WL_FACT_VERSION) && number > NEWEST_RECORDING_VERSION)
		return wl_fail(error, ENOTSUP,
			       "recorded in format %ld by a newer whylate; this one reads up to "
			       "format %d, so upgrade it",
			       number, NEWEST_RECORDING_VERSION);
	if (file->trace->facts.count + file->trace->ns_tids.count + file->trace->pids.count +
		    file->trace->cgroups.count >=
	    MAX_FACTS)
		return wl_fail(error, E2BIG, "more facts than the limit of %d", MAX_FACTS);
	if (!strcmp(key, WL_FACT_NS_TID) && *rest == ':')
		ret = wl_trace_set_ns_tid(file->trace, (int)number,
					  (int)strtol(rest + 1, NULL, 10));
	else if (!strcmp(key, WL_FACT_THREAD) && *rest == ':')
		ret = wl_trace_set_process(file->trace, (int)number,
					   (int)strtol(rest + 1, NULL, 10));
	else if (!strcmp(key, WL_FACT_IN_CGROUP) && *rest == ':')
		ret = wl_trace_set_cgroup(file->trace, (int)number, rest + 1);
	else
		ret = wl_trace_add_fact(file->trace, key, value);
	return ret ? wl_fail_memory(error) : 0;
}

static int read_facts(struct dat_file *file, char *text, size_t size, struct wl_error *error)
{
	int ret = 0;

	for (char *key = text, *next; !ret && key < text + size; key = next) {
		char *equals = strchr(key, '=');

		next = key + strlen(key) + 1;
		if (!equals)
			continue;
		*equals = '\0';
		ret = add_fact(file, key, equals + 1, error);
	}
	return ret;
}

/* "Linux HOST RELEASE MACHINE" */
static int read_uname(struct dat_file *file, char *text, struct wl_error *error)
{
	const char *release = NULL;

	for (int i = 0; i < 3; i++)
		release = strsep(&text, " ");
	if (!release || wl_trace_fact(file->trace, WL_FACT_KERNEL))
		return 0;
	return add_fact(file, WL_FACT_KERNEL, release, error);
}

static int read_cpu_count(struct dat_file *file, uint32_t count, struct wl_error *error)
{
	return count ? dat_add_run(file, 0, count - 1, 0, 0, error) : 0;
}

/* Android's trace-cmd had this id for the lines of saved_tgids, before it meant a count of CPUs. */
static int read_tgids(struct dat_file *file, char *text, struct wl_error *error)
{
	for (char *line; (line = strsep(&text, "\n"));) {
		long tid = strtol(line, &line, 10), pid = strtol(line, NULL, 10);

		if (tid > 0 && tid <= WL_MAX_TASKS && pid > 0 && pid <= WL_MAX_TASKS &&
		    wl_trace_set_process(file->trace, (int)tid, (int)pid))
			return wl_fail_memory(error);
	}
	return 0;
}

/* "INSTANCE:ffffffff81000000\t[kernel]", and then a line for each module. */
static int read_last_boot(struct dat_file *file, const char *text, struct wl_error *error)
{
	const char *colon = strchr(text, ':');

	if (!colon || !strstr(colon, "\t[kernel]"))
		return 0;
	file->last_boot_text = strtoull(colon + 1, NULL, 16);
	file->last_boot_buffer = dat_intern(file, text, colon - text);
	return file->last_boot_buffer ? 0 : wl_fail_memory(error);
}

/* In version 6, forks of trace-cmd numbered their own options from where it had got to. */
static bool is_foreign(const struct dat_file *file, unsigned int id, size_t size)
{
	if (file->version > 6 || id == DAT_WHYLATE_FACTS)
		return false;
	return id >= DAT_FIRST_PART || (id == DAT_TSC_TO_NS && size != TSC_OPTION_BYTES);
}

/* @text is followed by a NUL. An option that is not known is passed over. */
static int read_option(struct dat_file *file, unsigned int id, char *text, struct wl_cursor *cursor,
		       struct wl_error *error)
{
	if (is_foreign(file, id, cursor->left))
		return 0;
	switch (id) {
	case DAT_DATE:
		file->offset_ns += strtoull(text, NULL, 0) * NS_PER_US;
		return 0;
	case DAT_TIME_OFFSET:
		file->offset_ns += strtoull(text, NULL, 0);
		return 0;
	case DAT_CPU_STATS:
		return read_stats(file, text, error);
	case DAT_BUFFER:
		return read_buffer(file, cursor, error);
	case DAT_TRACE_CLOCK:
		if (!file->clock)
			file->clock = dat_chosen_clock(file, text);
		file->has_clock_option = true;
		return 0;
	case DAT_UNAME:
		return read_uname(file, text, error);
	case DAT_LAST_BOOT:
		return read_last_boot(file, text, error);
	case DAT_CPU_COUNT:
		if (file->version == 6 && (cursor->left != 4 || strlen(text) == 4))
			return read_tgids(file, text, error);
		return read_cpu_count(file, wl_cursor_u32(cursor), error);
	case DAT_TSC_TO_NS:
		file->tsc_multiplier = wl_cursor_u32(cursor);
		file->tsc_shift = wl_cursor_u32(cursor);
		if (file->tsc_shift <= 32)
			return 0;
		file->tsc_multiplier = 0;
		return wl_fail(error, EBADMSG, "damaged in its clock's rate");
	case DAT_BUFFER_TEXT:
		file->has_text = true;
		return 0;
	case DAT_WHYLATE_FACTS:
		return read_facts(file, text, cursor->left, error);
	default:
		if (id - DAT_FIRST_PART < WL_TRACING_PARTS)
			file->parts[id - DAT_FIRST_PART] = wl_cursor_u64(cursor);
		return 0;
	}
}

static int options_broke(const struct wl_reader *reader, struct wl_error *error)
{
	return wl_fail(error, EBADMSG, "damaged or cut short in its options, near byte %" PRIu64,
		       wl_reader_tell(reader));
}

int dat_read_options(struct dat_file *file, struct wl_reader *reader, uint64_t *next,
		     struct wl_error *error)
{
	unsigned int id;

	while ((id = wl_reader_number(reader, 2))) {
		uint32_t size = wl_reader_number(reader, 4);
		struct wl_cursor cursor;
		char *text;
		int ret = 0;

		if (size > MAX_OPTION_BYTES)
			return wl_fail(
				error, EBADMSG,
				"damaged in its options, or past the limit of 16 MB for one");
		text = calloc(1, size + 1);
		if (!text)
			return wl_fail_memory(error);
		cursor = wl_cursor_over(text, size, file->swap);
		if (wl_reader_bytes(reader, text, size))
			ret = read_option(file, id, text, &cursor, error);
		free(text);
		if (ret || cursor.overrun)
			return ret ? ret : options_broke(reader, error);
	}
	if (file->version > 6) {
		wl_reader_number(reader, 4);
		*next = wl_reader_number(reader, 8);
	}
	return reader->failed ? options_broke(reader, error) : 0;
}
