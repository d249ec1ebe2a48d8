// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tracefs/instance.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <tracefs.h>
#include <unistd.h>

#include "base/text.h"
#include "tracefs/remove.h"

#define NAME_TRIES 1000

/* An instance inherits the top level's options, so each one that matters is set. */
static const struct {
	const char *name;
	bool on;
} options[] = {
	/* A buffer that overwrites marks where it lost events; one that does not is silent. */
	{ "overwrite", true },
	{ "disable_on_free", true },
	{ "markers", true },
	{ "stacktrace", false },
	{ "userstacktrace", false },
	{ "block", false },
	{ "event-fork", false },
	{ "function-fork", false },
	{ "pause-on-trace", false },
	/* The kernel's table of names is small, and keeping it costs every switch and wake-up. */
	{ "record-cmd", false },
	{ "record-tgid", false },
	{ "copy_trace_marker", false },
};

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

/* How much of @text is a name of ours. Someone else's may merely start like one. */
static size_t our_name_length(const char *text)
{
	int length = 0;

	sscanf(text, WL_INSTANCE_PREFIX "%*[0-9]x%*[0-9]%n", &length);
	return (size_t)length < sizeof(((struct wl_instance *)NULL)->name) ? length : 0;
}

static void take_leftover(struct wl_instance *instance, bool remove, struct wl_notes *left)
{
	struct wl_error error;

	if (remove && instance->lock_fd >= 0)
		instance->tracefs = tracefs_instance_alloc(NULL, instance->name);
	if (!remove)
		wl_note(left, "%s", instance->name);
	else if (instance->tracefs ? wl_instance_destroy(instance, &error) :
				     wl_remove_dependents(instance, &error))
		wl_note(left, "%s", error.text);
	if (instance->lock_fd >= 0)
		close(instance->lock_fd);
}

static int visit_instances(DIR *instances, bool remove, int pid, struct wl_notes *left)
{
	int in_use = 0;

	for (struct dirent *entry; (entry = readdir(instances));) {
		struct wl_instance instance = { .free_buffer_fd = -1 };
		size_t length = our_name_length(entry->d_name);

		if (!length || entry->d_name[length])
			continue;
		wl_copy_text(instance.name, sizeof(instance.name), entry->d_name, length);
		instance.lock_fd = lock_instance(instances, instance.name);
		if (instance.lock_fd >= 0)
			take_leftover(&instance, remove, left);
		else
			in_use +=
				strtol(instance.name + strlen(WL_INSTANCE_PREFIX), NULL, 10) == pid;
	}
	return in_use;
}

/* Dynamic events outlive an instance that somebody removed by hand. */
static void visit_orphans(bool remove, struct wl_notes *left)
{
	char *text = wl_instance_read(NULL, "dynamic_events");

	for (const char *at = text; at && (at = strstr(at, "/" WL_INSTANCE_PREFIX));) {
		struct wl_instance instance = { .lock_fd = -1 };
		size_t length = our_name_length(++at);

		wl_copy_text(instance.name, sizeof(instance.name), at, length);
		if (length && at[length] == '_' && !tracefs_instance_exists(instance.name))
			take_leftover(&instance, remove, left);
	}
	free(text);
}

/* Between its mkdir and its lock, another run's instance would look abandoned. */
static DIR *lock_instances(const char *tracefs)
{
	char path[PATH_MAX];
	DIR *instances;

	snprintf(path, sizeof(path), "%s/instances", tracefs);
	instances = opendir(path);
	if (instances)
		flock(dirfd(instances), LOCK_EX);
	return instances;
}

int wl_find_leftovers(bool remove, int pid, struct wl_notes *left)
{
	struct wl_error ignored;
	const char *tracefs;
	DIR *instances = wl_tracefs_find(&tracefs, &ignored) ? NULL : lock_instances(tracefs);
	int in_use;

	if (!instances)
		return 0;
	in_use = visit_instances(instances, remove, pid, left);
	visit_orphans(remove, left);
	closedir(instances);
	return in_use;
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
		return wl_fail_file(instance, "", "create", error);
	if (!tracefs_instance_is_new(instance->tracefs)) {
		tracefs_instance_free(instance->tracefs);
		instance->tracefs = NULL;
		errno = EEXIST;
		return wl_fail_file(instance, "", "create", error);
	}
	instance->lock_fd = lock_instance(instances, instance->name);
	return instance->lock_fd < 0 ? wl_fail_file(instance, "", "lock", error) : 0;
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
	struct wl_notes left = { 0 };
	const char *tracefs;
	DIR *instances;
	int ret;

	*instance = (struct wl_instance){ .lock_fd = -1, .free_buffer_fd = -1 };
	ret = wl_tracefs_find(&tracefs, error);
	if (ret)
		return ret;
	/* What stays is no obstacle, and `whylate check` shows it. */
	wl_find_leftovers(true, 0, &left);
	wl_notes_free(&left);
	instances = lock_instances(tracefs);
	if (!instances)
		return wl_fail_file(NULL, "instances", "open", error);
	ret = make_directory(instance, instances, error);
	closedir(instances);
	return ret ? ret : set_defaults(instance, error);
}

int wl_instance_destroy(struct wl_instance *instance, struct wl_error *error)
{
	int ret;

	if (!instance->tracefs)
		return 0;
	if (instance->free_buffer_fd >= 0)
		close(instance->free_buffer_fd);
	ret = wl_remove_dependents(instance, error);
	if (tracefs_instance_destroy(instance->tracefs)) {
		wl_silence_instance(instance);
		ret = ret   ?:
			      wl_fail(error, EBUSY,
				      "cannot remove %s/instances/%s: a program has one of its files open; "
				      "end it, and run `whylate check --clean`",
				      tracefs_tracing_dir(), instance->name);
	}
	if (instance->lock_fd >= 0)
		close(instance->lock_fd);
	tracefs_instance_free(instance->tracefs);
	instance->tracefs = NULL;
	instance->lock_fd = -1;
	return ret;
}
