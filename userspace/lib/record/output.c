// SPDX-License-Identifier: LGPL-2.1-or-later
#include "record/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "proc/system.h"

#define TEMPORARY_PREFIX ".whylate-"
/* Enough for the symbols and the first pages, after which the spool gives its own space back. */
#define RESERVE_BYTES (4 << 20)
#define MIN_RESERVE_BYTES (64 << 10)

static bool is_full(int code)
{
	return code == ENOSPC || code == EDQUOT;
}

static int fail_write(const struct wl_output *output, int code, struct wl_error *error)
{
	return wl_fail(error, code, "cannot write %s: %s; %sgive another file with -o",
		       output->path, strerror(code), is_full(code) ? "free some space, or " : "");
}

/* A name for a file that is not whole. A guardian knows it by the process id. */
static void name_temporary(const struct wl_output *output, char *name, size_t size)
{
	snprintf(name, size, "%s/" TEMPORARY_PREFIX "%d-XXXXXX", output->directory, getpid());
}

int wl_output_scratch(const struct wl_output *output, struct wl_error *error)
{
	int fd = open(output->directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	char name[sizeof(output->temporary)];

	if (fd >= 0)
		return fd;
	name_temporary(output, name, sizeof(name));
	fd = mkostemp(name, O_CLOEXEC);
	if (fd < 0)
		return fail_write(output, errno, error);
	unlink(name);
	return fd;
}

static int reserve(struct wl_output *output, struct wl_error *error)
{
	output->reserve_fd = wl_output_scratch(output, error);
	if (output->reserve_fd < 0)
		return output->reserve_fd;
	for (off_t size = RESERVE_BYTES; size >= MIN_RESERVE_BYTES; size /= 2)
		if (!fallocate(output->reserve_fd, 0, 0, size) || !is_full(errno))
			return 0;
	return fail_write(output, errno, error);
}

int wl_output_open(struct wl_output *output, const char *path, struct wl_error *error)
{
	const char *slash = strrchr(path, '/');
	struct stat status;

	*output = (struct wl_output){ .path = path, .directory = ".", .fd = -1, .reserve_fd = -1 };
	if (stat(path, &status)) {
		if (errno != ENOENT)
			return fail_write(output, errno, error);
	} else if (!S_ISREG(status.st_mode)) {
		return wl_fail(error, EINVAL,
			       "cannot write %s: it is not a regular file; give another with -o",
			       path);
	}
	if (slash)
		snprintf(output->directory, sizeof(output->directory), "%.*s",
			 (int)(slash - path + 1), path);
	return reserve(output, error);
}

static void release_reserve(struct wl_output *output)
{
	if (output->reserve_fd >= 0)
		close(output->reserve_fd);
	output->reserve_fd = -1;
}

static int create(struct wl_output *output, struct wl_error *error)
{
	release_reserve(output);
	output->fd = access("/proc/self/fd", F_OK) ?
			     -1 :
			     open(output->directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	if (output->fd >= 0)
		return 0;
	name_temporary(output, output->temporary, sizeof(output->temporary));
	output->fd = mkostemp(output->temporary, O_CLOEXEC);
	if (output->fd >= 0)
		return 0;
	output->temporary[0] = '\0';
	return fail_write(output, errno, error);
}

static bool copy_so_far(const struct wl_output *output, int fd)
{
	for (off_t at = 0; (uint64_t)at < output->size;)
		if (sendfile(fd, output->fd, &at, output->size - (uint64_t)at) <= 0)
			return false;
	return true;
}

/* Pages leave the kernel as they are written, and a catch may have taken all night. */
static bool move_to_another_disk(struct wl_output *output)
{
	static const char *const places[] = { "/var/tmp", "/tmp", "/dev/shm" };
	struct stat full, other;

	if (output->moved || output->stays || stat(output->directory, &full))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		uint64_t size = output->size;
		char name[64];
		int fd;

		if (stat(places[i], &other) || other.st_dev == full.st_dev)
			continue;
		snprintf(name, sizeof(name), "%s/whylate-XXXXXX.dat", places[i]);
		fd = mkostemps(name, strlen(".dat"), O_CLOEXEC);
		if (fd < 0)
			continue;
		if (!copy_so_far(output, fd)) {
			close(fd);
			unlink(name);
			continue;
		}
		wl_output_discard(output);
		snprintf(output->temporary, sizeof(output->temporary), "%s", name);
		output->fd = fd;
		output->size = size;
		output->moved = true;
		return true;
	}
	return false;
}

int wl_output_write(void *context, const void *data, size_t size, uint64_t offset,
		    struct wl_error *error)
{
	struct wl_output *output = context;
	int ret = output->fd < 0 ? create(output, error) : 0;

	if (ret && !(is_full(-ret) && move_to_another_disk(output)))
		return ret;
	for (size_t done = 0; done < size;) {
		ssize_t count = pwrite(output->fd, (const char *)data + done, size - done,
				       (off_t)(offset + done));
		int code = errno;

		if (count < 0 && !(is_full(code) && move_to_another_disk(output)))
			return fail_write(output, code, error);
		done += (size_t)WL_MAX(count, 0);
		output->size = WL_MAX(output->size, offset + done);
	}
	return 0;
}

bool wl_give_to_sudo_user(int fd)
{
	uid_t uid;
	gid_t gid;

	return wl_sudo_user(&uid, &gid) && !fchown(fd, uid, gid);
}

/* A link cannot replace a file, so a rename has to follow. */
static bool link_temporary(struct wl_output *output)
{
	char name[sizeof(output->temporary)], self[32];
	int fd;

	name_temporary(output, name, sizeof(name));
	snprintf(self, sizeof(self), "/proc/self/fd/%d", output->fd);
	fd = mkostemp(name, O_CLOEXEC);
	if (fd < 0)
		return false;
	close(fd);
	if (unlink(name) || linkat(AT_FDCWD, self, AT_FDCWD, name, AT_SYMLINK_FOLLOW))
		return false;
	memcpy(output->temporary, name, sizeof(name));
	return true;
}

int wl_output_commit(struct wl_output *output, struct wl_error *error)
{
	wl_give_to_sudo_user(output->fd);
	if ((fsync(output->fd) && errno != EINVAL) ||
	    (!output->temporary[0] && !link_temporary(output)))
		return fail_write(output, errno, error);
	close(output->fd);
	output->fd = -1;
	if (output->moved)
		return wl_fail(error, ENOSPC,
			       "cannot write %s: the disk is full; the recording is in %s instead",
			       output->path, output->temporary);
	if (rename(output->temporary, output->path))
		return wl_fail(error, errno, "cannot write %s: %s; the recording is in %s instead",
			       output->path, strerror(errno), output->temporary);
	output->temporary[0] = '\0';
	return 0;
}

void wl_output_discard(struct wl_output *output)
{
	if (output->fd < 0)
		return;
	close(output->fd);
	if (output->temporary[0])
		unlink(output->temporary);
	output->temporary[0] = '\0';
	output->fd = -1;
	output->size = 0;
	output->moved = false;
}

void wl_output_close(struct wl_output *output)
{
	if (!output->path)
		return;
	wl_output_discard(output);
	release_reserve(output);
}

void wl_output_remove_unfinished(const char *directory, int pid)
{
	DIR *list = opendir(directory);
	char prefix[32];

	if (!list)
		return;
	snprintf(prefix, sizeof(prefix), TEMPORARY_PREFIX "%d-", pid);
	for (const struct dirent *entry; (entry = readdir(list));)
		if (wl_starts_with(entry->d_name, prefix))
			unlinkat(dirfd(list), entry->d_name, 0);
	closedir(list);
}
