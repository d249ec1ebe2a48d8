// SPDX-License-Identifier: LGPL-2.1-or-later
#include "write/user_stack_pages.h"

#include <string.h>

#include "decode/page.h"
#include "decode/user_stack.h"

#define TYPE_TIME_EXTEND 30
/* An event fits in the smallest page, 4096 bytes, with the page's and its own headers. */
#define MAX_TEXT 4000

/* The kernel hands out ids from the bottom. */
#define EVENT_ID 65535

const struct wl_tracedat_format wl_user_stack_format = {
	.system = "whylate",
	.text = "name: user_stack\n"
		"ID: 65535\n"
		"format:\n"
		"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
		"\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
		"\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
		"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n"
		"\n"
		"\tfield:__data_loc char[] frames;\toffset:8;\tsize:4;\tsigned:0;\n"
		"\n"
		"print fmt: \"frames=%s\", __get_str(frames)\n",
};

struct page_header {
	uint64_t ts_ns;
	uint64_t used;
};

/* The long form of a record, which gives its length in a word of its own. */
struct record {
	uint32_t type_and_delta;
	uint32_t length; /* from this word on */
	uint16_t common_type;
	uint8_t common_flags, common_preempt_count;
	int32_t common_pid;
	uint16_t text_offset, text_size;
	char text[MAX_TEXT];
};

/* Returns its size. */
static size_t make_record(struct record *record, int tid, const struct wl_user_stack *stack)
{
	size_t text_size = wl_user_stack_encode(record->text, sizeof(record->text) - 4, stack) + 1;
	size_t size = offsetof(struct record, text) + (text_size + 3) / 4 * 4;

	memset(record->text + text_size, 0, 3);
	record->length = size - offsetof(struct record, length);
	record->common_type = EVENT_ID;
	record->common_flags = record->common_preempt_count = 0;
	record->common_pid = tid;
	record->text_offset = offsetof(struct record, text) - offsetof(struct record, common_type);
	record->text_size = text_size;
	return size;
}

static int fill_page(struct wl_user_stack_pages *pages, char *page)
{
	struct page_header header = { .ts_ns = pages->samples.items[pages->written].ts_ns };
	uint64_t last_ns = header.ts_ns;
	char *data = page + sizeof(header);

	memset(page, 0, pages->page_size);
	for (; pages->written < pages->samples.count; pages->written++) {
		const struct wl_user_sample *sample = &pages->samples.items[pages->written];
		uint64_t delta_ns = WL_MAX(sample->ts_ns, last_ns) - last_ns;
		uint32_t low_bits = (uint32_t)delta_ns << WL_PAGE_TYPE_BITS;
		const uint32_t extend[] = { low_bits | TYPE_TIME_EXTEND,
					    (uint32_t)(delta_ns >> WL_PAGE_DELTA_BITS) };
		struct wl_user_stack stack;
		struct record record;
		size_t size;

		if (wl_unwinder_name(pages->unwinder, sample->path, &stack))
			return -1;
		size = make_record(&record, sample->tid, &stack);
		if (sizeof(header) + header.used + sizeof(extend) + size > pages->page_size)
			break;
		if (extend[1]) {
			memcpy(data + header.used, extend, sizeof(extend));
			header.used += sizeof(extend);
		}
		record.type_and_delta = extend[1] ? 0 : low_bits;
		memcpy(data + header.used, &record, size);
		header.used += size;
		last_ns += delta_ns;
	}
	memcpy(page, &header, sizeof(header));
	return 0;
}

ssize_t wl_user_stack_pages_read(void *context, void *pages, size_t size, struct wl_error *error)
{
	struct wl_user_stack_pages *source = context;
	size_t done = 0;

	while (source->written < source->samples.count && size - done >= source->page_size) {
		if (fill_page(source, (char *)pages + done))
			return wl_fail_memory(error);
		done += source->page_size;
	}
	return (ssize_t)done;
}
