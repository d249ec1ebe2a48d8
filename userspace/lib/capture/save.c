// SPDX-License-Identifier: LGPL-2.1-or-later
#include "capture/save.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "capture/names.h"
#include "decode/page.h"

struct cpu_reader {
	struct contents *contents;
	struct wl_lane *lane;
};

struct contents {
	struct wl_save *save;
	uint64_t marker_ip;
	struct wl_tracedat file;
	struct wl_tracedat_buffer buffers[2];
	WL_VEC(struct wl_tracedat_format) formats;
	WL_VEC(struct wl_tracedat_cpu) cpus;
	struct wl_arena strings;
	bool out_of_memory;
};

static const char *copy(struct contents *contents, const char *text)
{
	const char *kept = text ? wl_arena_string(&contents->strings, text, strlen(text)) : NULL;

	contents->out_of_memory |= text && !kept;
	return kept;
}

static const char *take(struct contents *contents, char *text)
{
	const char *kept = copy(contents, text);

	free(text);
	return kept;
}

static int add_format(const char *system, const char *text, void *context)
{
	struct contents *contents = context;
	struct wl_tracedat_format *format = wl_vec_add(&contents->formats);

	if (!format)
		return -ENOMEM;
	*format = (struct wl_tracedat_format){ copy(contents, system), copy(contents, text) };
	return 0;
}

/* @label starts with the newline before it, so that "overrun" is not "commit overrun". */
static uint64_t statistic(const char *stats, const char *label)
{
	const char *at = stats ? strstr(stats, label) : NULL;

	return at ? strtoull(at + strlen(label), NULL, 10) : 0;
}

static void count_events(struct wl_save *save, const char *stats)
{
	uint64_t overwritten = statistic(stats, "\noverrun:");
	const char *oldest = stats ? strstr(stats, "oldest event ts:") : NULL;

	save->events += statistic(stats, "entries:") + statistic(stats, "\nread events:");
	save->overwritten += overwritten;
	save->dropped +=
		statistic(stats, "\ncommit overrun:") + statistic(stats, "\ndropped events:");
	if (overwritten && oldest) {
		uint64_t ns =
			statistic(oldest, ":") * NS_PER_S + statistic(oldest, ".") * NS_PER_US;

		save->held_from_ns = WL_MAX(save->held_from_ns, ns);
	}
}

static void note_last_event(struct wl_save *save, const void *data, const struct wl_tracedat *file)
{
	const struct wl_layout layout = { WL_HOST_BIG_ENDIAN, (unsigned int)file->long_size };
	struct wl_page page;

	if (wl_page_open(&page, data, file->page_size, layout))
		while (wl_page_next(&page) > 0)
			save->last_ns = WL_MAX(save->last_ns, page.ts);
}

static ssize_t read_cpu(void *context, void *pages, size_t size, struct wl_error *error)
{
	const struct cpu_reader *reader = context;
	const struct contents *contents = reader->contents;
	ssize_t count = wl_lane_read(reader->lane, pages, size, error);
	ssize_t page_size = (ssize_t)contents->file.page_size;

	for (ssize_t at = 0; at < count; at += page_size)
		wl_markers_restore(contents->save->markers, reader->lane->reader.cpu,
				   (char *)pages + at, contents->file.long_size,
				   contents->marker_ip);
	if (count > 0)
		note_last_event(contents->save, (char *)pages + count - page_size, &contents->file);
	return count;
}

static int add_cpus(struct contents *contents, struct wl_save *save)
{
	wl_vec_for_each(lane, &save->spool->lanes) {
		struct wl_tracedat_cpu *cpu = wl_vec_add(&contents->cpus);
		struct cpu_reader reader = { contents, lane };
		char file[64];

		if (!cpu)
			return -ENOMEM;
		snprintf(file, sizeof(file), "per_cpu/cpu%d/stats", lane->reader.cpu);
		cpu->cpu = lane->reader.cpu;
		cpu->stats = take(contents, wl_instance_read(&save->session->instance, file));
		cpu->read = read_cpu;
		cpu->context = wl_arena_copy(&contents->strings, &reader, sizeof(reader));
		contents->out_of_memory |= !cpu->context;
		count_events(save, cpu->stats);
		contents->file.cpu_count = save->cpu_count = cpu->cpu + 1;
	}
	return 0;
}

static const char *describe_system(struct contents *contents)
{
	struct utsname system;
	char text[sizeof(system)];

	if (uname(&system))
		return NULL;
	snprintf(text, sizeof(text), "%s %s %s %s", system.sysname, system.nodename, system.release,
		 system.machine);
	return copy(contents, text);
}

/* A 32-bit program can run on a 64-bit kernel, whose page header shows it. */
static size_t kernel_long_size(const char *header_page)
{
	const char *commit = header_page ? strstr(header_page, " commit;") : NULL;

	return commit ? statistic(commit, "size:") : sizeof(long);
}

static void add_texts(struct contents *contents, struct wl_session *session)
{
	const struct wl_instance *instance = &session->instance;
	struct wl_tracedat *file = &contents->file;

	file->clock = "mono";
	file->uname = describe_system(contents);
	file->header_page = take(contents, wl_instance_read(instance, "events/header_page"));
	file->header_event = take(contents, wl_instance_read(instance, "events/header_event"));
	file->long_size = kernel_long_size(file->header_page);
	file->printk_formats = take(contents, wl_instance_read(NULL, "printk_formats"));
	file->cmdlines = take(contents, wl_task_names());
	file->kallsyms = take(contents, wl_function_names());
	contents->marker_ip = wl_function_address(file->kallsyms, "tracing_mark_write");
	if (!file->kallsyms || !file->kallsyms[0])
		wl_note(&session->warnings,
			"/proc/kallsyms shows no addresses, so functions will have no names; run "
			"`sysctl kernel.kptr_restrict=1` and record again");
}

static int gather(struct contents *contents, struct wl_save *save)
{
	const struct wl_tracedat_format *extra = save->extra_format;
	struct wl_tracedat *file = &contents->file;

	if (wl_markers_collect(save->markers) || add_cpus(contents, save) ||
	    wl_session_formats(save->session, add_format, contents) ||
	    (extra && add_format(extra->system, extra->text, contents)))
		return -ENOMEM;
	add_texts(contents, save->session);
	file->page_size = save->session->page_size;
	file->formats = contents->formats.items;
	file->format_count = contents->formats.count;
	file->facts = save->facts->list.items;
	file->fact_count = save->facts->list.count;
	file->buffers = contents->buffers;
	contents->buffers[file->buffer_count++] =
		(struct wl_tracedat_buffer){ "", contents->cpus.items, contents->cpus.count };
	if (save->extra_buffer)
		contents->buffers[file->buffer_count++] = *save->extra_buffer;
	return contents->out_of_memory || save->facts->out_of_memory ? -ENOMEM : 0;
}

int wl_save(struct wl_save *save, struct wl_output *output, struct wl_error *error)
{
	struct contents contents = { .save = save };
	int ret;

	save->events = save->overwritten = save->dropped = save->held_from_ns = save->last_ns = 0;
	if (gather(&contents, save))
		ret = wl_fail_memory(error);
	else
		ret = wl_tracedat_write(&contents.file, wl_output_write, output, error);
	wl_vec_free(&contents.formats);
	wl_vec_free(&contents.cpus);
	wl_arena_free(&contents.strings);
	return ret;
}
