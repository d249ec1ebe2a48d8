// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tracefs/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <tracefs.h>
#include <unistd.h>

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

bool wl_instance_lists(const struct wl_instance *instance, const char *file, const char *word)
{
	char *text = wl_instance_read(instance, file), *rest = text;
	bool found = false;

	for (const char *each; !found && (each = strsep(&rest, " \t\n[]"));)
		found = !strcmp(each, word);
	free(text);
	return found;
}

void wl_instance_clear(const struct wl_instance *instance, const char *file)
{
	tracefs_instance_file_clear(handle(instance), file);
}

int wl_fail_file(const struct wl_instance *instance, const char *file, const char *action,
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

	return fd < 0 ? wl_fail_file(instance, file, "open", error) : fd;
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
		ret = wl_fail_file(instance, file, action, error);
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
	if (strchr(path.text, ':'))
		*strchr(path.text, ':') = '/';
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

unsigned int wl_event_id(const struct wl_instance *instance, const char *event)
{
	char *format = wl_event_read(instance, event, "format");
	const char *id = format ? strstr(format, "\nID:") : NULL;
	unsigned int number = id ? strtoul(id + strlen("\nID:"), NULL, 10) : 0;

	free(format);
	return number;
}

/* A line is "\tfield:pid_t pid;\toffset:24;\tsize:4;\tsigned:1;". */
size_t wl_event_field_offset(const char *event, const char *field)
{
	char *format = wl_event_read(NULL, event, "format"), label[64];
	int length = snprintf(label, sizeof(label), " %s", field);
	size_t offset = 0;

	for (const char *at = format; at && !offset && (at = strstr(at, label));) {
		at += length;
		if (*at == ';' || *at == '[')
			sscanf(at + strcspn(at, ";"), "; offset:%zu", &offset);
	}
	free(format);
	return offset;
}
