// SPDX-License-Identifier: LGPL-2.1-or-later
#include "read/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The most that is kept of a pipe or unpacked from a file. */
#define WL_MAX_SPOOL_BYTES (UINT64_C(64) << 30)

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
	wl_input_close_spool(spool);
	spool->size = 0;
	spool->fd = mkostemp(path, O_CLOEXEC);
	if (spool->fd < 0)
		result = fail_spool(spool, error);
	else
		unlink(path);
	free(path);
	return result;
}

int wl_spool_append(struct wl_input *spool, const void *data, size_t size, struct wl_error *error)
{
	const char *next = data;
	struct rlimit limit;

	if (spool->size + size > WL_MAX_SPOOL_BYTES)
		return wl_fail(error, EFBIG,
			       "%s: more than %" PRIu64
			       " GiB; save it as a plain file and give that",
			       spool->name, WL_MAX_SPOOL_BYTES >> 30);
	/* A write past it would raise SIGXFSZ, and signals are the program's, not the library's. */
	if (!getrlimit(RLIMIT_FSIZE, &limit) && spool->size + size > limit.rlim_cur)
		return wl_fail(
			error, EFBIG,
			"%s: its plain copy is larger than `ulimit -f` allows; raise that, or "
			"give a plain file",
			spool->name);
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

void wl_input_close_spool(struct wl_input *spool)
{
	if (spool->fd >= 0)
		close(spool->fd);
	spool->fd = -1;
}

void wl_input_close(struct wl_input *input)
{
	wl_input_close_spool(input);
	free(input->name);
	*input = (struct wl_input){ .fd = -1 };
}
