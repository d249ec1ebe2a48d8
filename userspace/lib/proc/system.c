// SPDX-License-Identifier: LGPL-2.1-or-later
#include "proc/system.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/text.h"

bool wl_read_line(const char *path, char *line, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? 0 : read(fd, line, size - 1);

	if (fd >= 0)
		close(fd);
	line[WL_MAX(length, 0)] = '\0';
	line[strcspn(line, "\n")] = '\0';
	return length > 0;
}

bool wl_reads_as(const char *path, const char *value)
{
	char line[64];

	return wl_read_line(path, line, sizeof(line)) && !strcmp(line, value);
}

uint64_t wl_clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

static int64_t namespace_offset_ns;

static void read_namespace_offset(void)
{
	char line[128], *rest;
	int64_t seconds;

	if (!wl_read_line("/proc/self/timens_offsets", line, sizeof(line)) ||
	    !wl_starts_with(line, "monotonic"))
		return;
	seconds = strtoll(line + strlen("monotonic"), &rest, 10);
	namespace_offset_ns = seconds * (int64_t)NS_PER_S + strtoll(rest, NULL, 10);
}

uint64_t wl_trace_now_ns(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_namespace_offset);
	return wl_clock_ns(CLOCK_MONOTONIC) - (uint64_t)namespace_offset_ns;
}

bool wl_kernel_is_at_least(const char *version)
{
	struct utsname system;

	return !uname(&system) && strverscmp(system.release, version) >= 0;
}

/* A kernel without pid namespaces has no such file. The inode is its PROC_PID_INIT_INO. */
bool wl_in_initial_pid_namespace(void)
{
	struct stat status;

	return stat("/proc/self/ns/pid", &status) || status.st_ino == 0xeffffffcU;
}

char *wl_collect_text(void (*print)(FILE *out, const void *context), const void *context)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	print(out, context);
	if (!fclose(out))
		return text;
	free(text);
	return NULL;
}

static bool id_from_environment(const char *name, unsigned int *id)
{
	const char *text = getenv(name);
	char *end;

	if (!text || !text[0])
		return false;
	*id = (unsigned int)strtoul(text, &end, 10);
	return !*end;
}

bool wl_sudo_user(uid_t *uid, gid_t *gid)
{
	if (!id_from_environment("SUDO_GID", gid))
		*gid = (gid_t)-1;
	return !geteuid() && id_from_environment("SUDO_UID", uid);
}
