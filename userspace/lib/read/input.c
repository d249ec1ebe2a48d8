// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "read/unpack.h"

/* "x.dat.zst" attached to a report as "x.dat.zst.gz" is real. A file that holds itself is not. */
#define MAX_WRAPPERS 3

static const char *spool_directory(void)
{
	const char *directory = secure_getenv("TMPDIR");

	/* Not /tmp, which is often memory. */
	if (directory && *directory)
		return directory;
	return access("/var/tmp", W_OK) ? "/tmp" : "/var/tmp";
}

static int fail_spool(const struct wl_input *input, struct wl_error *error)
{
	int code = errno;

	return wl_fail(error, code,
		       "%s: cannot keep a copy in %s: %s; set TMPDIR to a directory with room",
		       input->name, spool_directory(), strerror(code));
}

int wl_input_spool(struct wl_input *spool, struct wl_error *error)
{
	char *path;
	int result = 0;

	if (asprintf(&path, "%s/whylate.XXXXXX", spool_directory()) < 0)
		return wl_fail_memory(error);
	spool->fd = mkostemp(path, O_CLOEXEC);
	if (spool->fd < 0)
		result = fail_spool(spool, error);
	else
		unlink(path);
	free(path);
	return result;
}

int wl_spool_append(void *context, const void *data, size_t size, struct wl_error *error)
{
	struct wl_input *spool = context;
	const char *next = data;

	if (spool->size + size > WL_MAX_SPOOL_BYTES)
		return wl_fail(error, EFBIG,
			       "%s: more than %" PRIu64
			       " GiB; save it as a plain file and give that",
			       spool->name, WL_MAX_SPOOL_BYTES >> 30);
	while (size) {
		ssize_t written = write(spool->fd, next, size);

		if (written < 0 && errno == EINTR)
			continue;
		if (written < 0)
			return fail_spool(spool, error);
		next += written;
		size -= written;
		spool->size += written;
	}
	return 0;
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

/* Replaces @input by a temporary file that holds its bytes, unpacked if they are @packed. */
static int respool(struct wl_input *input, bool packed, struct wl_notes *damage,
		   struct wl_error *error)
{
	struct wl_input spool = { .name = input->name };
	int result = wl_input_spool(&spool, error);

	if (result)
		return result;
	result = packed ? wl_unpack(input, wl_spool_append, &spool, damage, error) :
			  copy(input, &spool, error);
	close(input->fd);
	*input = spool;
	return result;
}

static int make_seekable(struct wl_input *input, struct wl_notes *damage, struct wl_error *error)
{
	struct stat status;

	if (fstat(input->fd, &status))
		return wl_fail(error, errno, "%s: %s", input->name, strerror(errno));
	if (S_ISDIR(status.st_mode))
		return wl_fail(error, EISDIR, "%s: is a directory; give a trace file", input->name);
	if (isatty(input->fd))
		return wl_fail(error, ENOTTY,
			       "%s: is a terminal; give a trace file, or pipe one in", input->name);
	if (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode))
		return wl_fail(error, EINVAL, "%s: is empty or a device; give a trace file",
			       input->name);
	/* The files of tracefs have no size. Standard input may have been read in part. */
	if (!S_ISREG(status.st_mode) || !status.st_size || lseek(input->fd, 0, SEEK_CUR) != 0)
		return respool(input, false, damage, error);
	input->size = status.st_size;
	return 0;
}

static int unwrap(struct wl_input *input, struct wl_notes *damage, struct wl_error *error)
{
	for (int wrappers = 0; wl_is_packed(input); wrappers++) {
		int result;

		if (wrappers == MAX_WRAPPERS)
			return wl_fail(error, EFBIG,
				       "%s: compressed more than %d times over; unpack it first",
				       input->name, MAX_WRAPPERS);
		result = respool(input, true, damage, error);
		if (result)
			return result;
	}
	if (!input->size)
		return wl_fail(error, ENODATA, "%s: is empty; record a trace with `whylate record`",
			       input->name);
	return 0;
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

int wl_input_open(struct wl_input *input, const char *path, struct wl_notes *damage,
		  struct wl_error *error)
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
		result = make_seekable(input, damage, error);
	if (!result)
		result = unwrap(input, damage, error);
	if (result)
		wl_input_close(input);
	return result;
}

void wl_input_close(struct wl_input *input)
{
	if (input->fd >= 0)
		close(input->fd);
	free(input->name);
	*input = (struct wl_input){ .fd = -1 };
}
