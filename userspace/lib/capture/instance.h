/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * A private tracefs instance. Its owner holds a lock on its directory, so that a later run can
 * tell what a killed owner left from what is in use.
 */
#ifndef WL_CAPTURE_INSTANCE_H
#define WL_CAPTURE_INSTANCE_H

#include "base/error.h"

/* Instances, and the dynamic events that go with them, have names that start with this. */
#define WL_INSTANCE_PREFIX "whylate_"

struct wl_instance {
	struct tracefs_instance *tracefs; /* NULL stands for the top level */
	char name[32];
	int lock_fd;
	int free_buffer_fd; /* closing it, as death does, stops tracing and frees the buffers */
};

/* Where tracefs is, if it is mounted and may be written. It is never mounted here. */
int wl_tracefs_find(const char **path, struct wl_error *error);

/* Clears what killed runs left, then makes an instance: tracing off, `mono` clock, options set. */
int wl_instance_create(struct wl_instance *instance, struct wl_error *error);

/*
 * Removes the instance with its triggers, and the dynamic events named "NAME_...". Its files must
 * be closed. An instance that was never created, zeroed memory, is left alone.
 */
int wl_instance_destroy(struct wl_instance *instance, struct wl_error *error);

/* @instance is NULL for the top level. Reading gives text to free(), or NULL if there is none. */
char *wl_instance_read(const struct wl_instance *instance, const char *file);
bool wl_instance_has(const struct wl_instance *instance, const char *file);
int wl_instance_open(const struct wl_instance *instance, const char *file, int flags,
		     struct wl_error *error);
/* Appends, since truncating a file such as `trigger` or `dynamic_events` empties it. */
int wl_instance_write(const struct wl_instance *instance, const char *file, struct wl_error *error,
		      const char *format, ...) WL_PRINTF(4, 5);

/* @event is "system/name", and @file one of its own, such as "enable" or "trigger". */
bool wl_event_exists(const struct wl_instance *instance, const char *event);
char *wl_event_read(const struct wl_instance *instance, const char *event, const char *file);
int wl_event_write(const struct wl_instance *instance, const char *event, const char *file,
		   struct wl_error *error, const char *format, ...) WL_PRINTF(5, 6);

#endif
