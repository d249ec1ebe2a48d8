// SPDX-License-Identifier: LGPL-2.1-or-later
#include "decode/tracing_data.h"

#include <errno.h>
#include <inttypes.h>

#include "base/text.h"
#include "model/limits.h"

#define MAX_FORMAT_BYTES (UINT64_C(1) << 20)
#define MAX_TABLE_BYTES (UINT64_C(64) << 20)

static const char *const part_names[WL_TRACING_PARTS] = {
	"page layout",	  "tracer formats",   "event formats",
	"kernel symbols", "constant strings", "task names",
};

/* Reads a size of @width bytes and that much text, which the caller frees. */
static int read_text(struct wl_reader *reader, size_t width, uint64_t limit, char **text,
		     size_t *length)
{
	uint64_t size = wl_reader_number(reader, width);

	*text = NULL;
	if (reader->failed || size > limit)
		return reader->failed ? -EBADMSG : -EFBIG;
	*text = malloc(size + 1);
	if (!*text)
		return -ENOMEM;
	(*text)[size] = '\0';
	*length = size;
	return wl_reader_bytes(reader, *text, size) ? 0 : -EBADMSG;
}

static int read_header(struct wl_reader *reader, const char *expected, char **text)
{
	char name[16];
	size_t length;

	*text = NULL;
	wl_reader_string(reader, name, sizeof(name));
	return strcmp(name, expected) ? -EBADMSG :
					read_text(reader, 8, MAX_FORMAT_BYTES, text, &length);
}

/* The block's own long size is that of the recording program. The page header has the kernel's. */
static int read_headers(struct wl_tracing_data *data, struct wl_reader *reader)
{
	struct wl_layout layout = wl_decoder_layout(data->decoder);
	char *text;
	int ret = read_header(reader, "header_page", &text);
	const char *commit = ret ? NULL : strstr(text, " commit;");
	const char *size = commit ? strstr(commit, "size:") : NULL;

	if (size && (wl_starts_with(size, "size:4;") || wl_starts_with(size, "size:8;")))
		layout.long_size = size[strlen("size:")] - '0';
	wl_decoder_set_layout(data->decoder, layout);
	free(text);
	if (ret)
		return ret;
	ret = read_header(reader, "header_event", &text);
	free(text);
	return ret;
}

/* A format that makes no sense is left out: any record of its type is then reported as damage. */
static int read_formats(struct wl_tracing_data *data, struct wl_reader *reader, const char *system)
{
	uint32_t count = wl_reader_number(reader, 4);
	int ret = count > WL_EVENT_IDS ? -EBADMSG : 0;

	while (!ret && count--) {
		size_t length;
		char *text;

		ret = read_text(reader, 8, MAX_FORMAT_BYTES, &text, &length);
		if (!ret)
			ret = wl_decoder_add_format(data->decoder, system, text, length);
		if (ret == -EINVAL)
			ret = 0;
		free(text);
	}
	return ret;
}

static int read_systems(struct wl_tracing_data *data, struct wl_reader *reader)
{
	uint32_t count = wl_reader_number(reader, 4);
	int ret = count > WL_EVENT_IDS ? -EBADMSG : 0;

	while (!ret && !reader->failed && count--) {
		char system[256];

		wl_reader_string(reader, system, sizeof(system));
		ret = read_formats(data, reader, system);
	}
	return ret;
}

static int read_kallsyms(struct wl_tracing_data *data, struct wl_reader *reader,
			 struct wl_error *error)
{
	uint64_t left = wl_reader_number(reader, 4);
	const char *piece;
	size_t size;
	int ret = 0;

	for (; left && !ret && (piece = wl_reader_piece(reader, left, &size)); left -= size)
		ret = wl_symbols_feed(data->trace->symbols, piece, size, error);
	return ret ? ret : wl_symbols_feed(data->trace->symbols, "", 0, error);
}

static int read_strings(struct wl_tracing_data *data, struct wl_reader *reader)
{
	size_t length;
	char *text;
	int ret = read_text(reader, 4, MAX_TABLE_BYTES, &text, &length);

	if (!ret)
		ret = wl_decoder_add_strings(data->decoder, text, length);
	free(text);
	return ret;
}

/* A line is "PID NAME". A name that holds a newline leaves a line that is not one. */
static int read_cmdlines(struct wl_tracing_data *data, struct wl_reader *reader)
{
	size_t length;
	char *text, *line, *name;
	int ret = read_text(reader, 8, MAX_TABLE_BYTES, &text, &length);

	for (char *rest = text; !ret && (line = strsep(&rest, "\n"));) {
		unsigned long tid = strtoul(line, &name, 10);

		if (name != line && *name == ' ' && tid <= WL_MAX_TASKS &&
		    strcmp(name, " <...>") != 0)
			ret = wl_trace_set_comm(data->trace, (int)tid, name + 1, strlen(name + 1));
	}
	free(text);
	return ret;
}

int wl_tracing_read_start(struct wl_tracing_data *data, struct wl_reader *reader,
			  struct wl_error *error)
{
	char magic[sizeof(WL_TRACING_MAGIC)] = "";
	unsigned int byte_order;
	struct wl_layout layout;

	wl_reader_bytes(reader, magic, strlen(WL_TRACING_MAGIC));
	wl_reader_string(reader, data->version, sizeof(data->version));
	byte_order = wl_reader_number(reader, 1);
	layout.big_endian = byte_order;
	layout.long_size = wl_reader_number(reader, 1);
	reader->swap = wl_layout_swaps(layout);
	data->page_size = wl_reader_number(reader, 4);
	if (reader->failed || strcmp(magic, WL_TRACING_MAGIC) != 0 || byte_order > 1 ||
	    (layout.long_size != 4 && layout.long_size != 8))
		return wl_fail(error, EBADMSG, "the header is damaged or cut short");
	wl_decoder_set_layout(data->decoder, layout);
	return 0;
}

static int read_part(struct wl_tracing_data *data, enum wl_tracing_part part,
		     struct wl_reader *reader, struct wl_error *error)
{
	switch (part) {
	case WL_TRACING_HEADERS:
		return read_headers(data, reader);
	case WL_TRACING_FTRACE_FORMATS:
		return read_formats(data, reader, "ftrace");
	case WL_TRACING_EVENT_FORMATS:
		return read_systems(data, reader);
	case WL_TRACING_KALLSYMS:
		return read_kallsyms(data, reader, error);
	case WL_TRACING_PRINTK:
		return read_strings(data, reader);
	default:
		return read_cmdlines(data, reader);
	}
}

int wl_tracing_read_part(struct wl_tracing_data *data, enum wl_tracing_part part,
			 struct wl_reader *reader, struct wl_error *error)
{
	int ret = read_part(data, part, reader, error);

	if (ret == -ENOMEM)
		return wl_fail_memory(error);
	if (ret == -E2BIG)
		return wl_fail(error, E2BIG, "more %s than whylate's limit", part_names[part]);
	if (ret == -EFBIG)
		return wl_fail(
			error, EBADMSG,
			"damaged in its %s, or past the limit of %d MB, near byte %" PRIu64,
			part_names[part],
			(int)((part < WL_TRACING_KALLSYMS ? MAX_FORMAT_BYTES : MAX_TABLE_BYTES) >>
			      20),
			wl_reader_tell(reader));
	if (ret || reader->failed)
		return wl_fail(error, EBADMSG, "damaged or cut short in its %s, near byte %" PRIu64,
			       part_names[part], wl_reader_tell(reader));
	return 0;
}

int wl_tracing_read_parts(struct wl_tracing_data *data, struct wl_reader *reader,
			  struct wl_error *error)
{
	int parts = strcmp(data->version, "0.5") ? WL_TRACING_PARTS : WL_TRACING_CMDLINES;
	int ret = 0;

	for (int part = 0; part < parts && !ret; part++)
		ret = wl_tracing_read_part(data, part, reader, error);
	return ret;
}
