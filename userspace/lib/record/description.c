// SPDX-License-Identifier: LGPL-2.1-or-later
#include "record/description.h"

#include <errno.h>
#include <string.h>
#include <sys/utsname.h>

static const char *copy(struct wl_description *description, const char *text)
{
	const char *kept = text ? wl_arena_string(&description->strings, text, strlen(text)) : NULL;

	description->out_of_memory |= text && !kept;
	return kept;
}

static const char *copy_file(struct wl_description *description, const char *file)
{
	char *text = wl_instance_read(NULL, file);
	const char *kept = copy(description, text);

	free(text);
	return kept;
}

static int add_format(const char *system, const char *text, void *context)
{
	struct wl_description *description = context;
	struct wl_tracedat_format *format = wl_vec_add(&description->formats);

	if (!format)
		return -ENOMEM;
	*format = (struct wl_tracedat_format){ copy(description, system), copy(description, text) };
	return 0;
}

static const char *describe_system(struct wl_description *description)
{
	struct utsname system;
	char text[sizeof(system)];

	if (uname(&system))
		return NULL;
	snprintf(text, sizeof(text), "%s %s %s %s", system.sysname, system.nodename, system.release,
		 system.machine);
	return copy(description, text);
}

int wl_describe(struct wl_description *description, const struct wl_session *session,
		const struct wl_tracedat_format *extra)
{
	if (wl_session_formats(session, add_format, description) ||
	    (extra && add_format(extra->system, extra->text, description)))
		return -ENOMEM;
	description->layout = session->layout;
	description->file = (struct wl_tracedat){
		.page_size = session->page_size,
		.long_size = session->layout.long_size,
		.cpu_count = session->cpus.items[session->cpus.count - 1] + 1,
		.clock = "mono",
		.uname = describe_system(description),
		.header_page = copy_file(description, "events/header_page"),
		.header_event = copy_file(description, "events/header_event"),
		.printk_formats = copy_file(description, "printk_formats"),
		.formats = description->formats.items,
		.format_count = description->formats.count,
	};
	return description->out_of_memory ? -ENOMEM : 0;
}

void wl_description_free(struct wl_description *description)
{
	wl_vec_free(&description->formats);
	wl_arena_free(&description->strings);
}

int wl_dictionary_init(struct wl_dictionary *dictionary, const struct wl_description *description,
		       const char *names, struct wl_error *error)
{
	const char *strings = description->file.printk_formats ?: "";
	struct wl_trace *trace = dictionary->trace = wl_trace_new();

	dictionary->decoder = trace ? wl_decoder_new(trace, description->layout) : NULL;
	if (!dictionary->decoder ||
	    wl_decoder_add_strings(dictionary->decoder, strings, strlen(strings)))
		return wl_fail_memory(error);
	wl_vec_for_each(format, &description->formats)
		if (wl_decoder_add_format(dictionary->decoder, format->system, format->text,
					  strlen(format->text)) == -ENOMEM)
			return wl_fail_memory(error);
	return wl_symbols_feed(trace->symbols, names, strlen(names), error) ?:
		       wl_symbols_feed(trace->symbols, "", 0, error);
}

void wl_dictionary_free(struct wl_dictionary *dictionary)
{
	wl_decoder_free(dictionary->decoder);
	wl_trace_close(dictionary->trace);
	*dictionary = (struct wl_dictionary){ 0 };
}
