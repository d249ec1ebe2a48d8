// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/unwrap.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "decode/reader.h"
#include "read/inflate.h"
#include "read/refuse.h"

/* "x.dat.zst" attached to a report in "x.tar.gz" is real. A file that holds itself is not. */
#define MAX_WRAPPERS 4

static void replace(struct wl_input *input, struct wl_input spool)
{
	close(input->fd);
	*input = spool;
}

static int copy(const struct wl_input *input, struct wl_input *spool, struct wl_error *error)
{
	char buffer[65536];
	int result = 0;

	while (!result) {
		ssize_t size = read(input->fd, buffer, sizeof(buffer));

		if (!size)
			break;
		if (size > 0)
			result = wl_spool_append(spool, buffer, size, error);
		else if (errno != EINTR)
			result = wl_fail(error, errno, "%s: cannot read: %s", input->name,
					 strerror(errno));
	}
	return result;
}

static int read_through(struct wl_input *input, struct wl_error *error)
{
	struct wl_input spool = { .fd = -1, .name = input->name };
	int result = wl_input_spool(&spool, error) ?: copy(input, &spool, error);

	replace(input, spool);
	return result;
}

static int make_seekable(struct wl_input *input, struct wl_error *error)
{
	struct stat status;

	if (fstat(input->fd, &status))
		return wl_fail(error, errno, "%s: %s", input->name, strerror(errno));
	if (S_ISDIR(status.st_mode))
		return wl_fail(error, EISDIR, "%s: %s", input->name,
			       wl_foreign_directory(input->name) ?:
				       "is a directory; give a trace file");
	if (isatty(input->fd))
		return wl_fail(error, ENOTTY,
			       "%s: is a terminal; give a trace file, or pipe one in", input->name);
	if (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode))
		return wl_fail(error, EINVAL, "%s: is empty or a device; give a trace file",
			       input->name);
	/* The files of tracefs have no size. Standard input may have been read in part. */
	if (!S_ISREG(status.st_mode) || !status.st_size || lseek(input->fd, 0, SEEK_CUR) != 0)
		return read_through(input, error);
	input->size = status.st_size;
	return 0;
}

static bool is_plain(uint8_t c)
{
	return c >= '\t' && c <= '~';
}

/* PowerShell saves `adb shell cat trace >file` so. The byte-order mark is not always there. */
static const char *utf16_encoding(const uint8_t *head)
{
	if (!memcmp(head, "\xff\xfe", 2) ||
	    (is_plain(head[0]) && !head[1] && is_plain(head[2]) && !head[3]))
		return "UTF-16LE";
	if (!memcmp(head, "\xfe\xff", 2) ||
	    (!head[0] && is_plain(head[1]) && !head[2] && is_plain(head[3])))
		return "UTF-16BE";
	return NULL;
}

/* Half a character is dropped: the text reader tells of a line that makes no sense. */
static int from_utf16(const struct wl_input *input, const char *encoding, struct wl_input *spool,
		      struct wl_error *error)
{
	iconv_t converter = iconv_open("UTF-8", encoding);
	char in[16384], out[2 * sizeof(in)];
	uint64_t offset = 0;
	size_t size;
	int result;

	if ((intptr_t)converter == -1)
		return wl_fail(error, ENOTSUP, "%s: is %s, which this system's iconv lacks",
			       input->name, encoding);
	result = wl_input_spool(spool, error);
	while (!result && (size = wl_read_at(input->fd, in, sizeof(in), offset))) {
		char *from = in, *to = out;
		size_t room = sizeof(out);

		iconv(converter, &from, &size, &to, &room);
		offset += WL_MAX(from - in, 2);
		result = wl_spool_append(spool, out, to - out, error);
	}
	iconv_close(converter);
	return result ? result : 1;
}

/* `atrace -z` prints a line or two, then a zlib stream. Returns where that starts, or 0. */
static size_t atrace_stream(const uint8_t *head, size_t size, const char *line)
{
	const uint8_t *at = memmem(head, size, line, strlen(line));
	size_t start = at ? at - head + strlen(line) : size;

	/* The header of every level: 32 KiB of deflate, and no dictionary. */
	if (start + 2 > size || head[start] != 0x78 || head[start + 1] & 0x20 ||
	    (0x7800 | head[start + 1]) % 31)
		return 0;
	return start;
}

static int from_atrace(const struct wl_input *input, size_t start, struct wl_input *spool,
		       struct wl_notes *damage, struct wl_error *error)
{
	struct wl_inflater inflater = { .max_ratio = WL_MAX_RATIO, .tool = "systrace --from-file" };
	struct wl_reader reader;
	const char *piece;
	int result = 0;
	size_t size;

	wl_reader_init(&reader, input->fd, start, input->size);
	while (!result && !inflater.ended && (piece = wl_reader_piece(&reader, SIZE_MAX, &size)))
		result = wl_inflate(&inflater, WL_ZLIB, piece, size, spool, error);
	wl_inflater_end(&inflater);
	if (result && result != -EBADMSG)
		return result == -ENOMEM ? wl_fail_memory(error) : result;
	if (!inflater.ended && !spool->size)
		return wl_fail(error, EBADMSG,
			       "%s: the data of `atrace -z` is damaged or cut short, before any "
			       "content; get another copy",
			       input->name);
	if (!inflater.ended)
		wl_note(damage,
			"%s: the data of `atrace -z` is %s by byte %" PRIu64
			"; results cover the %" PRIu64 " bytes that came out",
			input->name, result ? "damaged" : "cut short", wl_reader_tell(&reader),
			spool->size);
	return 1;
}

/* Returns as wl_unpack() does. */
static int unwrap_once(const struct wl_input *input, wl_wanted_fn wanted, struct wl_input *spool,
		       struct wl_notes *damage, struct wl_error *error)
{
	uint8_t head[512] = { 0 };
	size_t size = wl_read_at(input->fd, head, sizeof(head), 0);
	int wrappers = wl_unpack(input, wanted, spool, damage, error);
	size_t start = atrace_stream(head, size, "TRACE:\n");

	if (wrappers)
		return wrappers;
	if (start)
		return from_atrace(input, start, spool, damage, error);
	if (atrace_stream(head, size, "TRACE:\r\n"))
		return wl_fail(error, EBADMSG,
			       "%s: the data of `atrace -z`, spoilt by a terminal's line ends; "
			       "record again with `adb exec-out` in place of `adb shell`",
			       input->name);
	return size >= 4 && utf16_encoding(head) ?
		       from_utf16(input, utf16_encoding(head), spool, error) :
		       0;
}

static int unwrap(struct wl_input *input, wl_wanted_fn wanted, struct wl_notes *damage,
		  struct wl_error *error)
{
	for (int wrappers = 0; wrappers <= MAX_WRAPPERS;) {
		struct wl_input spool = { .fd = -1, .name = input->name };
		int result;

		if (!input->size)
			return wl_fail(error, ENODATA,
				       "%s: is empty; record a trace with `whylate record`",
				       input->name);
		result = unwrap_once(input, wanted, &spool, damage, error);
		if (spool.fd >= 0)
			replace(input, spool);
		if (result <= 0)
			return result;
		wrappers += result;
	}
	return wl_fail(error, EFBIG, "%s: packed more than %d times over; unpack it first",
		       input->name, MAX_WRAPPERS);
}

static int fail_open(const char *name, int code, struct wl_error *error)
{
	const char *advice = "";

	if (code == ENOENT)
		advice = "; give a trace file, or make one with `whylate record`";
	else if (code == EACCES)
		advice = "; have its owner make it readable, or run with sudo";
	return wl_fail(error, code, "%s: %s%s", name, strerror(code), advice);
}

int wl_input_open(struct wl_input *input, const char *path, wl_wanted_fn wanted,
		  struct wl_notes *damage, struct wl_error *error)
{
	bool is_stdin = !strcmp(path, "-");
	int result;

	*input = (struct wl_input){ .fd = -1, .name = strdup(is_stdin ? "standard input" : path) };
	if (!input->name)
		return wl_fail_memory(error);
	input->fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
			       open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (input->fd < 0)
		result = fail_open(input->name, errno, error);
	else
		result = make_seekable(input, error);
	if (!result)
		result = unwrap(input, wanted, damage, error);
	if (result)
		wl_input_close(input);
	return result;
}
