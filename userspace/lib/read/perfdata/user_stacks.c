// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/perfdata/user_stacks.h"

#include <errno.h>
#include <limits.h>

#define MISC_BUILD_ID_SIZE (1 << 15)
#define BUILD_ID_FIELD_BYTES 24
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
#define MAX_DEFERRED (4 * 1024 * 1024)

int wl_perf_take_build_id(struct wl_perf_file *file, const struct wl_perf_record *record)
{
	struct wl_cursor body = record->body;
	const uint8_t *id;
	const char *path;

	wl_cursor_u32(&body); /* the machine */
	id = wl_cursor_take(&body, BUILD_ID_FIELD_BYTES);
	path = wl_cursor_string(&body);
	if (body.overrun || (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER)
		return 0;
	return wl_spaces_set_build_id(&file->unwinder.spaces, path, id,
				      record->misc & MISC_BUILD_ID_SIZE ? id[WL_BUILD_ID_SIZE] :
									  WL_BUILD_ID_SIZE);
}

int wl_perf_read_build_ids(struct wl_perf_file *file, struct wl_reader *reader)
{
	char body[PATH_MAX + 128];
	int ret = 0;

	while (!ret && wl_reader_tell(reader) < reader->end) {
		struct wl_perf_record record = { .type = wl_reader_number(reader, 4) };
		size_t size;

		record.misc = wl_reader_number(reader, 2);
		size = wl_reader_number(reader, 2) - WL_PERF_HEADER_BYTES;
		reader->failed |= size > sizeof(body);
		if (reader->failed || !wl_reader_bytes(reader, body, size))
			break;
		record.body = wl_cursor_over(body, size, reader->swap);
		ret = wl_perf_take_build_id(file, &record);
	}
	return ret;
}

void wl_perf_user_rewind(struct wl_perf_file *file)
{
	struct stat status;

	wl_spaces_reset(&file->unwinder.spaces);
	if (!fstat(file->input.fd, &status))
		file->unwinder.spaces.recorded_at = status.st_mtim;
}

int wl_perf_user_record(struct wl_perf_file *file, const struct wl_perf_record *record)
{
	if (file->swap)
		return 0;
	return wl_spaces_feed(&file->unwinder.spaces, record->type, record->misc, record->body.at,
			      record->body.left);
}

/* The map holds the offset of the chain's length, doubled, plus 1 if that is in the spool. */
int wl_perf_note_deferred(struct wl_perf_file *file, const struct wl_perf_record *record,
			  bool unpacked)
{
	struct wl_cursor body = record->body;
	uint64_t cookie = wl_cursor_u64(&body);
	uint64_t place = 2 * (record->offset + WL_PERF_HEADER_BYTES + sizeof(cookie)) + unpacked;

	if (file->deferred.count < MAX_DEFERRED && place <= UINTPTR_MAX)
		return wl_map_put(&file->deferred, cookie, (void *)(uintptr_t)place);
	wl_note(&file->trace->warnings,
		"%s: has more deferred call chains than the limit of %d; later ones are left out",
		file->input.name, MAX_DEFERRED);
	return 0;
}

/* A task that never returns to user mode within the recording has none. */
static int find_deferred_path(struct wl_perf_file *file, int pid, uint64_t cookie,
			      const struct wl_user_path **path)
{
	uint64_t place = (uintptr_t)wl_map_get(&file->deferred, cookie);
	uint64_t words[1 + WL_MAX_STACK_DEPTH], depth = 0;
	int fd = place % 2 ? file->spool.fd : file->input.fd;

	if (place && wl_read_at(fd, words, sizeof(words[0]), place / 2) == sizeof(words[0])) {
		size_t size = WL_MIN(words[0], WL_MAX_STACK_DEPTH) * sizeof(words[0]);

		depth = wl_read_at(fd, words + 1, size, place / 2 + sizeof(words[0])) /
			sizeof(words[0]);
	}
	return wl_unwind_chain(&file->unwinder, pid, words + 1, depth, path);
}

static int find_path(struct wl_perf_file *file, const struct wl_perf_sample *sample,
		     const struct wl_user_path **path)
{
	struct wl_unwinder *unwinder = &file->unwinder;
	struct wl_cursor chain = sample->chain;

	if (sample->user_regs.left && sample->user_stack.left) {
		const struct wl_user_dump dump = { sample->user_abi, sample->attr->sample_regs_user,
						   sample->user_regs.at, sample->user_stack.at,
						   sample->user_stack.left };

		return wl_unwind_dump(unwinder, sample->pid, &dump, path);
	}
	while (chain.left) {
		uint64_t context = wl_cursor_u64(&chain);

		if (context == CONTEXT_USER_DEFERRED)
			return find_deferred_path(file, sample->pid, wl_cursor_u64(&chain), path);
		if (context == (uint64_t)PERF_CONTEXT_USER)
			break;
	}
	return wl_unwind_chain(unwinder, sample->pid, chain.at, chain.left / sizeof(uint64_t),
			       path);
}

int wl_perf_user_stack(struct wl_perf_file *file, const struct wl_perf_sample *sample,
		       struct wl_user_stack *stack)
{
	struct wl_unwinder *unwinder = &file->unwinder;
	const char *missed = unwinder->missing_file;
	const struct wl_user_path *path;

	if (file->swap)
		return 0;
	if (find_path(file, sample, &path))
		return -ENOMEM;
	if (unwinder->missing_file != missed)
		wl_note(&file->trace->warnings,
			"%s: user stacks lack names where a file, such as %s, is not here or cannot "
			"be told to be the one that ran; record with `perf record --buildid-all`, "
			"and bring the files with `perf archive`",
			file->input.name, unwinder->missing_file);
	return wl_unwinder_name(unwinder, path, stack);
}
