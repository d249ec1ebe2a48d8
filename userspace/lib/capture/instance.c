// SPDX-License-Identifier: LGPL-2.1-or-later
#include "capture/instance.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <tracefs.h>
#include <unistd.h>

#include "base/text.h"
#include "capture/remove.h"

#define NAME_TRIES 1000

/* An instance inherits the top level's options, so each one that matters is set. */
static const struct {
	const char *name;
	bool on;
} options[] = {
	/* A buffer that overwrites marks where it lost events; one that does not is silent. */
	{ "overwrite", true },	 { "disable_on_free", true }, { "markers", true },
	{ "stacktrace", false }, { "userstacktrace", false }, { "block", false },
	{ "event-fork", false }, { "function-fork", false },  { "pause-on-trace", false },
};

static struct tracefs_instance *handle(const struct wl_instance *instance)
{
	return instance ? instance->tracefs : NULL;
}

int wl_tracefs_find(const char **path, struct wl_error *error)
{
	char instances[PATH_MAX];

	if (tracefs_tracing_dir_is_mounted(false, path) != 1)
		return wl_fail(error, ENOENT,
			       "tracefs is not mounted; run `sudo mount -t tracefs tracefs "
			       "/sys/kernel/tracing`, or see `whylate check`");
	snprintf(instances, sizeof(instances), "%s/instances", *path);
	if (!eaccess(instances, W_OK))
		return 0;
	return wl_fail(error, errno, "cannot write to %s: %s; %ssee `whylate check`", *path,
		       errno == EACCES ? "permission denied" : strerror(errno),
		       geteuid() ? "run with sudo, or " : "");
}

char *wl_instance_read(const struct wl_instance *instance, const char *file)
{
	return tracefs_instance_file_read(handle(instance), file, NULL);
}

bool wl_instance_has(const struct wl_instance *instance, const char *file)
{
	return tracefs_file_exists(handle(instance), file);
}

static int fail_file(const struct wl_instance *instance, const char *file, const char *action,
		     struct wl_error *error)
{
	int code = errno ? errno : EIO;

	return wl_fail(error, code, "cannot %s %s/%s%s%s%s: %s; see `whylate check`", action,
		       tracefs_tracing_dir(), instance ? "instances/" : "",
		       instance ? instance->name : "", instance ? "/" : "", file, strerror(code));
}

int wl_instance_open(const struct wl_instance *instance, const char *file, int flags,
		     struct wl_error *error)
{
	int fd = tracefs_instance_file_open(handle(instance), file, flags | O_CLOEXEC);

	return fd < 0 ? fail_file(instance, file, "open", error) : fd;
}

/* The kernel's log entry is "[TIME] WHERE: error: WHY", and then the command. */
static void add_kernel_reason(const struct wl_instance *instance, struct wl_error *error)
{
	char *entry = tracefs_error_last(instance->tracefs);
	const char *reason = entry ? strstr(entry, "error: ") : NULL;

	if (reason)
		wl_fail(error, EINVAL, "%s (%.*s)", error->text, (int)strcspn(reason, "\n"),
			reason);
	tracefs_error_clear(instance->tracefs);
	free(entry);
}

static WL_PRINTF(4, 0) int write_list(const struct wl_instance *instance, const char *file,
				      struct wl_error *error, const char *format, va_list arguments)
{
	char *text, action[256];
	int ret = 0;

	if (vasprintf(&text, format, arguments) < 0)
		return wl_fail_memory(error);
	snprintf(action, sizeof(action), "write '%.200s' to", text);
	errno = 0;
	if (tracefs_instance_file_append(handle(instance), file, text) < 0)
		ret = fail_file(instance, file, action, error);
	if (ret == -EINVAL && instance)
		add_kernel_reason(instance, error);
	free(text);
	return ret;
}

int wl_instance_write(const struct wl_instance *instance, const char *file, struct wl_error *error,
		      const char *format, ...)
{
	va_list arguments;
	int ret;

	va_start(arguments, format);
	ret = write_list(instance, file, error, format, arguments);
	va_end(arguments);
	return ret;
}

struct event_path {
	char text[NAME_MAX * 2];
};

static struct event_path event_path(const char *event, const char *file)
{
	struct event_path path;

	snprintf(path.text, sizeof(path.text), "events/%s/%s", event, file);
	return path;
}

bool wl_event_exists(const struct wl_instance *instance, const char *event)
{
	return wl_instance_has(instance, event_path(event, "format").text);
}

char *wl_event_read(const struct wl_instance *instance, const char *event, const char *file)
{
	return wl_instance_read(instance, event_path(event, file).text);
}

int wl_event_write(const struct wl_instance *instance, const char *event, const char *file,
		   struct wl_error *error, const char *format, ...)
{
	va_list arguments;
	int ret;

	va_start(arguments, format);
	ret = write_list(instance, event_path(event, file).text, error, format, arguments);
	va_end(arguments);
	return ret;
}

/* Returns a descriptor that holds the lock of an instance, or -1. */
static int lock_instance(DIR *instances, const char *name)
{
	int fd = openat(dirfd(instances), name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB)) {
		close(fd);
		return -1;
	}
	return fd;
}

/* Someone else's instance may have a name that merely starts like ours. */
static bool is_our_name(const char *name)
{
	int length = 0;

	return sscanf(name, WL_INSTANCE_PREFIX "%*[0-9]x%*[0-9]%n", &length) == 0 && length &&
	       !name[length] && (size_t)length < sizeof(((struct wl_instance *)NULL)->name);
}

static void clear_abandoned(DIR *instances)
{
	for (struct dirent *entry; (entry = readdir(instances));) {
		struct wl_instance left = { .free_buffer_fd = -1 };
		struct wl_error ignored;

		if (!is_our_name(entry->d_name))
			continue;
		left.lock_fd = lock_instance(instances, entry->d_name);
		if (left.lock_fd < 0)
			continue;
		wl_copy_text(left.name, sizeof(left.name), entry->d_name, sizeof(left.name));
		left.tracefs = tracefs_instance_alloc(NULL, left.name);
		if (left.tracefs)
			wl_instance_destroy(&left, &ignored);
		else
			close(left.lock_fd);
	}
}

/* Process ids repeat across pid namespaces, and one process may have several instances. */
static int make_directory(struct wl_instance *instance, DIR *instances, struct wl_error *error)
{
	for (int i = 0; i < NAME_TRIES; i++) {
		snprintf(instance->name, sizeof(instance->name), WL_INSTANCE_PREFIX "%dx%d",
			 getpid(), i);
		if (!tracefs_instance_exists(instance->name))
			break;
	}
	instance->tracefs = tracefs_instance_create(instance->name);
	if (!instance->tracefs)
		return fail_file(instance, "", "create", error);
	if (!tracefs_instance_is_new(instance->tracefs)) {
		tracefs_instance_free(instance->tracefs);
		instance->tracefs = NULL;
		errno = EEXIST;
		return fail_file(instance, "", "create", error);
	}
	instance->lock_fd = lock_instance(instances, instance->name);
	return instance->lock_fd < 0 ? fail_file(instance, "", "lock", error) : 0;
}

static int set_defaults(struct wl_instance *instance, struct wl_error *error)
{
	int ret = wl_instance_write(instance, "tracing_on", error, "0");

	if (!ret)
		ret = wl_instance_write(instance, "trace_clock", error, "mono");
	for (size_t i = 0; !ret && i < ARRAY_SIZE(options); i++) {
		char file[64];

		snprintf(file, sizeof(file), "options/%s", options[i].name);
		if (wl_instance_has(instance, file))
			ret = wl_instance_write(instance, file, error, "%d", options[i].on);
	}
	if (ret)
		return ret;
	instance->free_buffer_fd = wl_instance_open(instance, "free_buffer", O_WRONLY, error);
	return WL_MIN(instance->free_buffer_fd, 0);
}

int wl_instance_create(struct wl_instance *instance, struct wl_error *error)
{
	char path[PATH_MAX];
	const char *tracefs;
	DIR *instances;
	int ret;

	*instance = (struct wl_instance){ .lock_fd = -1, .free_buffer_fd = -1 };
	ret = wl_tracefs_find(&tracefs, error);
	if (ret)
		return ret;
	snprintf(path, sizeof(path), "%s/instances", tracefs);
	instances = opendir(path);
	if (!instances)
		return fail_file(NULL, "instances", "open", error);
	/* Between its mkdir and its lock, another run's instance would look abandoned. */
	flock(dirfd(instances), LOCK_EX);
	clear_abandoned(instances);
	ret = make_directory(instance, instances, error);
	closedir(instances);
	return ret ? ret : set_defaults(instance, error);
}

int wl_instance_destroy(struct wl_instance *instance, struct wl_error *error)
{
	int ret = 0;

	if (!instance->tracefs)
		return 0;
	if (instance->free_buffer_fd >= 0)
		close(instance->free_buffer_fd);
	/* The directory goes last: while it stands, a later run can finish the job. */
	wl_remove_dependents(instance);
	if (tracefs_instance_destroy(instance->tracefs))
		ret = wl_fail(error, EBUSY,
			      "cannot remove %s/instances/%s: a program has one of its files open; "
			      "the next run will try again",
			      tracefs_tracing_dir(), instance->name);
	if (instance->lock_fd >= 0)
		close(instance->lock_fd);
	tracefs_instance_free(instance->tracefs);
	instance->tracefs = NULL;
	return ret;
}
